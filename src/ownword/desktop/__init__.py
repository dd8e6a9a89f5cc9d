"""Setting ownword up on a computer: its launcher, and the check of what it needs."""
