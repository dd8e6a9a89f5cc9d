"""What a voice remembers about its enrolment."""

from dataclasses import dataclass
from typing import Any, Self

from ownword.training.settings import Check, with_history

_FEWEST_RELIABLE_WORDS = 100


@dataclass(frozen=True)
class EnrolmentReport:
    finished: bool  # False after Ctrl-C
    seconds: float
    seed: int
    clips: int  # learnt from
    speech_seconds: float
    held_out_clips: int
    held_out_words: int
    wer_before: float  # percent, on the held-out clips
    wer_after: float
    strength: float  # the share of the change that was kept, so as to be no worse than before
    history: list[Check]

    @property
    def is_reliable(self) -> bool:
        return self.held_out_words >= _FEWEST_RELIABLE_WORDS

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(**with_history(saved))
