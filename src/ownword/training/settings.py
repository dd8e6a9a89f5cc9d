"""What the training loop is given and what it reports. Reading these needs no PyTorch."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

from ownword.errors import require

SEEDS = (0, 2**63 - 1)


def checked_whole(name: str, value: int, low: int, high: int) -> int:
    """As a plain `int`, because NumPy's integers are not JSON."""
    valid = isinstance(value, Integral) and low <= value <= high
    require(valid, f"{name} must be a whole number from {low} to {high:,}")
    return int(value)


def check_positive(name: str, value: float) -> None:
    require(0 < value < math.inf, f"{name} must be a number above 0")


@dataclass(frozen=True)
class Recipe:
    steps: int  # the most to take; a deadline may end the run sooner
    checks: int  # how many times to validate
    rate: float  # the peak learning rate of the matrices
    other_share: float  # of that rate, for embeddings, biases and norms
    weight_decay: float
    clip: float = 1.0  # the longest gradient allowed


@dataclass(frozen=True)
class Check:
    """One point on the learning curves."""

    step: int
    seconds: float
    train_loss: float
    valid_loss: float


def with_history(saved: dict[str, Any]) -> dict[str, Any]:
    """A report's fields, with its checks made whole again from JSON."""
    return saved | {"history": [Check(**check) for check in saved["history"]]}


@dataclass(frozen=True)
class ExampleReport:
    """What a classifier or a responder remembers about its training."""

    finished: bool  # False after Ctrl-C
    seconds: float
    epochs: float
    seed: int
    examples: int  # learnt from
    held_out: int  # if none could be spared, `score` is on examples that were learnt
    score: float  # a classifier's accuracy, or a responder's BLEU
    history: list[Check]

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(**with_history(saved))


@dataclass(frozen=True)
class Progress:
    fraction: float
    seconds_left: float
    train_loss: float
    check: Check | None = None  # set just after validating
    sample: str = ""  # what the model wrote at that check
