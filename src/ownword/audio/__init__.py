"""Reading recordings, finding the speech in them, and making log-mel features."""
