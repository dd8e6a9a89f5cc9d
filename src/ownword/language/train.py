"""Training a language model. The quick refusals come first, before PyTorch is imported."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from ownword.errors import require_extra
from ownword.inputs.text import PathLike, as_paths, gather
from ownword.language.model import LanguageModel
from ownword.language.options import TrainOptions
from ownword.language.setup import Setup
from ownword.training.job import destination_for
from ownword.training.settings import Progress


def train(
    files: PathLike | Iterable[PathLike] | None = None,
    output: PathLike | None = None,
    *,
    text: str | Iterable[str] | None = None,
    valid: PathLike | None = None,
    valid_text: str | Iterable[str] | None = None,
    words: PathLike | None = None,
    encoding: str | None = None,
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    started: float | None = None,
    **options: Any,
) -> LanguageModel:
    """Train on files and folders, or on `text` (a string, or lines), and return the model.

    With `output` the model is saved there and the run can be resumed. `options` are the fields
    of `TrainOptions`. `minutes` counts from `started`, a `time.monotonic()` reading, or from now.
    """
    started = started or time.monotonic()
    chosen = TrainOptions(**options)
    require_extra("train", "torch")

    sources = None if files is None else as_paths(files)
    apart = as_paths(path for path in (valid, words) if path is not None)
    destination = destination_for(output, [*(sources or []), *apart], resume=resume, force=force)
    checkpoint = destination.resumed if destination else None

    written = [destination.model, destination.checkpoint] if destination else []
    whole = gather(sources, text, encoding, excluding=[*apart, *written])
    has_validation = valid is not None or valid_text is not None
    validation = gather(valid, valid_text, encoding) if has_validation else None
    earlier = checkpoint.description["setup"] if checkpoint else None
    allowed = None if words is None else gather(words, None, encoding)
    setup = Setup.prepare(whole, validation, allowed, chosen, earlier)

    from ownword.language.run import Run
    from ownword.training.hardware import isolated

    with isolated():
        return Run(setup, checkpoint, started).finish(destination, on_progress or (lambda _: None))
