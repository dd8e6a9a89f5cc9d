"""How far along a run is, and the learning rate that goes with it."""

import time
from dataclasses import dataclass, field

_WARM_UP, _DECAY_FROM = 0.03, 0.3


def rate_factor(progress: float) -> float:
    """Warm up, hold, then fall linearly to zero at the end of the run."""
    return min(0.02 + progress / _WARM_UP, 1.0, (1 - progress) / (1 - _DECAY_FROM))


def resumed_deadline(
    deadline: float | None, minutes: float | None, earlier_minutes: float | None, progress: float
) -> float | None:
    """Under the same --minutes, only the unused share of them is left."""
    if deadline and minutes and minutes == earlier_minutes:
        return min(deadline, time.monotonic() + 60 * minutes * (1 - progress))
    return deadline


@dataclass(frozen=True)
class Margins:
    """What a deadline must leave room for."""

    closing_checks: float = 0  # the work after the last step, in validations
    closing_seconds: float = 0  # and any more of it
    fewest_steps: int = 20  # taken even when start-up has used all the time


@dataclass
class Schedule:
    """Progress, from 0 to 1, is the further of steps taken and time used.

    So the learning rate reaches zero at the deadline however fast the computer turns out to be.
    """

    steps: int
    command_started: float  # this and the deadline are on the monotonic clock
    deadline: float | None
    margins: Margins
    resumed_from: float = 0.0
    began: float = field(default_factory=time.monotonic)

    def progress(self, step: int, check_seconds: float) -> float:
        by_steps = step / self.steps
        if self.deadline is None:
            return by_steps
        margins = self.margins
        end = self.deadline - margins.closing_seconds - margins.closing_checks * check_seconds
        used = (time.monotonic() - self.began) / max(end - self.began, 1e-9)
        by_time = self.resumed_from + (1 - self.resumed_from) * used
        return min(max(by_steps, min(by_time, step / margins.fewest_steps)), 1.0)

    def seconds_left(self, progress: float) -> float:
        pace = (time.monotonic() - self.began) / max(progress - self.resumed_from, 1e-9)
        return pace * (1 - progress)
