"""The recogniser's second look at what the small network takes for the wake word."""

from difflib import SequenceMatcher
from functools import cached_property

from ownword.audio.mel import Sound
from ownword.classifier.slots.values import plain_words
from ownword.voice.base import BaseRecogniser
from ownword.voice.biasing import Biasing
from ownword.voice.model import Voice
from ownword.voice.recogniser import Span, Word

_ALIKE = 0.8  # in their letters


class SecondLook:
    """By the base as published, so that a wake word does not depend on any voice."""

    def __init__(self, phrase: str, base: BaseRecogniser) -> None:
        self._phrase, self._voice = phrase, Voice(base)

    def find(self, sound: Sound) -> Span | None:
        words = self._voice.transcript(sound, self._biasing).words
        places = places_of(self._phrase, words)
        return Span(words[places[0]].start, words[places[-1]].end) if places else None

    @cached_property
    def _biasing(self) -> Biasing:
        return self._voice.biasing([self._phrase])


def places_of(phrase: str, words: list[Word]) -> range:
    """Of the words that are most like it, if they are like enough."""

    def likeness(run: range) -> float:
        heard = " ".join(words[place].text for place in run)
        return SequenceMatcher(None, _letters(phrase), _letters(heard)).ratio()

    most = len(phrase.split()) + 2  # it may be heard in pieces
    runs = [
        range(at, at + count)
        for count in range(1, most + 1)
        for at in range(len(words) - count + 1)
    ]
    best = max(runs, key=likeness, default=range(0))
    return best if best and likeness(best) >= _ALIKE else range(0)


def _letters(text: str) -> str:
    return "".join(plain_words(text))
