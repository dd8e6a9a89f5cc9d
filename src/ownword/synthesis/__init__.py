"""Text to speech, in a natural voice or in the person's own recordings."""
