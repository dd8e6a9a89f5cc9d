"""Which of a person's new words are kept: no typo, and a word used once only for a while."""

import math
from collections import Counter

from ownword.language.prediction.dictionary import is_real_word
from ownword.language.prediction.lexicon import Lexicon
from ownword.text.words import GAP, count_forms, fold, words_of

_TYPO_LASTS = 200  # words written since
_COMMON = 1e-5  # of all words
_LONGEST_LOOKALIKE = 5  # letters; short names are often a slip from some word, as "Mila" is
_MOST_OLD_USES = 3


def faded_words(text: str, known: Lexicon, one_offs_last: float = math.inf) -> set[str]:
    """One-offs that look like typos and are old or put right, and any older than the limit."""
    forms = words_of(text)[::-1]
    words = [fold(form) for form in forms]
    uses, common = Counter(words), _COMMON * known.counts.sum()
    latest = {word: age for age, word in reversed(list(enumerate(words[:_TYPO_LASTS])))}

    def is_spent_typo(age: int, form: str) -> bool:
        if (len(form) <= _LONGEST_LOOKALIKE and not form.islower()) or is_real_word(fold(form)):
            return False
        near = known.letters.near(fold(form))
        is_put_right = any(latest.get(known.words[each], age) < age for each in near)
        return is_put_right or (age >= _TYPO_LASTS and any(known.counts[near] >= common))

    return {
        word
        for age, (word, form) in enumerate(zip(words, forms, strict=True))
        if uses[word] == 1 and word not in known.forms_of
        if age >= one_offs_last or is_spent_typo(age, form)
    }


def lasting_words(older: str, newer: str, known: Lexicon) -> str:
    """The uncommon words of `older` that were used more than once, as a line with gaps between."""
    if not older:
        return ""
    forms = count_forms(older, known.casing)
    uses = Counter(words_of(fold(newer)))
    for form, count in forms.items():
        uses[fold(form)] += count

    def lasts(word: str) -> bool:
        usual = sum(map(known.frequencies.item, known.forms_of.get(word, [])))
        return uses[word] > 1 and usual < _COMMON

    lasting = [(form, count) for form, count in forms.items() if lasts(fold(form))]
    return "".join(f"{GAP} {form} " * min(count, _MOST_OLD_USES) for form, count in lasting) + "\n"
