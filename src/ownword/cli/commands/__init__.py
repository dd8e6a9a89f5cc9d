"""What each command does. Its docstring is its help."""
