"""The one training loop, and what it needs: budget, optimiser, checkpoints and export."""
