"""Speech recognition, and adapting it to one person's voice."""
