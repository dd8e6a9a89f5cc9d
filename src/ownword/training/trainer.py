"""The training loop. `fit` gives any task a time limit, resuming, a device and progress."""

import logging
import math
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from threading import Event, current_thread, main_thread
from typing import Any, Protocol

import msgspec
import torch
from torch import Tensor, nn

from ownword.errors import OwnwordError, Template
from ownword.modelfile import Arrays, ModelFile, nested, under
from ownword.training.device import making_tensors_on, mixed_precision, on_device, precision_on
from ownword.training.distributed import SINGLE_PROCESS
from ownword.training.export import weights_of
from ownword.training.optimizer import Optimizer
from ownword.training.report import Check, Progress, Report
from ownword.training.run import Run
from ownword.training.schedule import Schedule, TrainerConfig

_CHECKPOINT_SECONDS = 3.0
_CHECKPOINT_SHARE = 0.01  # of the time, at most, goes to writing checkpoints
_SYNC_EVERY = 200  # steps; unlike processors round differently, so replicas would drift
_MAX_GRADIENT_NORM = 1.0

log = logging.getLogger(__name__)


class Saveable(Protocol):
    def as_file(self) -> ModelFile: ...


class Task[Result: Saveable](nn.Module, ABC):
    """A network with its data. Whatever lasts from step to step belongs in a buffer."""

    network: nn.Module
    title: str
    config: TrainerConfig
    divergence_loss: float  # far above what guessing would score
    group = SINGLE_PROCESS
    progress = 0.0  # from 0 to 1, before the latest step

    def hidden_layers(self) -> list[nn.Module]:
        """Those whose matrices get the whitened update. All other weights get AdamW."""
        return []

    def rate_factors(self) -> dict[Tensor, float]:
        """For any of those others that should learn faster or slower than the rest."""
        return {}

    @abstractmethod
    def forward(self, step: int) -> Tensor:
        """The loss on a batch that depends only on the seed and the step, so resuming is exact."""

    @abstractmethod
    def validate(self, weights: Arrays) -> tuple[float, str]:
        """The held-out loss with these weights, and a sample of their output."""

    @abstractmethod
    def finish(self, report: Report, best: Arrays) -> Result:
        """The model to save. Work that takes time here must be timed by `Run.reserving`."""


def divergence_threshold(choices: int) -> float:
    return 10 + 3 * math.log(choices)


def fit[Result: Saveable](
    run: Run[Any], make_task: Callable[[torch.device], Task[Result]]
) -> Result:
    """Train until the end or Ctrl-C, and save the model."""
    destination, notes = run.destination, run.notes

    def attempt(device: torch.device) -> Result:
        checkpoint = destination and destination.latest_checkpoint()
        if not checkpoint:  # so choices that suited a GPU that has failed are made again
            run.notes = dict(notes)
        torch.manual_seed(run.seed)
        task = make_task(device)
        trainer = Trainer(task, device)
        if checkpoint:
            trainer.restore(checkpoint)

        def save_checkpoint() -> None:
            if destination:
                with run.reserving("saving"):  # the model is smaller
                    destination.save_checkpoint(trainer.checkpoint(run.description()))

        weights = sum(weight.numel() for weight in task.parameters())
        place = f"{task.group.size} processes" if task.group.size > 1 else device
        log.info(
            f"Training {task.title}, {weights:,} weights, in {precision_on(device)} on {place}."
        )
        with deferred_interrupt() as interrupt:
            report = trainer.fit(run, interrupt.is_set, save_checkpoint)
            model = task.finish(report, trainer.best_weights)
            if destination:
                destination.save_model(model.as_file(), finished=report.finished)
        return model

    return on_device(run.options.device, attempt)


@dataclass
class _State:
    step: int = 0
    progress: float = 0.0
    seconds: float = 0.0
    train_loss: float = 0.0  # smoothed
    history: list[Check] = field(default_factory=list)


class Trainer(nn.Module):
    def __init__(self, task: Task[Any], device: torch.device) -> None:
        super().__init__()
        self.task, self.device = task.to(device), device
        self.config, self.group = task.config, task.group
        self.losses = (self.group.data_parallel(task),)  # in a tuple, to stay out of state_dict
        hidden = nn.ModuleList(task.hidden_layers())
        matrices = [weight for weight in hidden.parameters() if weight.ndim == 2]
        others = [weight for weight in task.parameters() if weight not in set(matrices)]
        self.optimizer = Optimizer(
            matrices, others, self.config.weight_decay, task.rate_factors()
        ).to(device)
        self.state = _State()
        self.best_weights: Arrays = {}
        self._is_synchronised = False

    def fit(
        self,
        run: Run[Any],
        must_stop: Callable[[], bool] = lambda: False,
        save_checkpoint: Callable[[], None] = lambda: None,
    ) -> Report:
        state, config = self.state, self.config
        schedule, origin = Schedule(config, run, state.progress), run.started - state.seconds
        next_checkpoint = time.monotonic()
        while state.progress < 1 and not (must_stop() and state.step):
            rate = config.learning_rate(state.progress)
            with run.reserving("step"):
                self._step(*self.group.broadcast_object((state.step, rate)))
            progress = schedule.progress(state.step)
            is_due = int(progress * config.checks) > int(state.progress * config.checks)
            state.progress, state.seconds = max(state.progress, progress), time.monotonic() - origin
            check, sample = self._validate(run) if is_due else (None, "")
            fraction = config.fraction(state.progress)
            left = schedule.seconds_left(fraction)
            run.on_progress(Progress(fraction, left, state.train_loss, check, sample))
            if state.progress < 1 and (now := time.monotonic()) >= next_checkpoint:
                save_checkpoint()
                cost = time.monotonic() - now
                next_checkpoint = now + max(_CHECKPOINT_SECONDS, cost / _CHECKPOINT_SHARE)
        self.group.broadcast_object(None)
        if state.progress < 1:
            log.info("Stopping; saving the model so far.")
            save_checkpoint()
            self._validate(run)  # after the checkpoint, so that it leaves no trace in a resumed run
        return Report(state.progress >= 1, state.seconds, run.seed, state.history)

    def follow(self) -> None:
        """Take the steps that the process of rank 0 takes."""
        while order := self.group.broadcast_object():
            self._step(*order)

    def checkpoint(self, description: dict[str, Any]) -> ModelFile:
        tensors = {name: value.numpy(force=True) for name, value in self.state_dict().items()}
        arrays = nested("trainer/", tensors) | nested("best/", self.best_weights)
        arrays["random"] = torch.get_rng_state().numpy()
        return ModelFile("checkpoint", description | {"state": asdict(self.state)}, arrays)

    def restore(self, checkpoint: ModelFile) -> None:
        arrays = under("trainer/", checkpoint.weights)
        self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        self.best_weights = under("best/", checkpoint.weights)
        torch.set_rng_state(torch.from_numpy(checkpoint.weights["random"]))
        self.state = msgspec.convert(checkpoint.description["state"], _State)
        log.info(f"Resuming from {self.config.fraction(self.state.progress):.0%}.")

    def _step(self, step: int, rate: float) -> None:
        state = self.state
        if self.group.size > 1 and not (self._is_synchronised and step % _SYNC_EVERY):
            self._synchronise()
        if self.device.type == "cuda":  # so that the checkpoint's random state settles these too
            torch.cuda.manual_seed(int(torch.randint(2**62, ())))
        self.task.progress = state.progress
        with making_tensors_on(self.device), mixed_precision(self.device):
            loss = self.losses[0](step)
        self.task.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(self.task.parameters(), _MAX_GRADIENT_NORM)
        mean_loss = self.group.all_reduce(loss.detach()).item() / self.group.size
        state.train_loss += (mean_loss - state.train_loss) / min(step + 1, 30)
        self._require_convergence(state.train_loss if math.isfinite(norm) else math.nan)
        self.optimizer.step(step, rate, rate * self.config.other_share)
        state.step = step + 1

    def _synchronise(self) -> None:
        for tensor in self.state_dict().values():
            self.group.broadcast(tensor)
        torch.set_rng_state(self.group.broadcast(torch.get_rng_state()))
        self._is_synchronised = True

    def _validate(self, run: Run[Any]) -> tuple[Check, str]:
        state = self.state
        with run.reserving("validation"), making_tensors_on(self.device):
            weights = weights_of(self.task.network)
            valid_loss, sample = self.task.validate(weights)
        self._require_convergence(valid_loss)
        if all(valid_loss < check.valid_loss for check in state.history):
            self.best_weights = weights
        state.history.append(Check(state.step, state.seconds, state.train_loss, valid_loss))
        return state.history[-1], sample

    def _require_convergence(self, loss: float) -> None:
        if not loss < self.task.divergence_loss:  # true for NaN too
            cause = f"training diverged at step {self.state.step}, with a loss of {loss:.3g}"
            lower = Template("try a {learning_rate} well below {}", f"{self.config.rate:g}")
            raise OwnwordError(cause, lower, Template("try another {seed}"))


@contextmanager
def deferred_interrupt() -> Iterator[Event]:
    """Let Ctrl-C set a flag, so that it never lands in mid-update. A second one is not held."""
    interrupt = Event()
    if current_thread() is not main_thread():
        yield interrupt
        return

    def defer(*_: object) -> None:
        interrupt.set()
        signal.signal(signal.SIGINT, previous)

    previous = signal.signal(signal.SIGINT, defer)
    try:
        yield interrupt
    finally:
        signal.signal(signal.SIGINT, previous)
