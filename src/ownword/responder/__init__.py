"""The responder: a seq2seq model that writes a reply to a request."""
