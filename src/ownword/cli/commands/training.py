"""The commands that train a model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ownword
from ownword.api import AnyModel
from ownword.cli.describe import model_rows, personal_rows, rows_of
from ownword.cli.memory import keep_freed_memory
from ownword.cli.output import aligned, note, show, show_json
from ownword.errors import require
from ownword.text.files import unpacked_name
from ownword.text.reference import python_reference
from ownword.training.destination import checkpoint_beside
from ownword.training.launch import launch


def train(files: list[Path], **options: Any) -> None:
    """Train a language model on text files."""
    _train_and_show(ownword.train, files, model_rows, **options)


def personalize(files: list[Path], **options: Any) -> None:
    """Fine-tune a model on one person's writing."""
    _train_and_show(ownword.personalize, files, personal_rows, **options)


def train_classifier(examples: Path, **options: Any) -> None:
    """Learn to label texts or spoken commands."""
    _train_and_show(ownword.train_classifier, examples, **options)


def train_responder(source: Path, **options: Any) -> None:
    """Learn to reply to requests, translate, or spell out shorthand."""
    _train_and_show(ownword.train_responder, source, **options)


def enroll(recordings: Path, **options: Any) -> None:
    """Adapt the speech recogniser to one person's recordings."""
    _train_and_show(ownword.enroll, recordings, **options)


def train_wake(
    recordings: Path | None, output: Path = Path("wake.ownword"), **options: Any
) -> None:
    """Learn a wake word from a few recordings, or from its text."""
    _train_and_show(ownword.train_wake, recordings, output=output, **options)


def demo(**options: Any) -> None:
    """Train for 20 seconds on Python's own documentation, and print samples."""
    model = _with_progress(ownword.train, None, text=python_reference(), layout="lines", **options)
    show(aligned(model_rows(model)))
    for sample in model.generate(n=5, temperature=0.6, max_tokens=80):
        show("\n" + sample)


def _train_and_show(
    make: Callable[..., AnyModel],
    data: Path | list[Path] | None,
    describe: Callable[[Any], dict[str, str]] = rows_of,
    *,
    as_json: bool,
    output: Path | None = None,
    **options: Any,
) -> None:
    first = data[0] if isinstance(data, list) else data or Path()
    output = output or Path(
        (unpacked_name(first.resolve()).stem.strip("-") or "model") + ".ownword"
    )
    model = _with_progress(make, data, output=output, **options)
    if as_json:
        show_json(model.info() | {"path": str(output)})
    else:
        remark = ", which holds private text" * bool(getattr(model, "personal", None))
        show(aligned(describe(model) | {"saved": f"{output}{remark}"}))
    if checkpoint_beside(output).exists():
        note("The model is usable. To finish training it, run the same command with --resume.")
        raise KeyboardInterrupt


def _with_progress(make: Callable[..., Any], data: object, **options: Any) -> Any:
    from ownword.cli.progress import progress_display  # rich would slow the other commands' start

    is_alone = launch().processes == 1
    require(is_alone or make is ownword.train, "only `train` shares its work", "leave out torchrun")
    if launch().rank:  # rank 0 does the showing
        keep_freed_memory()
        make(data, **options)
        raise SystemExit
    with progress_display() as display:

        def report(progress: ownword.Progress) -> None:
            keep_freed_memory()  # not sooner, as reading the data would then hold more
            display(progress)

        return make(data, **options, on_progress=report, started=ownword.STARTED)
