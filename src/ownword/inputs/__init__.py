"""What users hand over, turned into strings and token ids."""
