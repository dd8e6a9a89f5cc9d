"""Running trained networks without PyTorch."""
