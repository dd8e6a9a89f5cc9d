"""The word at the end of a text, and what replacing it takes."""

from dataclasses import dataclass
from typing import Self

import regex

from ownword.errors import require
from ownword.language.prediction.letters import LONGEST_WORD
from ownword.text.encoding import clean
from ownword.text.words import WORD

_UNFINISHED = regex.compile(rf"{WORD.pattern}['\u2019]?", regex.REVERSE)
_WANTS_SPACE = regex.compile(
    r"[.,;:!?…%\p{Pf}\p{Pe}\p{ExtPict}\p{EMod}\p{RI}\ufe0f]|\S\"", regex.REVERSE
)


@dataclass(frozen=True)
class Suggestion:
    """Accepting it puts `replacement` in place of the characters from `start` up to `end`."""

    word: str  # several, if it is a phrase
    probability: float
    start: int
    end: int
    replacement: str  # the word, after a space if punctuation still lacks one


@dataclass(frozen=True)
class Cursor:
    before: str  # the text up to the word, with `space` added
    space: str
    typed: str  # the word's letters so far
    start: int
    end: int

    @classmethod
    def after(cls, text: str) -> Self:
        require(isinstance(text, str), f"got {type(text).__name__} where text belongs")
        # Decomposed accents can take three characters a letter.
        if word := _UNFINISHED.match(text, pos=max(len(text) - 4 * LONGEST_WORD, 0)):
            return cls(text[: word.start()], "", clean(word[0]), *word.span())
        space = " " if _WANTS_SPACE.match(text) else ""
        return cls(text + space, space, "", len(text), len(text))

    def takes(self, word: str) -> bool:
        """A number after "2." would split the one that is being typed."""
        return not (self.space and self.before[-3:-2].isdigit() and word[0].isdigit())

    def suggestion(self, word: str, probability: float) -> Suggestion:
        return Suggestion(word, probability, self.start, self.end, self.space + word)
