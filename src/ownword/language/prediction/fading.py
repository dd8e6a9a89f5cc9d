"""Letting go of new words that were used only once."""

import math
from collections import Counter

from ownword.inputs.words import fold, words_of
from ownword.language.prediction.lexicon import Lexicon

_TYPO_LASTS = 200  # words written since
_COMMON = 1e-5  # of all words
_LONGEST_LOOKALIKE = 5  # letters; short names are often a slip from some word, as "Mila" is


def faded_words(text: str, known: Lexicon, one_offs_last: float = math.inf) -> set[str]:
    """Old one-offs that look like typos, and any that `one_offs_last` more words have followed."""
    forms = words_of(text)
    words = [fold(form) for form in forms]
    uses, common = Counter(words), _COMMON * known.counts.sum()

    def is_typo(form: str) -> bool:
        could_be_name = len(form) <= _LONGEST_LOOKALIKE and not form.islower()
        return not could_be_name and any(known.counts[known.letters.near(fold(form))] >= common)

    return {
        word
        for age, (word, form) in enumerate(zip(words[::-1], forms[::-1], strict=True))
        if age >= _TYPO_LASTS and uses[word] == 1 and word not in known.forms_of
        if age >= one_offs_last or is_typo(form)
    }
