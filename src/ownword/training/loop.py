"""The training loop."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

import torch
from torch import Tensor, nn

from ownword.errors import require
from ownword.modelfile import Arrays
from ownword.training.export import weights_of
from ownword.training.hardware import has_bfloat16, making_tensors_on, mixed_precision
from ownword.training.optimizer import Optimizer
from ownword.training.schedule import Schedule, rate_factor
from ownword.training.settings import Check, ExampleReport, Progress, Recipe
from ownword.training.team import ALONE, Team

_CHECKPOINT_SECONDS = 3.0
_CHECKPOINT_SHARE = 0.01  # of the time, at most, goes to writing checkpoints
_STEPS_APART = 200  # unlike processors round differently, so a team's copies would drift

log = logging.getLogger(__name__)


def hopeless_among(choices: int) -> float:
    return 10 + 3 * math.log(choices)


class Task(nn.Module, ABC):
    """A network with its data. Whatever lasts from step to step belongs in a buffer."""

    network: nn.Module
    title: str
    hopeless_loss: float  # far above what guessing would score
    progress = 0.0  # of the run, from 0 to 1, before the latest step

    @abstractmethod
    def matrices(self) -> list[Tensor]:
        """The weights that map one layer to the next, as opposed to tables and biases."""

    @abstractmethod
    def forward(self, step: int) -> Tensor:
        """The loss on the batch that belongs to this step."""

    @abstractmethod
    def validate(self, weights: Arrays) -> tuple[float, str]:
        """The held-out loss with these weights, and a sample of their output."""


@dataclass
class Record:
    """Where a run stands."""

    step: int = 0
    progress: float = 0.0
    seconds: float = 0.0
    train_loss: float = 0.0  # smoothed
    history: list[Check] = field(default_factory=list)

    @property
    def finished(self) -> bool:
        return self.progress >= 1

    def report(
        self, seed: int, per_epoch: int, examples: int, held_out: int, score: float
    ) -> ExampleReport:
        epochs = self.step / per_epoch
        return ExampleReport(
            self.finished, self.seconds, epochs, seed, examples, held_out, score, self.history
        )


class Trainer(nn.Module):
    def __init__(
        self, task: Task, recipe: Recipe, device: torch.device, team: Team = ALONE
    ) -> None:
        super().__init__()
        self.task, self.recipe, self.device, self.team = task.to(device), recipe, device, team
        self.losses = (team.averaging(task),)  # in a tuple, to stay out of state_dict
        matrices = task.matrices()
        others = [weight for weight in task.parameters() if weight not in set(matrices)]
        self.optimizer = Optimizer(matrices, others, recipe.weight_decay).to(device)
        self.record = Record()
        self.best_weights: Arrays = {}
        self.check_seconds = 0.0
        self.precision = "bfloat16" if has_bfloat16(device) else "float32"
        self._is_in_step = False

    @property
    def summary(self) -> str:
        weights = sum(weight.numel() for weight in self.task.parameters())
        place = f"{self.team.size} processes" if self.team.size > 1 else self.device
        return f"{self.task.title}, {weights:,} weights, in {self.precision} on {place}"

    def fit(
        self,
        schedule: Schedule,
        stop: Event,
        report: Callable[[Progress], None],
        save_checkpoint: Callable[[], None],
    ) -> None:
        """Train to the end of the schedule, or until told to stop."""
        record = self.record
        origin = schedule.command_started - record.seconds
        next_checkpoint = time.monotonic()
        while not record.finished and not (stop.is_set() and record.step):
            rate = self.recipe.rate * rate_factor(record.progress)
            self._take_step(*self.team.told((record.step, rate)))
            progress = schedule.progress(record.step, self.check_seconds)
            due = int(progress * self.recipe.checks) > int(record.progress * self.recipe.checks)
            record.progress = max(record.progress, progress)
            record.seconds = time.monotonic() - origin
            check, sample = self._check() if due else (None, "")
            left = schedule.seconds_left(record.progress)
            report(Progress(record.progress, left, record.train_loss, check, sample))
            if not record.finished and (now := time.monotonic()) >= next_checkpoint:
                save_checkpoint()
                cost = time.monotonic() - now
                next_checkpoint = now + max(_CHECKPOINT_SECONDS, cost / _CHECKPOINT_SHARE)
        self.team.told(None)
        if not record.finished:
            log.info("Stopping; saving the model so far.")
            save_checkpoint()
            self._check()  # after the checkpoint, so that it leaves no trace in a resumed run

    def follow(self) -> None:
        """Take the steps that the team's leader takes."""
        while order := self.team.told():
            self._take_step(*order)

    def _take_step(self, step: int, rate: float) -> None:
        record, recipe = self.record, self.recipe
        if self.team.size > 1 and not (self._is_in_step and step % _STEPS_APART):
            self._fall_in()
        if self.device.type == "cuda":  # so that the checkpoint's random state settles these too
            torch.cuda.manual_seed(int(torch.randint(2**62, ())))
        self.task.progress = record.progress
        with making_tensors_on(self.device), mixed_precision(self.device):
            loss = self.losses[0](step)
        self.task.zero_grad()
        loss.backward()
        length = nn.utils.clip_grad_norm_(self.task.parameters(), recipe.clip)
        mean_loss = self.team.summed(loss.detach()).item() / self.team.size
        record.train_loss += (mean_loss - record.train_loss) / min(step + 1, 30)
        self._require_convergence(record.train_loss if math.isfinite(length) else math.nan)
        self.optimizer.step(step, rate, rate * recipe.other_share)
        record.step = step + 1

    def _fall_in(self) -> None:
        for tensor in self.state_dict().values():
            self.team.leaders(tensor)
        torch.set_rng_state(self.team.leaders(torch.get_rng_state()))
        self._is_in_step = True

    def _check(self) -> tuple[Check, str]:
        start, record = time.monotonic(), self.record
        weights = weights_of(self.task.network)
        with making_tensors_on(self.device):
            valid_loss, sample = self.task.validate(weights)
        self._require_convergence(valid_loss)
        if all(valid_loss < check.valid_loss for check in record.history):
            self.best_weights = weights
        record.history.append(Check(record.step, record.seconds, record.train_loss, valid_loss))
        self.check_seconds = time.monotonic() - start
        return record.history[-1], sample

    def _require_convergence(self, loss: float) -> None:
        require(
            loss < self.task.hopeless_loss,  # false for NaN too
            f"training diverged at step {self.record.step}, with a loss of {loss:.3g}; "
            f"try a --learning-rate well below {self.recipe.rate:g}",
        )
