"""Finding the words that some typed letters might begin, with one slip allowed."""

from functools import lru_cache

import numpy as np

from ownword.runtime.stepper import Floats, Indices

LONGEST_WORD = 32
_REMEMBERED = 128  # beginnings; the short ones recur, and match the most words
_FEWEST_TO_MEND = 2  # letters; one wrong letter alone says nothing about the word

# How likely one particular slip is, against typing the letters rightly.
_WRONG_LETTER = 1e-3
_OTHER_SLIP = 3e-4  # a letter left out, put in, or swapped with the next


class Letters:
    def __init__(self, words: list[str]) -> None:
        # (position, word), with zeros after a word's end. Each row is compared in one pass.
        codes = np.array(words, f"U{LONGEST_WORD + 2}").view(np.uint32)
        self._rows = codes.reshape(len(words), LONGEST_WORD + 2).astype(np.uint16).T.copy()
        self.matching = lru_cache(_REMEMBERED)(self._matching)

    def _matching(self, typed: str) -> tuple[Indices, Floats]:
        """The words that `typed` might begin, and how likely each is to be typed so."""
        if len(typed) > LONGEST_WORD:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        rows, codes = self._rows, [ord(letter) & 0xFFFF for letter in typed]
        # For each kind of slip, the words that fit so far with at most one of that kind.
        exact = exact_before = np.ones(rows.shape[1], bool)
        wrong = left_out = put_in = swapped = ~exact
        for at, code in enumerate(codes):
            here, behind = rows[at] == code, rows[at - 1] == code
            wrong = wrong & here | exact
            left_out = (left_out | exact) & (rows[at + 1] == code)
            put_in = put_in & behind | exact
            swapped = swapped & here | exact_before & behind & (rows[at] == codes[at - 1])
            exact_before, exact = exact, exact & here
        may_mend = len(typed) >= _FEWEST_TO_MEND
        (words,) = np.nonzero(wrong | left_out | put_in | swapped if may_mend else exact)
        fit = np.full(len(words), _OTHER_SLIP, np.float32)
        fit[wrong[words]] = _WRONG_LETTER
        fit[exact[words]] = 1
        return words, fit

    def near(self, word: str) -> Indices:
        """The whole words that are at most one slip from this one."""
        return self._matching(word + "\0")[0]
