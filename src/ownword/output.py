"""Writing files so that a failure never damages what was there."""

import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import BinaryIO, Literal

from ownword.errors import Template, explained, require

NO_ROOM = "free some space or choose another path"
DRAFTS = ".ownword-*.tmp"  # what a write that was killed leaves behind
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds


def check_writable(path: Path, *, replace: bool) -> None:
    """Fail now, rather than after the work, if `path` cannot or may not be written."""
    with explained(f"write {path}", "choose a writable folder that exists and has room"):
        with suppress(FileNotFoundError):  # `exists` would also hide a name that is too long
            require(S_ISREG(path.stat().st_mode), f"{path} is not a file", "give a file name")
        check_absent(path, unless=replace)
        with _draft_beside(path.resolve(), b"\0"):
            pass


def check_absent(path: Path, *, unless: bool) -> None:
    require(
        unless or not path.exists(),
        f"{path} already exists",
        Template("pass {force=True} to replace it"),
    )


def create_privately(path: Path, mode: Literal["xb", "wb"]) -> BinaryIO:
    """Readable by its owner alone."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def check_not_an_input(path: Path, inputs: Iterable[Path]) -> None:
    require(
        path.resolve() not in map(Path.resolve, inputs), f"{path} is an input", "save elsewhere"
    )


def make_private_folder(folder: Path) -> None:
    """With any missing folders above it, each open to its owner alone."""
    with explained(f"make {folder}", "set OWNWORD_HOME to a folder that you can write to"):
        for each in [*reversed(folder.parents), folder]:
            if not each.is_dir():
                each.mkdir(0o700, exist_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, readable by its owner alone."""
    with (
        explained(f"write {path}", NO_ROOM),
        _draft_beside(path.resolve(), content) as draft,
    ):
        move(draft, path.resolve())


def move(path: Path, to: Path) -> None:
    _patiently(lambda: os.replace(path, to))


def remove(path: Path) -> None:
    _patiently(lambda: path.unlink(missing_ok=True))


def _patiently(change: Callable[[], None]) -> None:
    """On Windows, a virus scanner or an indexer holds a file for a moment after it is written."""
    for seconds in _WAITS:
        try:
            return change()
        except PermissionError:
            time.sleep(seconds)
    return change()


@contextmanager
def _draft_beside(path: Path, content: bytes) -> Iterator[Path]:
    # Not `tempfile`: on Windows it retries for hours in a folder that it may not write to.
    draft = path.with_name(DRAFTS.replace("*", secrets.token_hex(8)))
    try:
        with create_privately(draft, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield draft
    finally:
        remove(draft)
