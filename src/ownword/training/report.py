"""What a run reports as it goes, and what a model remembers of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """One validation: a point on the learning curves."""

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


@dataclass(frozen=True)
class Report:
    """What the trainer knows of any run. Each kind of model adds its own figures."""

    finished: bool  # False after Ctrl-C
    seconds: float
    seed: int
    history: list[Check]

    @property
    def steps(self) -> int:
        return self.history[-1].step


@dataclass(frozen=True)
class ExampleReport(Report):
    """Of a classifier or a responder."""

    epochs: float
    examples: int  # learnt from
    held_out: int  # if none could be spared, `score` is on examples that were learnt
    score: float  # a classifier's accuracy, or a responder's BLEU
