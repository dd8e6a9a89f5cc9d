"""Carrying out a job: resuming, keeping to the time, surviving Ctrl-C and saving."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from ownword.training.checkpoint import checkpoint_of, restore
from ownword.training.interrupt import deferred_interrupt
from ownword.training.job import Job
from ownword.training.loop import Trainer
from ownword.training.saved import Saved
from ownword.training.schedule import Margins, Schedule, resumed_deadline

Model = TypeVar("Model", bound=Saved)

log = logging.getLogger(__name__)


def fit(
    trainer: Trainer, job: Job, notes: dict[str, Any], margins: Margins, finish: Callable[[], Model]
) -> Model:
    """Train, and save what `finish` makes. A resumed run finds `notes` in `job.earlier`."""
    deadline, destination = job.deadline, job.destination
    if destination and destination.resumed:
        restore(trainer, destination.resumed)
        progress = trainer.record.progress
        deadline = resumed_deadline(deadline, job.minutes, job.earlier["minutes"], progress)
    log.info(f"Training {trainer.summary}.")
    description = notes | {"minutes": job.minutes, "seed": job.seed}

    def save_checkpoint() -> None:
        if destination:
            destination.save_checkpoint(checkpoint_of(trainer, description))

    schedule = Schedule(
        trainer.recipe.steps, job.started, deadline, margins, trainer.record.progress
    )
    with deferred_interrupt() as interrupt:
        trainer.fit(schedule, interrupt, job.on_progress, save_checkpoint)
        model = finish()
        if destination:
            destination.save_model(model.as_file(), finished=trainer.record.finished)
    return model
