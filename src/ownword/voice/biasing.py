"""Contextual biasing, by shallow fusion: steering transcription towards a person's words."""

import math
import re
from collections.abc import Callable, Iterable
from copy import copy
from functools import lru_cache
from typing import Protocol, Self, runtime_checkable

from ownword.errors import Template, require
from ownword.text.encoding import clean
from ownword.text.words import WORD, fold, without_accents, words_of

# A listed word gets back a share of the recogniser's surprise at it, beyond that at a common word.
# A flat bonus large enough for a rare name would put the list's common words everywhere.
_SHARE, _USUAL_SURPRISE, _LEAST_WORTH, _MOST_WORTH = 0.5, 15.0, 1.0, 16.0  # nats
_RARE = 24.0  # nats of surprise
_MOST_WORDS = 5000
_TRUST, _FOR_A_WORD = 0.3, 2.3  # in a language model; and nats, so that fewer words are no better
_BROKEN_OFF = 1e-3  # the chance that speech ends where no sentence would
_REMEMBERED = 16_384
_PLAIN_WORD = re.compile(r"[a-z0-9]+(?:(?:'|(?<=\d)[.,:/](?=\d))[a-z0-9]+)*")  # WORD, quicker

_Words = tuple[str, ...]  # folded


@runtime_checkable
class WordModel(Protocol):
    def own_words(self) -> list[str]: ...
    def end_chance(self, text: str) -> float: ...
    def word_logprob(
        self, before: str, letters: str, *, is_whole: bool, after: str | None = None
    ) -> float: ...


Words = WordModel | Iterable[str]


class Biasing:
    """A `Scorer`. It takes a moment to make, so one is kept for as long as it is of use."""

    def __init__(self, words: Words, surprisal: Callable[[str], float]) -> None:
        require(not isinstance(words, str), "give words as a list, or as a language model")
        listed = words.own_words() if isinstance(words, WordModel) else words
        phrases = [words_of(clean(phrase)) for phrase in listed]
        require(
            sum(map(len, phrases)) <= _MOST_WORDS,
            f"the list has over {_MOST_WORDS:,} words",
            Template("{personalize()} makes a model of it"),
        )
        self._model = words if isinstance(words, WordModel) else None
        self._by_list, self._by_model = _by_list(phrases, surprisal), _by_model(self._model, None)
        self._listed = keys = {_key(word): word for phrase in phrases for word in phrase}
        self._beginnings = {key[:end] for key in keys for end in range(1, len(key) + 1)}
        # "Will" and "US" are not forced on common words, nor is a phrase's opening capital.
        self._spellings = {
            _key(word): word
            for phrase in phrases
            for place, word in enumerate(phrase)
            if word != _key(word)
            and (place or not phrase[1:] or word != _key(word).capitalize())
            and surprisal(_key(word)) > _RARE
        }

    def following(self, conversation: str | None) -> Self:
        """The same, with its model given the turns that came before."""
        other = copy(self)
        other._by_model = _by_model(self._model, conversation)
        return other

    def bonus(self, text: str) -> float:
        return self._by_list(*_parsed(text), text.endswith("\n")) if self._beginnings else 0.0

    def fluency(self, text: str, settled: int = 0) -> float:
        """Its end counts too, or a lone "two" would be taken for the "To" that opens a sentence."""
        words, is_whole = _parsed(text)
        nats = self._by_model(words, is_whole, settled)
        if self._model and text.endswith("\n"):
            nats += _TRUST * math.log(self._model.end_chance(" ".join(words)) + _BROKEN_OFF)
        return nats

    def wants(self, text: str) -> bool:
        return text.rpartition(" ")[2].lower() in self._beginnings

    def spelt(self, text: str) -> str:
        """With the capitals and accents that were given."""
        return WORD.sub(lambda word: self._as_listed(word[0]), text)

    def _as_listed(self, heard: str) -> str:
        is_patchy = re.search("[a-z][A-Z]", heard)  # as when it was built from pieces of names
        return (self._listed if is_patchy else self._spellings).get(_key(heard), heard)


def _parsed(text: str) -> tuple[_Words, bool]:
    """Its words, and whether the last has ended."""
    is_open = text[-1:].isalnum() or text.endswith("'")
    return tuple(_PLAIN_WORD.findall(text.lower())), not is_open


def _by_model(model: WordModel | None, after: str | None) -> Callable[[_Words, bool, int], float]:
    @lru_cache(_REMEMBERED)
    def score(words: _Words, is_whole: bool, settled: int) -> float:
        if not model or len(words) <= settled:
            return 0.0
        before = "".join(f"{word} " for word in words[:-1])
        logprob = model.word_logprob(before, words[-1], is_whole=is_whole, after=after)
        return score(words[:-1], True, settled) + _TRUST * logprob + _FOR_A_WORD

    return score


def _by_list(
    phrases: list[list[str]], surprisal: Callable[[str], float]
) -> Callable[[_Words, bool, bool], float]:
    """A phrase earns its worth letter by letter, and loses it if it is left unfinished."""
    whole = {
        "".join(f"{_key(word)} " for word in phrase): sum(
            _worth(surprisal(word)) for word in phrase
        )
        for phrase in phrases
    }
    begun: dict[str, float] = {}
    for phrase, worth in whole.items():
        for end in range(1, len(phrase) + 1):
            begun[phrase[:end]] = max(begun.get(phrase[:end], 0), worth * end / len(phrase))
    longest = max(map(len, phrases), default=0)

    @lru_cache(_REMEMBERED)
    def score(words: _Words, is_whole: bool, is_final: bool) -> float:
        best = score(words[:-1], True, True) if words else 0.0
        for start in range(max(len(words) - longest, 0), len(words)):
            match = " ".join(words[start:]) + " " * is_whole
            if earned := (whole if is_final else begun).get(match):
                best = max(best, score(words[:start], True, True) + earned)
        return best

    return score


def _worth(surprisal: float) -> float:
    return min(max(_SHARE * (surprisal - _USUAL_SURPRISE), _LEAST_WORTH), _MOST_WORTH)


def _key(word: str) -> str:
    return without_accents(fold(word))
