"""Reading an abbreviation: "iwtgtb", or with some words spelt further, "i w t g t bath"."""

from dataclasses import dataclass

import regex

from ownword.errors import require
from ownword.language.prediction.lexicon import Lexicon
from ownword.text.encoding import clean
from ownword.text.words import WORD, fold

MOST_WORDS = 20
# A word, or a number with its marks: .5 is not 5, and nor are -5, 5% and 5-10.
_NUMBER = r"""(?<![^\s("'“‘])[^\s\p{L}\p{N}("'“‘]*\p{N}\S{0,40}?(?=[.,!?;:)"'”’]*(?!\S))"""
TERM = regex.compile(f"{_NUMBER}|{WORD.pattern}")
_INITIAL = regex.compile(r"[-+.\p{Sc}]?\p{N}(?:[-.,:/]?\p{N})*%?|\p{L}\p{M}*")


@dataclass(frozen=True)
class Slot:
    """What is known of one word."""

    letters: str
    is_whole: bool = False

    def fits(self, word: str) -> bool:
        """Of a folded word."""
        letters = fold(self.letters)
        if self.is_whole:
            return letters in (word, word.replace("'", ""))
        return word.startswith(letters) or word.replace("'", "").startswith(letters)


def terms_of(text: str) -> list[str]:
    """Folded."""
    return TERM.findall(fold(text))


def slots_of(initials: str, lexicon: Lexicon) -> list[Slot]:
    """Between spaces, letters begin one word. If they begin none, they are a name or initials."""
    require(isinstance(initials, str), f"got {type(initials).__name__} where text belongs")
    chunks = clean(initials[: 100 * MOST_WORDS]).split()

    def slot(letters: str) -> Slot:
        is_open = letters[0].isalpha() and len(lexicon.letters.beginning(fold(letters)))
        return Slot(letters, is_whole=not is_open)  # a number is never made longer

    slots = []
    for index, chunk in enumerate(chunks):
        terms = [slot(term) for term in TERM.findall(chunk)]
        is_name = index > 0 and chunk.istitle()  # the first may have a sentence's capital
        is_number = len(terms) == 1 and not terms[0].letters[0].isalpha()
        if chunks[1:] and (is_name or is_number or not any(each.is_whole for each in terms)):
            slots += terms
        else:
            slots += map(slot, _INITIAL.findall(chunk))
    require(slots, "there are no initials to expand", "type the first letter of each word")
    require(
        len(slots) <= MOST_WORDS, f"that is over {MOST_WORDS} words", "expand a sentence at a time"
    )
    return slots
