"""Letting go of new words that were used only once."""

from collections import Counter

from ownword.inputs.words import WORD, fold, starts_sentence, words_of
from ownword.language.prediction.lexicon import Lexicon

# The words written since, after which a one-off is no longer suggested.
_TYPO_LASTS, _ONE_OFF_LASTS = 150, 5000


def faded_words(text: str, known: Lexicon) -> set[str]:
    """They stay in the profile, so a second use brings one back for good."""
    uses = Counter(words_of(fold(text)))
    one_offs = {word for word, count in uses.items() if count == 1 and word not in known.forms_of}
    age = uses.total()
    faded = set()
    for found in WORD.finditer(text):
        age -= 1
        if age >= _TYPO_LASTS and (word := fold(found[0])) in one_offs:
            is_name = not found[0].islower() and not starts_sentence(text, found.start())
            if age >= _ONE_OFF_LASTS or (not is_name and known.letters.has_near(word)):
                faded.add(word)
    return faded
