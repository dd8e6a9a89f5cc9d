"""File locks, shared with every other thread and program that has a profile open."""

from pathlib import Path

from filelock import BaseFileLock, FileLock


def lock_on(folder: Path, job: str = "change") -> BaseFileLock:
    """A thread that holds it may take it again. It is freed if the holder is killed."""
    return FileLock(folder / f".{job}.lock", mode=0o600, is_singleton=True, poll_interval=0.005)
