"""The encoder: vectors and labels for whole texts, recordings and other sequences."""
