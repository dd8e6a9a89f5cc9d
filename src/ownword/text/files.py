"""Reading users' text from files, folders or memory, whole or a part at a time."""

import bz2
import gzip
import logging
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from glob import glob
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ownword.errors import OwnwordError, Template, explained, require
from ownword.text.documents import docx_text
from ownword.text.encoding import NotTextError, clean, decoded

PathLike = str | os.PathLike[str]
Files = PathLike | Iterable[PathLike]
Read = Callable[[Path, str | None], Iterable[str]]  # a file and its encoding -> its text, in parts
STANDARD_INPUT = Path("-")

MOST_AT_ONCE = 500_000_000  # characters, where a text is held whole
LONGEST_EXAMPLE = 1_000_000  # characters in a line or a prompt that is read token by token
_PACKINGS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# What systems and editors leave in a folder: settings, thumbnails, locks and backups.
_HIDDEN = re.compile(r"\..*|~\$.*|.*~|desktop\.ini|thumbs\.db|__MACOSX", re.IGNORECASE | re.DOTALL)

log = logging.getLogger(__name__)


def as_paths(files: Files) -> list[Path]:
    paths = [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    require(
        not any("\n" in str(path) for path in paths),
        "got text where a file name belongs",
        Template("pass text in memory as {text}"),
    )
    return paths


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _PACKINGS else path


def suffix_of(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


def paths_matching(name: str) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    matches = [] if os.path.exists(name) else sorted(glob(name))
    return [Path(match) for match in matches or [name]]


def files_within(folder: Path) -> list[Path]:
    """At any depth, in order of name, apart from hidden ones."""
    return [
        path
        for path in sorted(folder.rglob("*"), key=Path.as_posix)
        if path.is_file() and not any(map(_HIDDEN.fullmatch, path.relative_to(folder).parts))
    ]


def one_line(text: str) -> str:
    """Clean, and with single spaces for all white space."""
    return " ".join(clean(text).split())


def lines_of(text: str) -> list[str]:
    """Split on newlines alone: `str.splitlines` also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


def as_lines(lines: Iterable[str]) -> str:
    """The reverse of `lines_of`."""
    return "\n".join([*lines, ""])


def check_lengths(lines: Iterable[str]) -> None:
    require(
        max(map(len, lines), default=0) <= LONGEST_EXAMPLE,
        f"a line has over {LONGEST_EXAMPLE:,} characters",
        "break it into paragraphs",
    )


def blocks_of(text: str, size: int) -> Iterator[str]:
    """At least `size` characters at a time. Only a very long line is cut, at a space if any."""
    start = 0
    while start < len(text):
        soonest, latest = start + size, start + size + LONGEST_EXAMPLE
        end = text.find("\n", soonest, latest) + 1
        if not end and latest < len(text):
            end = max(text.find(" ", soonest, latest), 0)
        yield text[start : end or latest]
        start = end or latest


def read_parts(path: Path, encoding: str | None = None) -> Iterator[str]:
    """The clean text of one file, which may be compressed; `-` is standard input."""
    if path.suffix.lower() == ".docx":
        yield docx_text(path)
        return
    with explained(f"read {path}", "check the path and its permissions"), _opened(path) as file:
        try:
            yield from decoded(file, "the input" if path == STANDARD_INPUT else str(path), encoding)
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):  # the system's fault, not the content's
                raise
            raise OwnwordError(f"{path} cannot be unpacked", "copy it again") from error


def read_text(path: Path, encoding: str | None = None) -> str:
    return _whole(read_parts(path, encoding), str(path))


def parts_of(
    files: Files | None,
    text: str | Iterable[str] | None,
    encoding: str | None = None,
    *,
    excluding: Iterable[Path] = (),
    read: Read = read_parts,
) -> Iterator[str]:
    """Clean text from files and folders or from memory, in parts that each end in a newline."""
    require(
        (files is None) != (text is None), Template("give either {files} or {text}, and not both")
    )
    parts: Iterable[str] = map(clean, [text] if isinstance(text, str) else text or ())
    if files is not None:
        excluded = {path.resolve() for path in excluding}
        paths = [path for path in as_paths(files) if not _is_within(path, excluded)]
        require(paths, "no files are left to read", "give some apart from the validation text")
        parts = (part for path in paths for part in _read_any(path, encoding, excluded, read))
    is_blank = True
    for part in parts:
        is_blank = is_blank and not part.strip()
        yield part if part.endswith("\n") else part + "\n"
    require(not is_blank, "the text is empty", "give some text")


def gather(
    files: Files | None, text: str | Iterable[str] | None, encoding: str | None = None, **how: Any
) -> str:
    """All of `parts_of` at once."""
    return _whole(parts_of(files, text, encoding, **how), "the text")


def _whole(parts: Iterable[str], name: str) -> str:
    kept, length = [], 0
    for part in parts:
        kept.append(part)
        if (length := length + len(part)) > MOST_AT_ONCE:
            raise OwnwordError(f"{name} has over {MOST_AT_ONCE:,} characters", "give part of it")
    return "".join(kept)


def _opened(path: Path) -> AbstractContextManager[Any]:
    if path == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    unpack = _PACKINGS.get(path.suffix.lower())
    return unpack(path) if unpack else path.open("rb")


def _is_within(path: Path, places: set[Path]) -> bool:
    return bool(places) and any(map(path.resolve().is_relative_to, places))


def _read_any(path: Path, encoding: str | None, excluded: set[Path], read: Read) -> Iterator[str]:
    """In a folder, a file is skipped if its first 16 MB or so are not text."""
    if not os.path.isdir(path):
        yield from read(path, encoding)
        return
    has_text = False
    for file in (file for file in files_within(path) if not _is_within(file, excluded)):
        try:
            head = list(islice(parts := iter(read(file, encoding)), 256))
        except NotTextError as error:
            log.warning("Skipped: %s", error)
            continue
        has_text = True
        yield from chain(head, parts)
    require(has_text, f"{path} holds no text files", "give a folder that does")
