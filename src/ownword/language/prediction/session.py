"""Suggestions for one text as it is typed."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from threading import Lock

import regex

from ownword.errors import require
from ownword.inputs.text import clean
from ownword.inputs.words import WORD, fold
from ownword.language.prediction.letters import LONGEST_WORD
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.network import Network
from ownword.language.prediction.reader import Reader

MOST_SUGGESTIONS = 100
_CONFIDENT = 0.4  # the least probability of a whole phrase that is worth showing
_LONGEST_PHRASE = 12
_UNFINISHED = regex.compile(rf"{WORD.pattern}['\u2019]?", regex.REVERSE)


@dataclass(frozen=True)
class Suggestion:
    """Accepting it puts `text` in place of the characters from `start` up to `end`."""

    text: str
    probability: float
    start: int
    end: int


class Session:
    """Give it the text up to the cursor at every key. It works out what it can reuse."""

    def __init__(self, network: Network, lexicon: Callable[[], Lexicon]) -> None:
        self._lexicon = lexicon  # asked at each key, because a profile's changes
        self._reader = Reader(network, lexicon())
        self._lock = Lock()

    def suggest(self, text: str, k: int = 5) -> list[str]:
        """The likeliest whole words, to finish the one being typed or to come next."""
        return [suggestion.text for suggestion in self.suggestions(text, k)]

    def suggestions(self, text: str, k: int = 5) -> list[Suggestion]:
        """The same words, each with its probability and the span that it replaces."""
        require(
            isinstance(k, Integral) and 1 <= k <= MOST_SUGGESTIONS,
            f"k must be a whole number from 1 to {MOST_SUGGESTIONS}",
        )
        start, typed = _unfinished_word(text)
        with self._lock:
            words = self._current_reader().at(text, start).likeliest(typed, k)
        return [Suggestion(word, probability, start, len(text)) for word, probability in words]

    def phrase(self, text: str) -> Suggestion | None:
        """Two or more words to go on with, if the model is confident of them all."""
        start, typed = _unfinished_word(text)
        words: list[str] = []
        written, confidence = text[:start], 1.0
        with self._lock:
            reader = self._current_reader()
            while len(words) < _LONGEST_PHRASE:
                place = reader.at(written, len(written))
                word, probability = [*place.likeliest("" if words else typed, 1), ("", 0.0)][0]
                probability *= place.goes_on if words else 1
                if confidence * probability < _CONFIDENT:
                    break
                words.append(word)
                written, confidence = f"{written}{word} ", confidence * probability
        return Suggestion(" ".join(words), confidence, start, len(text)) if words[1:] else None

    def _current_reader(self) -> Reader:
        if (lexicon := self._lexicon()) is not self._reader.lexicon:
            self._reader = Reader(self._reader.network, lexicon)
        return self._reader


def _unfinished_word(text: str) -> tuple[int, str]:
    """Where the word at the end of the text begins, and its letters so far, folded."""
    require(isinstance(text, str), f"got {type(text).__name__} where text belongs; give a string")
    # Decomposed accents can take three characters a letter.
    word = _UNFINISHED.match(text, pos=max(len(text) - 4 * LONGEST_WORD, 0))
    return (word.start(), fold(clean(word[0]))) if word else (len(text), "")
