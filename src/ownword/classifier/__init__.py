"""The classifier: a recurrent encoder that labels a text, a recording or a sequence of vectors."""
