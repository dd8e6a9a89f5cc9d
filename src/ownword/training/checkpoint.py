"""All that a run needs to go on after an interruption."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import torch

from ownword.modelfile import ModelFile, nested, under
from ownword.training.destination import Destination
from ownword.training.loop import Record, Trainer
from ownword.training.settings import Check

log = logging.getLogger(__name__)


def checkpoint_of(trainer: Trainer, description: dict[str, Any]) -> ModelFile:
    arrays = {f"trainer/{name}": value.numpy() for name, value in trainer.state_dict().items()}
    arrays |= nested("best/", trainer.best_weights)
    arrays["random"] = torch.get_rng_state().numpy()
    return ModelFile("checkpoint", description | {"record": asdict(trainer.record)}, arrays)


def checkpointing(
    trainer: Trainer, destination: Destination | None, description: dict[str, Any]
) -> Callable[[], None]:
    """What `fit` calls to save one. A run with no destination saves none."""

    def save() -> None:
        if destination:
            destination.save_checkpoint(checkpoint_of(trainer, description))

    return save


def restore(trainer: Trainer, checkpoint: ModelFile) -> None:
    state = under("trainer/", checkpoint.weights)
    trainer.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
    trainer.best_weights = under("best/", checkpoint.weights)
    torch.set_rng_state(torch.from_numpy(checkpoint.weights["random"]))
    record = checkpoint.description["record"]
    trainer.record = Record(**record | {"history": [Check(**check) for check in record["history"]]})
    log.info(f"Resuming from {trainer.record.progress:.0%}.")
