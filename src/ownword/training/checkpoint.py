"""All that a run needs to go on after an interruption."""

import logging
from dataclasses import asdict
from typing import Any

import torch

from ownword.modelfile import ModelFile, nested, under
from ownword.training.loop import Record, Trainer
from ownword.training.settings import with_history

log = logging.getLogger(__name__)


def checkpoint_of(trainer: Trainer, description: dict[str, Any]) -> ModelFile:
    state = {name: value.numpy(force=True) for name, value in trainer.state_dict().items()}
    arrays = nested("trainer/", state) | nested("best/", trainer.best_weights)
    arrays["random"] = torch.get_rng_state().numpy()
    return ModelFile("checkpoint", description | {"record": asdict(trainer.record)}, arrays)


def restore(trainer: Trainer, checkpoint: ModelFile) -> None:
    state = under("trainer/", checkpoint.weights)
    trainer.load_state_dict({name: torch.from_numpy(value) for name, value in state.items()})
    trainer.best_weights = under("best/", checkpoint.weights)
    torch.set_rng_state(torch.from_numpy(checkpoint.weights["random"]))
    trainer.record = Record(**with_history(checkpoint.description["record"]))
    log.info(f"Resuming from {trainer.record.progress:.0%}.")
