"""The responder: an encoder-decoder that writes a reply to a request."""
