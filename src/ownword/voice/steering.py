"""Leaning transcription towards the words that a person uses."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol, runtime_checkable

from ownword.errors import require
from ownword.inputs.text import clean
from ownword.inputs.words import WORD, fold, without_accents, words_of
from ownword.voice.search import Scorer

_FOR_A_LETTER, _MOST_FOR_A_WORD = 0.9, 8.0  # nats, for a listed word or phrase
_TRUST, _FOR_A_WORD = 0.4, 2.0  # in a language model; and nats, so that fewer words are no better
_REMEMBERED = 4096


@runtime_checkable
class WordModel(Protocol):
    def word_logprob(self, before: str, letters: str, *, is_whole: bool) -> float: ...


Words = WordModel | Iterable[str]


class Steering:
    def __init__(self, words: Words | None) -> None:
        self.scorer: Scorer | None = None
        self._spellings: dict[str, str] = {}
        if isinstance(words, WordModel):
            self.scorer = _by_model(words)
        elif words is not None:
            require(not isinstance(words, str), "give words as a list, or as a language model")
            phrases = [words_of(clean(phrase)) for phrase in words]
            self.scorer = _by_list(phrases)
            # A phrase's capitals may only be those of a sentence; a lone word's are its own.
            self._spellings = {
                _key(word): word
                for phrase in phrases
                for word in phrase
                if not word.isascii() or (len(phrase) == 1 and not word.islower())
            }

    def spelt(self, text: str) -> str:
        """With the capitals and accents that the list gave its words."""
        return WORD.sub(lambda word: self._spellings.get(_key(word[0]), word[0]), text)


def _by_model(model: WordModel) -> Scorer:
    @lru_cache(_REMEMBERED)
    def score(words: tuple[str, ...], is_whole: bool) -> float:
        if not words:
            return 0.0
        before = "".join(f"{word} " for word in words[:-1])
        logprob = model.word_logprob(before, words[-1], is_whole=is_whole)
        return score(words[:-1], True) + _TRUST * logprob + _FOR_A_WORD

    return lambda text: score(*_parsed(text))


def _by_list(phrases: list[list[str]]) -> Scorer:
    """A phrase earns its bonus letter by letter, and loses it if it is left unfinished."""
    whole = {"".join(f"{_key(word)} " for word in phrase) for phrase in phrases}
    beginnings = {phrase[:end] for phrase in whole for end in range(len(phrase) + 1)}

    def worth(match: str) -> float:
        return sum(min(_FOR_A_LETTER * len(word), _MOST_FOR_A_WORD) for word in match.split())

    @lru_cache(_REMEMBERED)
    def score(words: tuple[str, ...], is_whole: bool, known: bool) -> float:
        """`known` counts finished phrases alone."""
        best = score(words[:-1], True, True) if words else 0.0
        for start in range(len(words)):
            match = " ".join(words[start:]) + " " * is_whole
            if match in (whole if known else beginnings):
                best = max(best, score(words[:start], True, True) + worth(match))
        return best

    return lambda text: score(*_parsed(text), text.endswith("\n"))


def _parsed(text: str) -> tuple[tuple[str, ...], bool]:
    """The words, and whether the last has ended."""
    return tuple(words_of(fold(text))), not (text[-1:].isalnum() or text.endswith("'"))


def _key(word: str) -> str:
    return without_accents(fold(word))
