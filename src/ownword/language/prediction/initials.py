"""Reading an abbreviation: "iwtgtb", or with some words spelt further, "i w t g t bath"."""

from dataclasses import dataclass

import regex

from ownword.errors import require
from ownword.language.prediction.lexicon import Lexicon
from ownword.text.encoding import clean
from ownword.text.words import fold, words_of

MOST_WORDS = 20
_INITIAL = regex.compile(r"\d(?:[.,:/]?\d)*|\p{L}\p{M}*")


@dataclass(frozen=True)
class Slot:
    """What is known of one word."""

    letters: str
    is_whole: bool = False

    def fits(self, word: str) -> bool:
        """Of a folded word."""
        letters = fold(self.letters)
        if self.is_whole:
            return word == letters
        return word.startswith(letters) or word.replace("'", "").startswith(letters)


def slots_of(initials: str, lexicon: Lexicon) -> list[Slot]:
    """Between spaces, letters begin one word. If they begin none, they are a name or initials."""
    require(isinstance(initials, str), f"got {type(initials).__name__} where text belongs")
    parts = words_of(clean(initials[: 100 * MOST_WORDS]))
    require(parts, "there are no initials to expand", "type the first letter of each word")

    def slot(letters: str) -> Slot:
        is_open = not letters[0].isdigit() and len(lexicon.letters.beginning(fold(letters)))
        return Slot(letters, is_whole=not is_open)  # a number is never made longer

    slots = []
    for index, part in enumerate(parts):
        is_name = index > 0 and part.istitle()  # the first may have a sentence's capital
        if parts[1:] and (is_name or part[0].isdigit() or not slot(part).is_whole):
            slots.append(slot(part))
        else:
            slots += map(slot, _INITIAL.findall(part))
    require(
        len(slots) <= MOST_WORDS, f"that is over {MOST_WORDS} words", "expand a sentence at a time"
    )
    return slots
