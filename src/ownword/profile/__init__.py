"""What is learnt about one person as they type."""
