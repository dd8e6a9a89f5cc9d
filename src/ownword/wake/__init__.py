"""The wake word: learning it from a few recordings, and waiting for it in a stream."""
