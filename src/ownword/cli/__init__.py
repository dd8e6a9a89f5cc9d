"""The `ownword` command: a thin front over the Python API."""

import errno
import io
import logging
import os
import sys

from ownword import OwnwordError
from ownword.cli.arguments import parse
from ownword.cli.output import NoteHandler, note

_MISTAKE, _INTERRUPTED, _PIPE_CLOSED = 2, 130, 141


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe would default to a code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("ownword")
    log.setLevel(logging.INFO)
    log.addHandler(NoteHandler())
    try:
        arguments = parse(sys.argv[1:] or ["--help"])
        arguments.pop("command")(**arguments)
        sys.stdout.flush()
    except OwnwordError as error:
        _refuse(str(error))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:  # files explain their own failures, which leaves standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        if error.errno in (errno.EPIPE, errno.EINVAL):  # the second is how Windows says it
            sys.exit(_PIPE_CLOSED)
        _refuse(f"cannot write the output: {error.strerror}; send it elsewhere")


def _refuse(message: str) -> None:
    note("ownword: " + " ".join(message.splitlines()))
    sys.exit(_MISTAKE)
