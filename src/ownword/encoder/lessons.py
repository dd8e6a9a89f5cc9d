"""What a classifier learns from, and how, for each kind of input."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ownword.encoder.decoys import gibberish, random_letters, sound_decoy, text_decoy
from ownword.encoder.features import (
    Features,
    SoundFeatures,
    TextFeatures,
    VectorFeatures,
    frames_of,
    power_of,
    readable,
    vectors_of,
)
from ownword.encoder.variation import varied
from ownword.errors import require
from ownword.inputs.examples import Example
from ownword.inputs.tokenizers import END, Tokenizer, TokenKind
from ownword.modelfile import Arrays
from ownword.networks.settings import Architecture
from ownword.runtime.sequences import Sequences

Rows = NDArray[np.intp]

_LONGEST_TEXT = 256  # tokens to learn from at once
_TEXT_DECOYS = 2000
_FEWEST_DECOYS = 14  # in a batch; a small one is made up with random letters, or few would be seen

log = logging.getLogger(__name__)


class Base(Protocol):
    """A language model to start from."""

    @property
    def architecture(self) -> Architecture: ...
    @property
    def tokenizer(self) -> Tokenizer: ...
    @property
    def weights(self) -> Arrays: ...
    def generate(self, *, n: int, max_tokens: int, seed: int) -> list[str]: ...


@dataclass(frozen=True)
class Manner:
    """The settings that suit a kind of input. docs/architecture.md gives the evidence."""

    steps: int  # the fewest that are enough
    epochs: int = 40  # and the most that help
    embedding: int = 64
    hidden: int = 128
    rate: float = 5e-3
    decoys: float = 0.0  # for each example in a batch
    blanked: float = 0.0  # the share of an input's steps
    noise: float = 0.0  # added to the embedded input


class Lessons(ABC):
    manner: ClassVar[Manner]
    features: Features
    sequences: Sequences  # as the model will be given them
    threshold: float  # the least fit to accept

    def __init__(self, examples: Sequence[Example]) -> None:
        self.labels = sorted({example.label for example in examples})
        require(
            len(self.labels) > 1,
            f'every example has the label "{"".join(self.labels)}"; give at least two labels',
        )
        numbers = {label: number for number, label in enumerate(self.labels)}
        self.targets = np.array([numbers[example.label] for example in examples], np.int64)

    @property
    def lengths(self) -> list[int]:
        """As they are learnt from."""
        return list(map(len, self.sequences))

    @abstractmethod
    def batch(self, rows: Rows, decoys: int, chance: Generator) -> Sequences:
        """These examples, perhaps varied, and then so many decoys."""


class TextLessons(Lessons):
    manner = Manner(
        embedding=128,
        hidden=256,
        rate=2.5e-3,
        steps=180,
        epochs=18,
        decoys=0.125,
        blanked=0.17,
        noise=0.13,
    )
    threshold = 0.3

    def __init__(
        self, examples: Sequence[Example], base: Base | None, tokens: TokenKind, seed: int
    ) -> None:
        super().__init__(examples)
        texts = [example.input for example in examples]
        if base:
            features = TextFeatures(base.tokenizer, folds_case=base.tokenizer.kind != "char")
        else:  # characters are for the likes of molecules, in which case matters
            features = TextFeatures.learn(texts, tokens, folds_case=tokens != "char")
        self.features, self.sequences = features, features(texts)
        chance = np.random.default_rng(seed)
        made = [gibberish(features.tokenizer, chance) for _ in range(_TEXT_DECOYS // 4)]
        fillers = base.generate(n=_TEXT_DECOYS, max_tokens=14, seed=seed) if base else made * 3
        made += [text_decoy(texts[chance.integers(len(texts))], each, chance) for each in fillers]
        own = {sequence.tobytes() for sequence in self.sequences}
        self._decoys, self._letters = (
            [ids for ids in features(texts) if ids.tobytes() not in own]
            for texts in (made, [random_letters(chance) for _ in range(_TEXT_DECOYS)])
        )

    @property
    def lengths(self) -> list[int]:
        return [min(length, _LONGEST_TEXT) for length in super().lengths]

    def batch(self, rows: Rows, decoys: int, chance: Generator) -> Sequences:
        batch = []
        for ids in map(self.sequences.__getitem__, rows):
            start = chance.integers(max(len(ids) - _LONGEST_TEXT, 0) + 1)
            batch.append(ids[start : start + _LONGEST_TEXT])
        room = max(*map(len, batch), 6) - 1  # a longer decoy would pad the whole batch
        for pool, count in [(self._decoys, decoys), (self._letters, _FEWEST_DECOYS - decoys)]:
            chosen = chance.integers(len(pool) or 1, size=max(count, 0) if pool else 0)
            batch += [np.append(pool[row][:-1][:room], END) for row in chosen]
        return batch


class SoundLessons(Lessons):
    manner = Manner(steps=500, decoys=1.0, blanked=0.05)
    features: SoundFeatures

    def __init__(self, examples: Sequence[Example]) -> None:
        powers = {}
        for example, power in readable(examples, power_of).items():
            if power.max() > power.min():
                powers[example] = power
            else:
                log.warning("Skipped: %s is silent", example.name)
        lost = {example.label for example in examples} - {example.label for example in powers}
        require(not lost, f"no recording of {', '.join(sorted(lost))} can be used; record it again")
        super().__init__(list(powers))
        # Few commands make narrow decoys, which leave more strangers with a good fit.
        self.threshold = round(0.35 + 0.6 / len(self.labels), 2)
        self._powers = list(powers.values())
        self.features = SoundFeatures.learn(self._powers)
        self.sequences = [self.features.scaled(frames_of(power)) for power in self._powers]

    def batch(self, rows: Rows, decoys: int, chance: Generator) -> Sequences:
        powers = [self._powers[row] for row in rows]
        for row in chance.choice(rows, decoys):
            others = chance.choice(np.flatnonzero(self.targets != self.targets[row]), 3)
            powers.append(sound_decoy(self._powers[row], [self._powers[o] for o in others], chance))
        return [self.features.scaled(frames_of(varied(power, chance))) for power in powers]


class VectorLessons(Lessons):
    """Nothing is known of what the vectors mean, so there are no decoys."""

    manner = Manner(steps=300, noise=0.05)
    threshold = 0.5

    def __init__(self, examples: Sequence[Example]) -> None:
        super().__init__(examples)
        inputs: list[Any] = [vectors_of(example.input) for example in examples]
        self.features = VectorFeatures.learn(inputs)
        self.sequences = self.features(inputs)

    def batch(self, rows: Rows, decoys: int, chance: Generator) -> Sequences:
        return [self.sequences[row] for row in rows]
