"""Results go to standard output, and everything else to standard error."""

import errno
import json
import logging
import os
import shutil
import sys
from typing import Any, NoReturn

from ownword.errors import OwnwordError, Spelling, worded

_PIPE_CLOSED = 141
# A model trained on logs can write escape sequences, which a terminal would obey.
_VISIBLE = {
    code: f"\\x{code:02x}" for code in [*range(32), *range(127, 160)] if chr(code) not in "\n\t"
}


def show(text: str, end: str = "\n") -> None:
    try:
        print(text.translate(_VISIBLE) if sys.stdout.isatty() else text, end=end, flush=not end)
    except OSError as error:
        _stop_writing(error)


def flush() -> None:
    """For a program at the other end, which may be waiting for the answer."""
    show("", end="")


def _stop_writing(error: OSError) -> NoReturn:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
    if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is how Windows says it
        sys.exit(_PIPE_CLOSED)
    raise OwnwordError(f"cannot write the output: {error.strerror}", "send it elsewhere") from error


def show_json(value: Any) -> None:
    show(json.dumps(value))


def aligned(rows: dict[str, str]) -> str:
    width = max(map(len, rows))
    return "\n".join(f"{name:{width}}  {value}" for name, value in rows.items())


def note(text: str) -> None:
    print(text.translate(_VISIBLE), file=sys.stderr, flush=True)


def show_passing(text: str) -> None:
    """On a terminal's last line, in place of what was last shown so. No text clears it."""
    if sys.stderr.isatty():
        room = shutil.get_terminal_size().columns - 1
        print(f"\r{text.translate(_VISIBLE)[-room:]:{room}}\r", end="", file=sys.stderr, flush=True)


def report_failures(failures: list[OwnwordError]) -> None:
    """Of inputs that were passed over, so that one bad file does not cost the rest."""
    for failure in failures[:-1]:
        logging.getLogger(__name__).error("ownword: %s", failure)
    if failures:
        raise failures[-1]


class NoteHandler(logging.Handler):
    """Looks `sys.stderr` up each time, so that notes appear above a live progress bar."""

    def __init__(self, spell: Spelling) -> None:
        super().__init__()
        self._spell = spell

    def emit(self, record: logging.LogRecord) -> None:
        note(worded(record, self._spell))
