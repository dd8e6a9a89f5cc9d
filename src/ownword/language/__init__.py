"""Language models: train, generate, score and evaluate."""
