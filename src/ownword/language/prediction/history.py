"""A count model: what followed the same words in a person's own writing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ownword.inputs.tokenizers import Ids
from ownword.runtime.stepper import Floats

LINE_START, UNKNOWN = -1, -2

# For a context of 0, 1, 2... words: the most weight that its counts get, and how many sightings
# for each different follower earn half of that.
LEVELS = [(0.15, 4.0), (0.5, 4.0), (0.6, 4.0), (0.7, 4.0), (0.8, 3.0)]
FEW_WORDS = 300  # sightings that a context of no words needs besides
RECENT = 5000  # words; older ones count for less and less


@dataclass(frozen=True, eq=False)
class History:
    """There are no tables of counts. Searching the text takes under a millisecond a million."""

    words: Ids  # in the order written, with LINE_START before each line
    strength: float  # scales its weight against the network's

    def mix_into(self, blend: Floats, context: list[int]) -> float:
        """Add what followed ever longer ends of `context`. Returns the weight left to the rest."""
        frequencies = self._frequencies
        weight = self._trust(0, self._recency.sum(), self._different + FEW_WORDS / LEVELS[0][1])
        kept = 1 - weight
        blend *= np.float32(kept)
        blend[: len(frequencies)] += np.float32(weight) * frequencies
        following = np.flatnonzero(self.words[:-1] == context[-1]) + 1
        for length, word in enumerate(reversed(context[1 - len(LEVELS) :]), start=1):
            following = following[self.words[following - length] == word]
            following = following[self.words[following] >= 0]
            if word == UNKNOWN or not len(following):
                break
            followers, which = np.unique(self.words[following], return_inverse=True)
            counts = np.bincount(which, self._recency[following])
            weight = self._trust(length, counts.sum(), len(followers))
            kept *= 1 - weight
            blend *= np.float32(1 - weight)
            blend[followers] += weight * counts / counts.sum()
        return kept

    def _trust(self, length: int, sightings: float, different: float) -> float:
        most, doubt = LEVELS[length]
        return float(self.strength * most * sightings / (sightings + doubt * different))

    @cached_property
    def _recency(self) -> Floats:
        age = np.arange(len(self.words), dtype=np.float32)[::-1]
        return np.where(self.words >= 0, 0.5 + 1 / (1 + age / RECENT), 0).astype(np.float32)

    @cached_property
    def _frequencies(self) -> Floats:
        counts = np.bincount(self.words.clip(0), self._recency)
        return (counts / max(counts.sum(), 1e-9)).astype(np.float32)

    @cached_property
    def _different(self) -> int:
        return int(np.count_nonzero(self._frequencies))
