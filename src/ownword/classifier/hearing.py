"""Recordings for a classifier of text: they are transcribed, steered by what it knows."""

import os
from functools import lru_cache
from typing import Any

import numpy as np

from ownword.classifier.negation import is_negated
from ownword.classifier.slots.grammar import Grammar
from ownword.errors import require
from ownword.voice.biasing import Biasing
from ownword.voice.model import Voice, load_voice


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
            voice = voice or _starting_voice()
            heard = voice.transcript(given, _biasing(voice, tuple(phrases)))
            texts[place] = best_reading(heard.text, heard.alternatives, grammar)
    return texts


def best_reading(text: str, alternatives: list[str], grammar: Grammar | None) -> str:
    """The first that is a known sentence. A negation is never traded for one."""
    if not grammar or is_negated(text):
        return text
    return next(filter(grammar.match, [text, *alternatives]), text)


@lru_cache(1)
def _starting_voice() -> Voice:
    return load_voice(start=True)


@lru_cache(2)
def _biasing(voice: Voice, phrases: tuple[str, ...]) -> Biasing:
    return voice.biasing(phrases)
