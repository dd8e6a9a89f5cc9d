"""The `ownword` command: a thin front over the Python API."""

import io
import logging
import sys
from pathlib import Path
from traceback import extract_tb

from ownword.cli.arguments import parse
from ownword.cli.output import NoteHandler, flush, note
from ownword.errors import OwnwordError, Spelling, in_python, worded

_MISTAKE, _INTERRUPTED = 2, 130


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe would default to a code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    spell: Spelling = in_python
    try:
        arguments = parse(sys.argv[1:] or ["--help"])
        spell = arguments.pop("parser").spell
        log = logging.getLogger("ownword")
        log.setLevel(logging.INFO)
        log.addHandler(NoteHandler(spell))
        arguments.pop("command")(**arguments)
        flush()
    except OwnwordError as error:
        _refuse(worded(error, spell))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:  # files explain their own failures, which leaves the system's
        _refuse(_in_words(error))


def _in_words(error: OSError) -> str:
    if any("torch" in Path(frame.filename).parts for frame in extract_tb(error.__traceback__)):
        return (
            f"PyTorch cannot run here: {error}; install it again, and on Windows also the "
            "Microsoft Visual C++ Redistributable"
        )
    return f"the system refused: {error}"


def _refuse(message: str) -> None:
    note("ownword: " + " ".join(message.splitlines()))
    sys.exit(_MISTAKE)
