"""Timing whole commands."""

import os
import statistics
import subprocess
import sys
import time

# Linux only. A process's own peak, unlike getrusage's, leaves out the parent that it forked from.
PEAK_MEMORY = """
import atexit, runpy
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
runpy.run_module("ownword", run_name="__main__")
"""


def python(*arguments, stdin=None, **environment):
    """The seconds that a Python command takes from start to exit, and what it prints."""
    start = time.perf_counter()
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        stdin=stdin,
        stdout=subprocess.PIPE,
        env=os.environ | environment,
        check=True,
    )
    return time.perf_counter() - start, result.stdout.decode()


def ownword(*arguments, stdin=None):
    return python("-m", "ownword", *arguments, stdin=stdin)


def with_peak(*arguments, stdin=None):
    """An ownword command's seconds, what it prints, and its peak memory in megabytes."""
    seconds, output = python("-c", PEAK_MEMORY, *arguments, stdin=stdin)
    printed, _, kilobytes = output.rstrip().rpartition("\n")
    return seconds, printed, int(kilobytes) * 1024 / 1e6


def from_cold(*arguments):
    seconds = statistics.median(ownword(*arguments)[0] for _ in range(9))
    return {"seconds": f"{seconds:.2f}", "peak MB": f"{with_peak(*arguments)[2]:.0f}"}
