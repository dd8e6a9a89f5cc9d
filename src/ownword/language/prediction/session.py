"""Suggestions for one text as it is typed."""

import math
from collections.abc import Callable, Collection, Iterable
from numbers import Integral
from threading import Lock
from typing import TYPE_CHECKING

import regex

from ownword.errors import require
from ownword.language.prediction import search
from ownword.language.prediction.context import ContextReader
from ownword.language.prediction.conversation import turns_of
from ownword.language.prediction.cursor import Cursor, Suggestion
from ownword.language.prediction.initials import MOST_WORDS, TERM, Slot, slots_of, terms_of
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.network import Network
from ownword.language.prediction.phrasebook import Phrasebook
from ownword.text.words import fold

if TYPE_CHECKING:
    from ownword.language.large.model import LargeModel

MOST_SUGGESTIONS = 100
_CONFIDENT = 0.4  # the least probability of a whole phrase that is worth showing
_LONGEST_PHRASE = 12
_UNKNOWN_WORD = 1e-6


class Session:
    """Give it the text up to the cursor at every key. It works out what it can reuse.

    `after` is the conversation so far: a turn on each line, the partner's last.
    """

    def __init__(
        self,
        network: Network,
        lexicon: Callable[[], Lexicon],
        phrasebook: Callable[[], Phrasebook] = Phrasebook,
        large: LargeModel | None = None,
    ) -> None:
        # Both are asked for at each key, as a profile may have changed.
        self._lexicon, self._phrasebook = lexicon, phrasebook
        self._reader = ContextReader(network, lexicon(), large)
        self._lock = Lock()

    def suggest(self, text: str, k: int = 5, after: str | None = None) -> list[str]:
        """The likeliest whole words, to finish the one being typed or to come next."""
        return [suggestion.word for suggestion in self.suggestions(text, k, after)]

    def suggestions(
        self, text: str, k: int = 5, after: str | None = None, *, passed: Collection[str] = ()
    ) -> list[Suggestion]:
        """The same words, each with its probability and the span that it replaces.

        Words that were `passed` over make room for others.
        """
        cursor, turns = Cursor.after(text), turns_of(after)
        unwanted = set(filter(Slot(cursor.typed).fits, map(fold, passed)))
        count = _checked(k) + min(len(unwanted), MOST_SUGGESTIONS)
        with self._lock:
            place = self._current_reader().after(cursor.before, turns)
            words = place.likeliest(cursor.typed, count)
        return [
            cursor.suggestion(word, probability)
            for word, probability in words
            if fold(word) not in unwanted and cursor.takes(word)
        ][:k]

    def next_letters(
        self, text: str, after: str | None = None, *, without: Collection[str] = ()
    ) -> dict[str, float]:
        """The chance of each next character, and of the word being none of those `without`."""
        cursor, turns = Cursor.after(text), turns_of(after)
        with self._lock:
            place = self._current_reader().after(cursor.before, turns)
            return place.next_letters(cursor.typed, without)

    def phrase(self, text: str, after: str | None = None) -> Suggestion | None:
        """The rest of a saved phrase, or two or more words that the model is confident of."""
        return next(iter(self.phrases(text, after)), None)

    def phrases(self, text: str, after: str | None = None) -> list[Suggestion]:
        """All such phrases, the saved ones first."""
        found = [*self._phrasebook().completions(text), self._confident_phrase(text, after)]
        by_words = {each.word: each for each in reversed(found) if each}
        return [by_words[words] for words in _distinct(each.word for each in found if each)]

    def expand(self, initials: str, k: int = 5, after: str | None = None) -> list[str]:
        """Whole phrases from their words' first letters. The person's own come first."""
        turns, phrasebook = turns_of(after), self._phrasebook()
        with self._lock:
            reader = self._current_reader()
            slots = slots_of(initials, reader.lexicon)
            likely = map(str, search.expansions(reader, slots, turns, _checked(k)))
        found = [*phrasebook.with_short_form(initials), *phrasebook.fitting(slots), *likely]
        if (mark := initials.rstrip()[-1]) in ".?!":
            found = [phrase.rstrip(".?!") + mark for phrase in found]
        return _distinct(found)[:k]

    def replacements(
        self, phrase: str, index: int, k: int = 5, after: str | None = None
    ) -> list[str]:
        """The phrase with one word changed for another with the same initial.

        `index` counts from 0 among the parts that spaces separate. A number is never changed.
        """
        parts, words = list(regex.finditer(r"\S+", phrase)), list(TERM.finditer(phrase))
        require(len(words) <= MOST_WORDS, f"that is over {MOST_WORDS} words", "edit it by hand")
        require(0 <= index < len(parts), f"the phrase has no word {index}")
        old = TERM.search(phrase, *parts[index].span())
        if not (old and old[0][0].isalpha()):
            return []
        place = sum(word.start() < old.start() for word in words)
        slots = [Slot(word[0], is_whole=True) for word in words]
        slots[place] = Slot(old[0][0])
        with self._lock:
            found = search.expansions(
                self._current_reader(), slots, turns_of(after), _checked(k) + 1
            )
        others = [word for each in found if fold(word := each.words[place]) != fold(old[0])]
        return [phrase[: old.start()] + word + phrase[old.end() :] for word in others[:k]]

    def replies(self, after: str, k: int = 3) -> list[str]:
        """Short replies that are unlike: a yes, a no and something else, where those are apt."""
        with self._lock:
            turns, count, reader = turns_of(after), _checked(k), self._current_reader()
            is_heard = turns and (reader.large or reader.network.opening(turns))
            return search.replies(reader, turns, count) if is_heard else []

    def is_ready(self, text: str, after: str | None = None) -> bool:
        """Whether suggestions for this text would come at once, with no word to read first."""
        before, turns = Cursor.after(text).before, turns_of(after)
        return not self._lock.locked() and self._reader.has_read(before, turns)

    def word_logprob(
        self, before: str, letters: str, *, is_whole: bool, after: str | None = None
    ) -> float:
        """Of a word, or of a word's beginning, after a text. An unknown one has a small chance."""
        with self._lock:
            place = self._current_reader().after(before, turns_of(after))
            return math.log(place.chance(fold(letters), is_whole=is_whole) + _UNKNOWN_WORD)

    def end_chance(self, text: str) -> float:
        """That no word follows these."""
        with self._lock:
            return self._current_reader().after(f"{text} ").ending()[0]

    def _confident_phrase(self, text: str, after: str | None) -> Suggestion | None:
        """Its first word fits the letters as typed: a guess at a slip is too little to build on."""
        cursor, turns = Cursor.after(text), turns_of(after)
        words: list[str] = []
        written, typed, confidence = cursor.before, cursor.typed, 1.0
        with self._lock:
            reader = self._current_reader()
            while len(words) < _LONGEST_PHRASE:
                place = reader.after(written, turns)
                word, probability = [*place.likeliest(typed, 1, mends=False), ("", 0.0)][0]
                probability *= place.goes_on() if words else 1
                if confidence * probability < _CONFIDENT:
                    break
                words.append(word)
                written, typed, confidence = f"{written}{word} ", "", confidence * probability
        is_apt = words[1:] and cursor.takes(words[0])
        return cursor.suggestion(" ".join(words), confidence) if is_apt else None

    def _current_reader(self) -> ContextReader:
        if (lexicon := self._lexicon()) is not self._reader.lexicon:
            self._reader = ContextReader(self._reader.network, lexicon, self._reader.large)
        return self._reader


def _checked(k: int) -> int:
    require(
        isinstance(k, Integral) and 1 <= k <= MOST_SUGGESTIONS,
        f"k must be a whole number from 1 to {MOST_SUGGESTIONS}",
    )
    return k


def _distinct(phrases: Iterable[str]) -> list[str]:
    """The first of those that have the same words."""
    firsts: dict[tuple[str, ...], str] = {}
    for phrase in phrases:
        firsts.setdefault(tuple(terms_of(phrase)), phrase)
    return list(firsts.values())
