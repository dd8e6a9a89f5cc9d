"""Published models that ownword adapts. Each is fetched, converted and cached once."""
