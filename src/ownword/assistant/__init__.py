"""The voice assistant: from a command to its action and its reply."""
