"""How far along a run is, and the learning rate that goes with it."""

import time
from dataclasses import dataclass
from typing import Any

from ownword.training.run import Run

_WARM_UP, _DECAY_FROM = 0.03, 0.3


@dataclass(frozen=True)
class TrainerConfig:
    steps: int  # the most to take; a deadline may end the run sooner
    checks: int  # how many times to validate
    rate: float  # the peak learning rate of the matrices
    other_share: float = 1.0  # of that rate, for embeddings, biases and norms
    weight_decay: float = 0.0
    fewest_steps: int = 20  # taken even when start-up has used all the time
    span: tuple[float, float] = (0.0, 1.0)  # the part of the run that it takes, if it is a stage

    def learning_rate(self, progress: float) -> float:
        """Warm up, hold, then decay linearly to zero."""
        factor = min(0.02 + progress / _WARM_UP, 1.0, (1 - progress) / (1 - _DECAY_FROM))
        return self.rate * factor

    def fraction(self, progress: float) -> float:
        """Of the whole run."""
        return self.span[0] + progress * (self.span[1] - self.span[0])


class Schedule:
    """Progress, from 0 to 1, is the further of steps taken and time used.

    So the learning rate reaches zero at the deadline however fast the computer turns out to be.
    """

    def __init__(self, config: TrainerConfig, run: Run[Any], resumed_from: float) -> None:
        self._config, self._run, self._resumed_from = config, run, resumed_from
        self._began, self._deadline = time.monotonic(), run.deadline
        self._done = config.fraction(resumed_from)
        minutes = run.options.minutes
        if (
            self._deadline
            and resumed_from
            and minutes == run.notes.get("options", {}).get("minutes")
        ):
            self._deadline = min(self._deadline, self._began + 60 * minutes * (1 - self._done))

    def progress(self, step: int) -> float:
        config = self._config
        if self._deadline is None:
            return step / config.steps
        seconds = self._deadline - self._run.closing_seconds - self._began
        seconds *= (config.span[1] - self._done) / (1 - self._done)  # less any later stage's
        used = (time.monotonic() - self._began) / max(seconds, 1e-9)
        by_time = self._resumed_from + (1 - self._resumed_from) * used
        return min(max(step / config.steps, min(by_time, step / config.fewest_steps)), 1.0)

    def seconds_left(self, fraction: float) -> float:
        return (1 - fraction) * (time.monotonic() - self._began) / max(fraction - self._done, 1e-9)
