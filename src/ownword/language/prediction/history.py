"""An n-gram cache: what followed the same words in a person's own writing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ownword.runtime.stepper import Floats, Indices
from ownword.text.tokenizers import Ids

LINE_START, UNKNOWN = -1, -2

# For a context of 0, 1, 2... words: how many sightings of each different follower it takes for
# its counts to get half the weight (after Witten and Bell, 1991).
_HALF_WEIGHT_COUNTS = (190, 19, 14, 9, 4, 2, 2)
_RECENT = 5000  # words; older ones count for less and less
_MOST_LIKENESS = 4
_STRAY = 0.2  # of the words in a line of this writing come from anywhere


@dataclass(frozen=True, eq=False)
class History:
    """There are no tables of counts. Searching a million words takes a few milliseconds."""

    words: Ids  # in the order written, with LINE_START before each line
    strength: float  # what a sighting is worth; less if the network has learnt the text too

    def mix_into(self, blend: Floats, context: list[int], general: Floats) -> float:
        """Add what followed ever longer ends of `context`. Returns the weight left to the rest.

        `general` is each word's frequency in text of any kind.
        """
        worth = self.strength * self._likeness(context, general)
        weight = _trust(0, worth * self._sightings, self._different)
        kept = 1 - weight
        blend *= np.float32(kept)
        blend[: len(self._frequencies)] += np.float32(weight) * self._frequencies
        for length, places in self._after(context):
            if not len(following := places[self.words[places] >= 0]):
                break
            followers, which = np.unique(self.words[following], return_inverse=True)
            counts = np.bincount(which, self._recency[following])
            weight = _trust(length, worth * float(counts.sum()), len(followers))
            kept *= 1 - weight
            blend *= np.float32(1 - weight)
            blend[followers] += weight * counts / counts.sum()
        return kept

    def goes_on(self, context: list[int], otherwise: float) -> float:
        """The chance that the line does not end here. `otherwise` is the network's."""
        for length, places in self._after(context):
            followers = self.words[places]
            weight = _trust(length, self.strength * len(followers), len(np.unique(followers)))
            otherwise += weight * (float(np.mean(followers != LINE_START)) - otherwise)
        return otherwise

    def _after(self, context: list[int]) -> Iterator[tuple[int, Indices]]:
        """Each length of the context's end that was written before, and the places that follow."""
        places = np.flatnonzero(self.words[:-1] == context[-1]) + 1
        for length, word in enumerate(reversed(context[1 - len(_HALF_WEIGHT_COUNTS) :]), start=1):
            places = places[self.words[places - length] == word]
            if word == UNKNOWN or not len(places):
                return
            yield length, places

    def _likeness(self, context: list[int], general: Floats) -> float:
        """Above 1 if the line so far sounds like this writing, and towards 0 if it does not.

        So a diary's phrases stay out of the way while its writer asks for a glass of water.
        """
        frequencies, odds = self._frequencies, 1 / (_MOST_LIKENESS - 1)
        for word in context:
            if word >= 0:
                own = frequencies.item(word) if word < len(frequencies) else 0
                odds *= _STRAY + (1 - _STRAY) * own / general.item(word)
        return _MOST_LIKENESS * (1 - 1 / (1 + odds))  # the odds may have overflowed

    @cached_property
    def _recency(self) -> Floats:
        age = np.arange(len(self.words), dtype=np.float32)[::-1]
        return np.where(self.words >= 0, 0.5 + 1 / (1 + age / _RECENT), 0).astype(np.float32)

    @cached_property
    def _sightings(self) -> float:
        return float(self._recency.sum())

    @cached_property
    def _frequencies(self) -> Floats:
        counts = np.bincount(self.words.clip(0), self._recency)
        return (counts / max(counts.sum(), 1e-9)).astype(np.float32)

    @cached_property
    def _different(self) -> int:
        return int(np.count_nonzero(self._frequencies))


def _trust(length: int, sightings: float, different: int) -> float:
    return sightings / (sightings + _HALF_WEIGHT_COUNTS[length] * max(different, 1))
