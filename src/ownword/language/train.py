"""Training a language model. The quick refusals come first, before PyTorch is imported."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from ownword.errors import require_extra
from ownword.inputs.spool import spooled
from ownword.inputs.text import Files, PathLike, as_paths, gather, parts_of
from ownword.language.model import LanguageModel
from ownword.language.options import DEFAULT_MINUTES, TrainOptions
from ownword.language.setup import Setup
from ownword.training.destination import token_path
from ownword.training.job import Job, destination_for, random_seed
from ownword.training.launch import launch
from ownword.training.settings import Progress


def train(
    files: Files | None = None,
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
    if launch().rank:
        return _follow(chosen.device)

    sources = None if files is None else as_paths(files)
    apart = as_paths(path for path in (valid, words) if path is not None)
    destination = destination_for(output, [*(sources or []), *apart], resume=resume, force=force)
    if destination and destination.resumed:
        chosen = chosen.resuming(destination.resumed.description.get("options"))
    job = Job.checked(chosen, DEFAULT_MINUTES, destination, on_progress, started, random_seed())

    has_validation = valid is not None or valid_text is not None
    validation = gather(valid, valid_text, encoding) if has_validation else None
    allowed = None if words is None else gather(words, None, encoding)
    written: list[Path] = destination.files if destination else []
    parts = parts_of(sources, text, encoding, excluding=[*apart, *written])
    with token_path(destination) as path:
        with spooled(parts, path.parent) as whole:
            setup = Setup.prepare(whole, validation, allowed, chosen, job, path)
        return _lead(setup, job)


def _lead(setup: Setup, job: Job) -> LanguageModel:
    from ownword.language.run import trained

    return job.carry_out(partial(trained, setup))


def _follow(device_name: str | None) -> LanguageModel:
    from ownword.language.run import followed
    from ownword.training.hardware import on_device

    return on_device(device_name, followed)
