"""Suggesting whole words to someone who is typing."""
