"""Carrying out a job: resuming, keeping to the time, surviving Ctrl-C and saving."""

import hashlib
import logging
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from numpy.typing import NDArray

from ownword.errors import require
from ownword.modelfile import Arrays
from ownword.training.checkpoint import checkpointing, restore
from ownword.training.export import weights_of
from ownword.training.interrupt import deferred_interrupt
from ownword.training.job import Job
from ownword.training.loop import Record, Task, Trainer
from ownword.training.saved import Saved
from ownword.training.schedule import Schedule, resumed_deadline
from ownword.training.settings import Recipe

Model = TypeVar("Model", bound=Saved)

log = logging.getLogger(__name__)


def fingerprint(settings: object, arrays: Iterable[NDArray[Any]]) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def fit(
    task: Task,
    recipe: Recipe,
    job: Job,
    notes: dict[str, Any],
    finish: Callable[[Arrays, Record], Model],
    closing_checks: float,
) -> Model:
    """Train, and save what `finish` makes of the last weights. To resume, `notes` must match."""
    trainer, deadline, destination = Trainer(task, recipe), job.deadline, job.destination
    if destination and destination.resumed:
        require(
            notes.items() <= job.earlier.items(),
            "the unfinished run had other examples or options; give the same, "
            "or start again with --force in place of --resume",
        )
        restore(trainer, destination.resumed)
        progress = trainer.record.progress
        deadline = resumed_deadline(deadline, job.minutes, job.earlier["minutes"], progress)
    weights = sum(weight.numel() for weight in task.parameters())
    log.info(f"Training {weights:,} weights: {task.network.shape}.")
    schedule = Schedule(
        recipe.steps, job.started, deadline, closing_checks, trainer.record.progress
    )
    checkpoint = checkpointing(trainer, destination, notes | {"minutes": job.minutes})
    with deferred_interrupt() as interrupt:
        finished = trainer.fit(schedule, interrupt, job.on_progress, checkpoint)
        model = finish(weights_of(task.network), trainer.record)
        if destination:
            destination.save_model(model.as_file(), finished=finished)
    return model
