"""What a model remembers about its training."""

from dataclasses import dataclass

from ownword.language.evaluation import Evaluation
from ownword.training.report import Report

_FEWEST_RELIABLE = 5000  # held-out characters
_FEWEST_RELIABLE_WORDS = 500


@dataclass(frozen=True)
class TrainingReport(Report):
    epochs: float
    train_tokens: int
    precision: str
    held_out: bool  # False if the text was too short to spare any for `validation`
    validation: Evaluation
    copied: float  # the share of sampled text that stands verbatim in the training text

    @property
    def is_reliable(self) -> bool:
        return self.held_out and self.validation.characters >= _FEWEST_RELIABLE


@dataclass(frozen=True)
class Figures:
    """How a model does on a person's held-out lines."""

    keystroke_savings: float  # percent
    bits_per_char: float

    def is_no_worse_than(self, other: "Figures") -> bool:
        saves_as_much = self.keystroke_savings >= other.keystroke_savings
        return saves_as_much and self.bits_per_char <= other.bits_per_char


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
