"""Timing whole commands."""

import subprocess
import sys
import time


def python(*arguments):
    """The seconds that a Python command takes from start to exit, and what it prints."""
    start = time.perf_counter()
    result = subprocess.run(
        [sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, check=True
    )
    return time.perf_counter() - start, result.stdout.decode()


def ownword(*arguments):
    return python("-m", "ownword", *arguments)
