"""Slots as a tag for each word (BIO), and finding the best tags by the Viterbi algorithm.

Tag 0 is outside any slot. Slot n begins with tag 2n + 1 and goes on with 2n + 2.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
import regex
from numpy.typing import NDArray

from ownword.classifier.slots.markup import Slot
from ownword.classifier.slots.values import ValueKind, kinds_of, value_of
from ownword.runtime.stepper import Floats
from ownword.text.words import WORD

Span = tuple[int, int]

# Punctuation is passed over, so a transcript reads as a typed command does.
_PIECE = regex.compile(
    rf"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}\p{{Thai}}]|(?:(?<!\S)-(?=\d))?{WORD.pattern}"
    r"|[\p{S}%&#@]"
)
_SAMPLE = 300  # of a slot's examples, to tell its kind of value
_MOST_STEERING_WORDS = 1000


@dataclass(frozen=True)
class TagSet:
    names: list[str]
    kinds: dict[str, list[ValueKind]]
    phrases: list[str]  # the commonest texts of slots, to steer a recogniser

    @property
    def size(self) -> int:
        return 1 + 2 * len(self.names) if self.names else 0

    @classmethod
    def learn(cls, slots: Iterable[Slot]) -> Self:
        texts = defaultdict(list)
        for slot in slots:
            texts[slot.name].append(slot.text)
        kinds = {
            name: kinds_of(name, each[:: 1 + len(each) // _SAMPLE]) for name, each in texts.items()
        }
        counts = Counter(text for each in texts.values() for text in each)
        return cls(sorted(texts), kinds, few_enough(text for text, _ in counts.most_common()))

    def tags_of(self, words: Sequence[Span], slots: Iterable[Slot]) -> list[int]:
        tags = [0] * len(words)
        for slot in slots:
            assert slot.start is not None
            assert slot.end is not None
            places = [at for at, (a, b) in enumerate(words) if a < slot.end and b > slot.start]
            for place in places:
                tags[place] = 2 * self.names.index(slot.name) + 1 + (place != places[0])
        return tags

    def slots_of(self, text: str, words: Sequence[Span], tags: Sequence[int]) -> list[Slot]:
        spans: list[tuple[str, int, int]] = []
        for (start, end), tag in zip(words, tags, strict=False):  # the end token has a tag too
            if tag:
                start = start if tag % 2 else spans.pop()[1]
                spans.append((self.names[(tag - 1) // 2], start, end))
        return [self._slot(name, text[start:end], start, end) for name, start, end in spans]

    def _slot(self, name: str, text: str, start: int, end: int) -> Slot:
        value = value_of(text, self.kinds[name])
        return Slot(name, text, text if value is None else value, start, end)


def word_spans(text: str) -> list[Span]:
    return [piece.span() for piece in _PIECE.finditer(text)]


def few_enough(phrases: Iterable[str]) -> list[str]:
    """The first of them, as a recogniser takes a moment over each word that steers it."""
    listed = list(dict.fromkeys(phrases))
    words = np.cumsum([len(word_spans(phrase)) for phrase in listed])
    return listed[: words.searchsorted(_MOST_STEERING_WORDS, "right")]


@cache
def forbidden_moves(tags: int) -> NDArray[np.float32]:
    """(to, from), to add to the transitions: a slot cannot go on unless it has begun."""
    to, before = np.indices((tags, tags))
    goes_on = (to > 0) & (to % 2 == 0)
    return np.where(goes_on & (before != to) & (before != to - 1), -1e4, 0).astype(np.float32)


def best_tags(emissions: Floats, transitions: NDArray[Any]) -> list[int]:
    """emissions: (words, tags); transitions: (to, from). The text opens outside any slot."""
    scores = [transitions[:, 0] + emissions[0]]
    for emitted in emissions[1:]:
        scores.append((transitions + scores[-1]).max(axis=1) + emitted)
    path = [int(scores[-1].argmax())]
    for earlier in reversed(scores[:-1]):
        path.append(int((transitions[path[-1]] + earlier).argmax()))
    return path[::-1]
