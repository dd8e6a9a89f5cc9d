"""Recordings for a classifier of text: they are transcribed, steered by what it knows."""

import os
import re
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ownword.classifier.slots.negation import is_negated
from ownword.errors import require
from ownword.voice.biasing import Biasing
from ownword.voice.model import Voice, load_voice

if TYPE_CHECKING:
    from ownword.classifier.slots.grammar import Grammar


def texts_of(
    inputs: list[Any], voice: Voice | None, phrases: list[str], grammar: Grammar | None
) -> list[str]:
    """A string is a text already."""
    texts = list(inputs)
    for place, given in enumerate(inputs):
        if not isinstance(given, str):
            is_audio = isinstance(given, os.PathLike | bytes | np.ndarray)
            require(
                is_audio, f"got {type(given).__name__} for a text", "give a string or a recording"
            )
            voice = voice or _published()
            heard = voice.transcript(given, _biasing(voice, tuple(phrases)))
            text = without_noise(heard.text, heard.doubtful)
            texts[place] = best_reading(text, heard.alternatives, grammar)
    return texts


def without_noise(text: str, doubtful: list[int]) -> str:
    """Clatter beside a command is heard as a sentence of doubtful words. A negation stays."""
    kept, start = [], 0
    for sentence in re.split(r"(?<=[.?!]) ", text):
        places = range(start, start := start + len(sentence.split()))
        kept += [sentence] * (2 * sum(place in doubtful for place in places) < len(places))
    is_same = is_negated(text) == is_negated(" ".join(kept))
    return " ".join(kept) if kept and is_same else text


def best_reading(text: str, alternatives: list[str], grammar: Grammar | None) -> str:
    """The first that is a known sentence. A negation is never traded for one."""
    if not grammar or is_negated(text):
        return text
    return next(filter(grammar.match, [text, *alternatives]), text)


@lru_cache(1)
def _published() -> Voice:
    return load_voice()


@lru_cache(2)
def _biasing(voice: Voice, phrases: tuple[str, ...]) -> Biasing:
    return voice.biasing(phrases)
