"""Answering standard input line by line."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice

from ownword.errors import OwnwordError
from ownword.inputs.text import LONGEST_EXAMPLE, STANDARD_INPUT, check_lengths, lines_of, read_parts


def piped_lines(encoding: str | None = None) -> Iterator[list[str]]:
    """One at a time from a program or a person, and many from a file."""
    if encoding or (os.fstat(0).st_size and sys.stdin.seekable()):
        parts = read_parts(STANDARD_INPUT, encoding)
        yield from in_batches(line for part in parts for line in lines_of(part))
        return
    for raw in iter(partial(sys.stdin.buffer.readline, 4 * LONGEST_EXAMPLE + 4), b""):
        check_lengths([raw.decode(errors="replace")])
        try:
            yield [raw.decode("utf-8-sig").rstrip("\r\n")]
        except UnicodeError as error:
            raise OwnwordError("the input is not UTF-8; give it as a file, with <") from error


def in_batches(texts: Iterator[str], size: int = 4096) -> Iterator[list[str]]:
    return iter(lambda: list(islice(texts, size)), [])
