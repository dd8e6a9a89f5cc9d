"""Adapting a trained model to one person's writing."""
