"""What one model expects at a place in a text."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ownword.runtime.stepper import Floats, Indices


@dataclass(frozen=True)
class Forecast:
    words: Floats  # the probability of each of the lexicon's forms
    stops: float  # that the sentence ends here, but not as a question
    asks: float  # that it ends as one


@dataclass(frozen=True)
class Endings:
    """The tokens of a vocabulary that end a sentence."""

    stops: Indices
    asks: Indices

    @classmethod
    def among(cls, spellings: list[str]) -> Self:
        starts = np.array([spelling[:1] for spelling in spellings])
        return cls(np.flatnonzero(np.isin(starts, list(".!\n"))), np.flatnonzero(starts == "?"))

    def forecast(self, words: Floats, next_token: Floats) -> Forecast:
        stops, asks = (float(next_token.take(each).sum()) for each in (self.stops, self.asks))
        return Forecast(words, stops, asks)
