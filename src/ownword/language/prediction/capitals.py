"""What the capitals that were typed say about the word that is meant."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from ownword.text.words import Casing, fold, starts_sentence, words_of

_LOOKED_BACK = 80  # characters


@dataclass(frozen=True)
class Capitals:
    everywhere: bool = False  # the word is to be written in capitals
    leading: int = 0  # how many were typed on purpose, and not by Caps Lock or to open a sentence

    @classmethod
    def of(cls, before: str, typed: str, casing: Casing) -> Self:
        line = before[-_LOOKED_BACK:].rpartition("\n")[2]
        if (line + typed).islower():
            return cls()
        # "I" and "PEG" have their capitals either way.
        telling = [
            word
            for word in words_of(line)
            if word.islower() or (len(word) > 1 and not casing.usual.get(fold(word), "").isupper())
        ]
        is_locked = bool(telling) and all(word.isupper() for word in telling[-2:])
        count = leading_capitals(typed)
        everywhere = typed == typed.upper() and (is_locked or count > 1)
        opens = count == 1 and starts_sentence(before, len(before))
        is_on_purpose = not (is_locked or opens) and bool(telling or count == 1)
        return cls(everywhere, count * is_on_purpose)

    def applied(self, form: str) -> str:
        return form.upper() if self.everywhere else form


def leading_capitals(word: str) -> int:
    return len(list(takewhile(str.isupper, word)))
