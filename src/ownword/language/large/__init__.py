"""The large model: a published transformer, adapted to conversation."""
