"""What the training loop is given and what it reports. Reading these needs no PyTorch."""

from dataclasses import dataclass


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


@dataclass(frozen=True)
class Progress:
    fraction: float
    seconds_left: float
    train_loss: float
    check: Check | None = None  # set just after validating
    sample: str = ""  # what the model wrote at that check
