"""What each command does. Its docstring is its help."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import ownword
from ownword.cli.describe import evaluation_rows, model_rows
from ownword.cli.output import note, show, show_json, show_table
from ownword.inputs.example import python_reference
from ownword.inputs.text import gather, lines_of
from ownword.language.model import DecodingOptions
from ownword.runtime.session import Precision


def train(files: list[Path], as_json: bool, output: Path | None = None, **options: Any) -> None:
    """Train a language model on text files."""
    name = Path(files[0].resolve().name.removesuffix(".gz")).stem.strip("-") or "model"
    output = output or Path(name + ".ownword")
    model = _train_with_progress(files=files, output=output, **options)
    if as_json:
        show_json(model.info() | {"path": str(output)})
    else:
        show_table(model_rows(model) | {"saved": str(output)})
    if model.training and not model.training.finished:
        note("The model is usable. To finish training it, run the same command with --resume.")
        raise KeyboardInterrupt


def generate(
    model: Path,
    precision: Precision,
    prompt: str,
    count: int,
    as_json: bool,
    **options: Unpack[DecodingOptions],
) -> None:
    """Write text, from a prompt or from nothing."""
    loaded = ownword.load(model, precision)
    if count == 1 and not as_json:
        for piece in loaded.stream(prompt, **options):
            show(piece, end="")
        show("")
        return
    for index, text in enumerate(loaded.generate(prompt, n=count, **options)):
        if as_json:
            show_json({"text": text})
        else:
            show(f"---\n{text}" if index and loaded.layout == "stream" else text)


def score(
    files: list[Path], model: Path, precision: Precision, as_json: bool, encoding: str | None = None
) -> None:
    """Print each line's log-probability in nats. Higher is likelier."""
    loaded = ownword.load(model, precision)
    lines = lines_of(gather(files, None, encoding))
    for line, logprob in zip(lines, loaded.score(lines), strict=True):
        if as_json:
            show_json({"text": line, "logprob": logprob})
        else:
            show(f"{logprob:.4f}\t{line}")


def evaluate(
    files: list[Path], model: Path, precision: Precision, as_json: bool, encoding: str | None = None
) -> None:
    """Measure how well a model predicts a text."""
    loaded = ownword.load(model, precision)
    result = loaded.evaluate(files, encoding=encoding)
    if as_json:
        show_json(asdict(result))
    else:
        show_table(evaluation_rows(result, loaded))


def info(model: Path, as_json: bool, plot: str | None = None, force: bool = False) -> None:
    """Describe a model and its training."""
    loaded = ownword.load(model)
    if plot is not None:
        image = plot or model.stem + ".png"
        loaded.plot(image, force=force)
        note(f"Drew the learning curves in {image}.")
    if as_json:
        show_json(loaded.info())
    else:
        show_table(model_rows(loaded))


def demo(**options: Any) -> None:
    """Train for 20 seconds on Python's own documentation, and print samples."""
    model = _train_with_progress(text=python_reference(), layout="lines", **options)
    show_table(model_rows(model))
    for sample in model.generate(n=5, temperature=0.6, max_tokens=80):
        show("\n" + sample)


def _train_with_progress(**arguments: Any) -> ownword.LanguageModel:
    from ownword.cli.progress import progress_display  # rich would slow the other commands' start

    with progress_display() as report:
        return ownword.train(**arguments, on_progress=report, started=ownword.STARTED)
