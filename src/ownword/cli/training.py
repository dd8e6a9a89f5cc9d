"""The commands that train."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

import ownword
from ownword.cli.describe import model_rows
from ownword.cli.output import note, show, show_json, show_table
from ownword.cli.using import AsJson, Encoding, Files, Force
from ownword.errors import require
from ownword.inputs.example import python_reference
from ownword.inputs.tokenizers import TokenKind
from ownword.networks.settings import CellKind

_INTERRUPTED = 130  # what shells report for Ctrl-C


def _override(text: str) -> Any:
    return Option(help=text, rich_help_panel="Overrides (chosen for you by default)")


def train(
    files: Files,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="The model to write.", show_default="FILE's name, .ownword"),
    ] = None,
    valid: Annotated[Path | None, Option(help="Validate on this, not on a held-out 5%.")] = None,
    cell: Annotated[
        CellKind | None, Option(help="The recurrent cell.", show_default="lstm")
    ] = None,
    tokens: Annotated[TokenKind | None, Option(help="The unit.", show_default="subword")] = None,
    lines: Annotated[bool, Option("--lines", help="Each line is a separate example.")] = False,
    stream: Annotated[bool, Option("--stream", help="Lines run on into each other.")] = False,
    minutes: Annotated[
        float | None, Option(help="The most that the whole command may take.", show_default="2")
    ] = None,
    epochs: Annotated[int | None, Option(help="Make this many passes, however long.")] = None,
    seed: Annotated[int | None, Option(help="With --epochs, makes the run repeatable.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue an interrupted run.")] = False,
    force: Force = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
    hidden: Annotated[int | None, _override("Units in each recurrent layer.")] = None,
    layers: Annotated[int | None, _override("Recurrent layers.")] = None,
    embedding: Annotated[int | None, _override("Numbers for each token.")] = None,
    vocabulary: Annotated[int | None, _override("The most tokens to know.")] = None,
    batch: Annotated[int | None, _override("Sequences in each step.")] = None,
    unroll: Annotated[int | None, _override("Tokens that the gradient reaches back.")] = None,
    dropout: Annotated[float | None, _override("From 0 up to 1.")] = None,
    learning_rate: Annotated[float | None, _override("The peak rate.")] = None,
) -> None:
    """Train a language model on text files."""
    require(not (lines and stream), "--lines and --stream exclude each other; choose one")
    output = output or Path(
        (files[0].resolve().name.split(".")[0].strip("-") or "model") + ".ownword"
    )
    model = _train(
        files=files,
        output=output,
        valid=valid,
        cell=cell,
        tokens=tokens,
        layout="lines" if lines else "stream" if stream else None,
        minutes=minutes,
        epochs=epochs,
        seed=seed,
        resume=resume,
        force=force,
        encoding=encoding,
        hidden=hidden,
        layers=layers,
        embedding=embedding,
        vocabulary=vocabulary,
        batch=batch,
        unroll=unroll,
        dropout=dropout,
        learning_rate=learning_rate,
    )
    if as_json:
        show_json(model.info() | {"path": str(output)})
    else:
        show_table(model_rows(model) | {"saved": str(output)})
    if model.training and not model.training.finished:
        note("The model is usable. To finish training it, run the same command with --resume.")
        raise typer.Exit(_INTERRUPTED)


def demo(
    output: Annotated[Path | None, Option("--output", "-o", help="Keep the model here.")] = None,
    seconds: Annotated[float, Option(min=1, help="How long to take.")] = 20,
    force: Force = False,
) -> None:
    """Train for 20 seconds on Python's own documentation, and print samples."""
    model = _train(
        text=python_reference(), output=output, layout="lines", minutes=seconds / 60, force=force
    )
    show_table(model_rows(model))
    for sample in model.generate(n=5, temperature=0.6, max_tokens=80):
        show("\n" + sample)


def _train(**arguments: Any) -> ownword.LanguageModel:
    from ownword.cli.progress import progress_display  # rich would slow the other commands' start

    with progress_display() as report:
        return ownword.train(**arguments, on_progress=report, started=ownword.STARTED)
