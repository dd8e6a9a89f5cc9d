"""Texts that are given as an argument, as a file or on standard input."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import batched
from pathlib import Path

from ownword.audio.files import is_recording
from ownword.errors import OwnwordError
from ownword.text.files import (
    LONGEST_EXAMPLE,
    STANDARD_INPUT,
    check_lengths,
    lines_of,
    read_parts,
    suffix_of,
)
from ownword.text.spreadsheets import SUFFIXES

_TEXT_SUFFIXES = {".txt", ".md", ".docx", ".doc", ".rtf", ".pdf", ".odt", ".eml", ".zip", *SUFFIXES}


def names_file(given: str, *, may_have_spaces: bool = False) -> bool:
    """Only what looks like a file's name is one, so a word is a text whatever files there are."""
    if os.path.exists(given):
        return os.sep in given or "." in given.strip(".")
    has_suffix = suffix_of(Path(given)) in _TEXT_SUFFIXES or is_recording(given)
    return has_suffix and (may_have_spaces or " " not in given or os.sep in given)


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
            raise OwnwordError("the input is not UTF-8", "give it as a file, with <") from error


def in_batches(texts: Iterator[str], size: int = 4096) -> Iterator[list[str]]:
    return map(list, batched(texts, size, strict=False))
