"""Prefix search among the known words, within an edit distance of one."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ownword.runtime.stepper import Floats, Indices

LONGEST_WORD = 32
_REMEMBERED = 128  # beginnings; the short ones recur, and match the most words
_FEWEST_TO_MEND = 2  # letters; one wrong letter alone says nothing about the word

# How likely one particular slip is, against typing the letters rightly.
_WRONG_LETTER = 1e-3
_OTHER_SLIP = 3e-4  # a letter left out, put in, or swapped with the next


class Letters:
    """Leaving out an apostrophe is no slip. A digit is never mended, as 50 is not nearly 5."""

    def __init__(self, words: list[str]) -> None:
        self._elided = np.array([at for at, word in enumerate(words) if "'" in word], np.int64)
        spellings = [*words, *(words[at].replace("'", "") for at in self._elided)]
        # (position, spelling), with zeros after the end. Each row is compared in one pass.
        codes = np.array(spellings, f"U{LONGEST_WORD + 2}").view(np.uint32)
        self._rows = codes.reshape(len(spellings), LONGEST_WORD + 2).astype(np.uint16).T.copy()
        is_digit = self._rows[:, : len(words)] - ord("0") < 10  # unsigned, so less wraps round
        self._is_mendable = np.asarray(~is_digit.any(axis=0))
        self._spellings = frozenset(spellings)
        self.matching = lru_cache(_REMEMBERED)(self._matching)
        self.beginning = lru_cache(_REMEMBERED)(self._beginning)
        self._spellings_beginning = lru_cache(8 * _REMEMBERED)(self._narrowed)

    def _matching(self, typed: str) -> tuple[Indices, Floats]:
        """The words that `typed` might begin, and how likely each is to be typed so."""
        if len(typed) > LONGEST_WORD:
            return np.empty(0, np.int64), np.empty(0, np.float32)
        rows, codes = self._rows, [ord(letter) & 0xFFFF for letter in typed]
        # For each kind of slip, the spellings that fit so far with at most one of that kind.
        exact = exact_before = np.ones(rows.shape[1], bool)
        wrong = left_out = put_in = swapped = ~exact
        for at, code in enumerate(codes):
            here, behind = rows[at] == code, rows[at - 1] == code
            wrong = wrong & here | exact
            left_out = (left_out | exact) & (rows[at + 1] == code)
            put_in = put_in & behind | exact
            swapped = swapped & here | exact_before & behind & (rows[at] == codes[at - 1])
            exact_before, exact = exact, exact & here
        exact, wrong, other = map(self._by_word, (exact, wrong, left_out | put_in | swapped))
        may_mend = len(typed) >= _FEWEST_TO_MEND and not any(map(str.isdigit, typed))
        (words,) = np.nonzero((wrong | other) & self._is_mendable | exact if may_mend else exact)
        fit = np.full(len(words), _OTHER_SLIP, np.float32)
        fit[wrong[words]] = _WRONG_LETTER
        fit[exact[words]] = 1
        return words, fit

    def _beginning(self, typed: str) -> Indices:
        """Those that it begins with no slip."""
        found = self._spellings_beginning(typed[: LONGEST_WORD + 1])
        split = int(found.searchsorted(count := len(self._is_mendable)))
        whole, elided = found[:split], self._elided[found[split:] - count]
        # One that fits without its apostrophe fits with it too, unless that is among these letters.
        elided = elided[(self._rows[: len(typed), elided] == ord("'")).any(axis=0)]
        return np.sort(np.r_[whole, elided]) if len(elided) else whole

    def _narrowed(self, typed: str) -> Indices:
        if not typed:
            return np.arange(self._rows.shape[1])
        found = self._spellings_beginning(typed[:-1])
        return np.asarray(found[self._rows[len(typed) - 1].take(found) == ord(typed[-1]) & 0xFFFF])

    def following(self, typed: str, words: Indices) -> NDArray[np.uint16]:
        """The code of each word's next character, or 0 at its end. They all begin with `typed`."""
        place = np.zeros(len(words), np.int64)
        for letter in typed:  # an apostrophe that was left out is passed over
            place += 1 + ((self._rows[place, words] == ord("'")) & (letter != "'"))
        return np.asarray(self._rows[place, words])

    def is_whole(self, typed: str) -> bool:
        return typed in self._spellings

    def near(self, word: str) -> Indices:
        """The whole words that are at most one slip from this one."""
        return self._matching(word + "\0")[0]

    def _by_word(self, spellings: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether either of each word's spellings is among these."""
        words = spellings[: len(self._is_mendable)].copy()
        words[self._elided[spellings[len(words) :]]] = True
        return words
