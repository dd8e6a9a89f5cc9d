"""The recogniser's second look at what the small network takes for the wake word."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cached_property

from ownword.audio.mel import Sound
from ownword.classifier.slots.values import in_figures
from ownword.text.words import without_accents, words_of
from ownword.voice.base import BaseRecogniser
from ownword.voice.biasing import Biasing
from ownword.voice.model import Voice
from ownword.voice.recogniser import Span

_ALIKE = 0.8  # in their letters


class SecondLook:
    """By the base as published, so that a wake word does not depend on any voice."""

    def __init__(self, phrase: str, base: BaseRecogniser) -> None:
        self._phrase, self._voice = phrase, Voice(base)

    def find(self, sound: Sound) -> Span | None:
        words = self._voice.transcript(sound, self._biasing).words
        most = len(self._phrase.split()) + 2  # it may be heard in pieces
        runs = [
            words[at:end]
            for at in range(len(words))
            for end in range(at + 1, min(at + most, len(words)) + 1)
        ]
        scores = [self._likeness(word.text for word in run) for run in runs]
        if max(scores, default=0) < _ALIKE:
            return None
        best = runs[scores.index(max(scores))]
        return Span(best[0].start, best[-1].end)

    def _likeness(self, words: Iterable[str]) -> float:
        return SequenceMatcher(None, _letters(self._phrase), _letters(" ".join(words))).ratio()

    @cached_property
    def _biasing(self) -> Biasing:
        return self._voice.biasing([self._phrase])


def _letters(text: str) -> str:
    return "".join(words_of(without_accents(in_figures(text))))
