"""The `ownword` command: a thin front over the Python API."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

import ownword
from ownword.cli import training, using
from ownword.cli.output import NoteHandler, note

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)
for command in (
    training.train,
    using.generate,
    using.score,
    using.evaluate,
    using.info,
    training.demo,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(ownword.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Train a recurrent language model on your own text, and use it."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a Windows pipe would default to a code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("ownword")
    log.setLevel(logging.INFO)
    log.addHandler(NoteHandler())
    try:
        status = app(sys.argv[1:] or ["--help"], prog_name="ownword", standalone_mode=False)
        sys.stdout.flush()
    except ownword.OwnwordError as error:
        status = _refuse(str(error))
    except typer.TyperException as error:
        status = _refuse(f"{error.format_message().rstrip('.')}; see --help")
    except OSError as error:  # files explain their own failures, which leaves standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exit would flush again
        status = _refuse(f"cannot write the output: {error.strerror}; send it elsewhere")
    sys.exit(status)


def _refuse(message: str) -> int:
    note("ownword: " + " ".join(message.splitlines()))
    return 2
