"""The equations, as PyTorch modules."""
