"""The tokens of every known word, as a trie."""

import numpy as np
from numpy.typing import NDArray

from ownword.runtime.stepper import Floats
from ownword.text.tokenizers import END, Ids

Path = tuple[int, ...]

# Of all words, for each first token. So with "much" forgotten, "muchness" is not taken for granted.
_UNLISTED = 1e-6


class Spellings:
    def __init__(self, tokens: Ids, counts: Floats) -> None:
        """`tokens` holds each word's tokens and then END; `counts`, how common each word is."""
        self._tokens = tokens
        self._ends = np.flatnonzero(tokens == END) + 1
        self._starts = np.concatenate([[0], self._ends])[:-1]
        # Beside each token: the word's share of all words that are spelt alike up to there.
        self._shares = np.empty(len(tokens), np.float32)
        position, branch = self._starts, np.zeros(len(counts), np.int64)
        unlisted = _UNLISTED * counts.sum()
        while len(position):
            _, branch = np.unique(branch << 32 | tokens[position], return_inverse=True)
            self._shares[position] = counts / (np.bincount(branch, counts)[branch] + unlisted)
            unlisted = 0
            going = tokens[position] != END
            position, branch, counts = position[going] + 1, branch[going], counts[going]
        self.first_tokens = tokens[self._starts].astype(np.int64)
        self.first_shares = self._shares[self._starts]

    def only(self, chosen: NDArray[np.bool_]) -> Ids:
        """The tokens of the chosen words."""
        return self._tokens[np.repeat(chosen, self._ends - self._starts)]

    def at(self, word: int, depth: int) -> tuple[int, float]:
        """One of a word's tokens, and the word's share once that is read."""
        position = self._starts.item(word) + depth
        return self._tokens.item(position), self._shares.item(position)
