"""Slots: the parts of a command that vary, such as the duration of a timer."""
