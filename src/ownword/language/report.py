"""What a model remembers about its training."""

from dataclasses import dataclass
from typing import Any, Self

from ownword.language.evaluation import Evaluation
from ownword.training.settings import Check, with_history

_FEWEST_RELIABLE = 5000  # held-out characters
_FEWEST_RELIABLE_WORDS = 500


@dataclass(frozen=True)
class TrainingReport:
    finished: bool  # False after Ctrl-C
    seconds: float
    epochs: float
    train_tokens: int
    precision: str
    seed: int
    held_out: bool  # False if the text was too short to spare any for `validation`
    validation: Evaluation
    copied: float  # the share of sampled text that stands verbatim in the training text
    history: list[Check]

    @property
    def is_reliable(self) -> bool:
        return self.held_out and self.validation.characters >= _FEWEST_RELIABLE

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(**with_history(saved | {"validation": Evaluation(**saved["validation"])}))


@dataclass(frozen=True)
class Figures:
    """How a model does on a person's held-out lines."""

    keystroke_savings: float  # percent
    bits_per_char: float


@dataclass(frozen=True)
class PersonalReport:
    words: int  # of the person's writing
    new_words: int  # different ones that the base did not know
    held_out_words: int
    before: Figures
    after: Figures

    @property
    def is_reliable(self) -> bool:
        return self.held_out_words >= _FEWEST_RELIABLE_WORDS

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        parts = dict(saved)
        parts["before"], parts["after"] = Figures(**saved["before"]), Figures(**saved["after"])
        return cls(**parts)
