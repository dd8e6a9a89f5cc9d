"""Writing with a switch: rows light up in turn, and then the choices in one row."""
