"""Suggestions for one text as it is typed."""

import math
from collections.abc import Callable
from numbers import Integral
from threading import Lock

from ownword.errors import require
from ownword.language.prediction.context import ContextReader
from ownword.language.prediction.cursor import Cursor, Suggestion
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.network import Network
from ownword.text.words import fold

MOST_SUGGESTIONS = 100
_CONFIDENT = 0.4  # the least probability of a whole phrase that is worth showing
_LONGEST_PHRASE = 12
_UNKNOWN_WORD = 1e-6


class Session:
    """Give it the text up to the cursor at every key. It works out what it can reuse."""

    def __init__(self, network: Network, lexicon: Callable[[], Lexicon]) -> None:
        self._lexicon = lexicon  # asked at each key, because a profile's changes
        self._reader = ContextReader(network, lexicon())
        self._lock = Lock()

    def suggest(self, text: str, k: int = 5) -> list[str]:
        """The likeliest whole words, to finish the one being typed or to come next."""
        return [suggestion.word for suggestion in self.suggestions(text, k)]

    def suggestions(self, text: str, k: int = 5) -> list[Suggestion]:
        """The same words, each with its probability and the span that it replaces."""
        require(
            isinstance(k, Integral) and 1 <= k <= MOST_SUGGESTIONS,
            f"k must be a whole number from 1 to {MOST_SUGGESTIONS}",
        )
        cursor = Cursor.after(text)
        with self._lock:
            words = self._current_reader().after(cursor.before).likeliest(cursor.typed, k)
        return [cursor.suggestion(word, probability) for word, probability in words]

    def phrase(self, text: str) -> Suggestion | None:
        """Two or more words to go on with, if the model is confident of them all.

        The first fits the letters as typed: a guess at a slip is too little to build on.
        """
        cursor = Cursor.after(text)
        words: list[str] = []
        written, typed, confidence = cursor.before, cursor.typed, 1.0
        with self._lock:
            reader = self._current_reader()
            while len(words) < _LONGEST_PHRASE:
                place = reader.after(written)
                word, probability = [*place.likeliest(typed, 1, mends=False), ("", 0.0)][0]
                probability *= place.goes_on() if words else 1
                if confidence * probability < _CONFIDENT:
                    break
                words.append(word)
                written, typed, confidence = f"{written}{word} ", "", confidence * probability
        return cursor.suggestion(" ".join(words), confidence) if words[1:] else None

    def word_logprob(self, before: str, letters: str, *, is_whole: bool) -> float:
        """Of a word, or of a word's beginning, after a text. An unknown one has a small chance."""
        with self._lock:
            chance = self._current_reader().after(before).chance(fold(letters), is_whole=is_whole)
        return math.log(chance + _UNKNOWN_WORD)

    def _current_reader(self) -> ContextReader:
        if (lexicon := self._lexicon()) is not self._reader.lexicon:
            self._reader = ContextReader(self._reader.network, lexicon)
        return self._reader
