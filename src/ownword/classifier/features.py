"""Turning each kind of input into the sequence that the encoder reads."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ownword.audio.files import Audio, read_sound
from ownword.audio.mel import HOP, Power, mel_power
from ownword.classifier.examples import Example, InputKind
from ownword.classifier.slots.tagging import Span, word_spans
from ownword.errors import OwnwordError, require, require_extra
from ownword.runtime.sequences import Sequences
from ownword.runtime.stepper import Floats
from ownword.text.sentences import SentenceTokenizer, require_short
from ownword.text.tokenizers import END, Ids

BANDS = 40
_FRAMES_A_STEP = 3
_MOST_SECONDS, _MOST_VECTORS = 60, 100_000
_RANGE = 1e-5  # of power below the peak; anything fainter is alike
_MARGIN = 5  # frames kept on each side of a sound

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Words:
    spans: list[Span]
    ids: Ids  # with the end token
    starts: NDArray[np.intp]  # the place of each word's first token, and of the end token


@dataclass(frozen=True)
class TextFeatures(SentenceTokenizer):
    kind: ClassVar[InputKind] = "text"

    def __call__(self, texts: Sequence[str]) -> Sequences:
        return self.encode(texts)

    @staticmethod
    def is_one(given: object) -> bool:
        is_samples = isinstance(given, np.ndarray) and given.dtype.kind in "fi"
        return is_samples or isinstance(given, str | bytes | os.PathLike)

    def is_blank(self, sequence: NDArray[Any]) -> bool:
        return len(sequence) == 1  # the end token


class WordFeatures(TextFeatures):
    """For finding slots, which needs to know the tokens of each word."""

    def __call__(self, texts: Sequence[str]) -> Sequences:
        return [self.words(text).ids for text in texts]

    def words(self, text: str) -> Words:
        require_short([text])
        spans = word_spans(text)
        words = [
            text[start:end].lower() if self.folds_case else text[start:end] for start, end in spans
        ]
        ids = self.tokenizer.encode("".join(f" {word}\n" for word in words) + "\n")
        (ends,) = np.nonzero(ids == END)
        starts = np.r_[0, ends[:-1] - np.arange(len(spans))]
        return Words(spans, np.delete(ids, ends[:-1]), starts)


@dataclass(frozen=True)
class VectorFeatures:
    """Each feature is shifted and scaled as suited the training examples."""

    mean: list[float]
    spread: list[float]

    kind: ClassVar[InputKind] = "vectors"

    def __len__(self) -> int:
        return len(self.mean)

    @classmethod
    def learn(cls, sequences: Sequences) -> Self:
        widths = sorted({sequence.shape[1] for sequence in sequences})
        require(len(widths) == 1, f"the vectors have {widths} features", "give them all as many")
        steps = np.concatenate(sequences, dtype=np.float64)
        return cls(steps.mean(0).tolist(), np.where(steps.std(0) > 0, steps.std(0), 1).tolist())

    def __call__(self, sequences: Sequence[Any]) -> Sequences:
        return [self.scaled(vectors_of(sequence)) for sequence in sequences]

    def scaled(self, vectors: NDArray[np.floating]) -> Floats:
        width = vectors.shape[1]
        require(width == len(self), f"got vectors of {width} features", f"give {len(self)}")
        return np.asarray((vectors - self.mean) / self.spread, np.float32)

    @staticmethod
    def is_one(given: Any) -> bool:
        return isinstance(given, str) or (
            isinstance(given, Sequence | np.ndarray) and len(given) > 0 and np.ndim(given[0]) < 2
        )

    def is_blank(self, sequence: NDArray[Any]) -> bool:
        return False

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return msgspec.convert(saved, cls)


class SoundFeatures(VectorFeatures):
    kind = "sound"

    @classmethod
    def learn(cls, sequences: Sequences) -> Self:
        """One scale serves all bands, as a band that is empty here may not be so later."""
        steps = np.concatenate([frames_of(power) for power in sequences], dtype=np.float64)
        spread = float((steps - steps.mean(0)).std()) + 0.01
        return cls(steps.mean(0).tolist(), [spread] * steps.shape[1])

    def __call__(self, recordings: Sequence[Audio]) -> Sequences:
        return [self.scaled(frames_of(power_of(audio))) for audio in recordings]

    @staticmethod
    def is_one(given: Any) -> bool:
        is_samples = isinstance(given, np.ndarray) and given.dtype != object
        return is_samples or isinstance(given, str | bytes | os.PathLike)

    def is_blank(self, sequence: NDArray[Any]) -> bool:
        return bool(np.allclose(sequence * self.spread + self.mean, 0, atol=1e-3))  # silence


Features = TextFeatures | VectorFeatures
FEATURES: dict[InputKind, type[Features]] = {
    each.kind: each for each in (TextFeatures, SoundFeatures, VectorFeatures)
}


def vectors_of(given: Any) -> NDArray[np.float64]:
    advice = "give an array of finite numbers, of shape (steps, features)"
    try:
        vectors = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise OwnwordError(f"got {type(given).__name__} for a sequence", advice) from error
    require(vectors.ndim == 2 and vectors.size, f"got the shape {vectors.shape}", advice)
    require(np.isfinite(vectors).all(), "a sequence holds NaN or infinity", advice)
    require(
        len(vectors) <= _MOST_VECTORS, f"a sequence has over {_MOST_VECTORS:,} steps", "split it"
    )
    return vectors


def readable[Result](
    examples: Sequence[Example], read: Callable[[Audio], Result]
) -> dict[Example, Result]:
    """A recording that cannot be read is named and left out."""
    if not all(isinstance(example.input, np.ndarray) for example in examples):
        require_extra("listen")
    results = {}
    for example in examples:
        try:
            results[example] = read(example.input)
        except OwnwordError as error:
            log.warning("Skipped: %s", error)
    return results


def power_of(audio: Audio) -> Power:
    """Of the recording without its silences. How loud it was makes no difference."""
    is_audio = isinstance(audio, str | os.PathLike | bytes | np.ndarray)
    require(
        is_audio, f"got {type(audio).__name__} for a recording", "give a path, bytes or samples"
    )
    if not isinstance(audio, np.ndarray):
        require_extra("listen")
    sound = read_sound(audio, _MOST_SECONDS)
    sound = np.pad(sound, (0, max(_MARGIN * HOP - len(sound), 0)))
    return without_silence(mel_power(sound / max(float(np.abs(sound).max()), 1e-9), BANDS))


def without_silence(power: Power) -> Power:
    """Sound is what stands out from the background, and is within 35 decibels of the peak."""
    energy = power.sum(axis=1)
    peak, background = energy.max(), np.sort(energy)[len(energy) // 10]
    is_loud = energy >= min(max(4 * background, peak * 10**-3.5), peak / 10)
    is_near = np.convolve(is_loud, np.ones(2 * _MARGIN + 1))[_MARGIN:-_MARGIN] > 0
    return power[is_near]


def frames_of(power: Power) -> Floats:
    """Log-mel frames, a few side by side in each step. Their shape counts more than their level."""
    levels = np.log(power / power.max() + _RANGE) / 3
    loudness = levels.mean(axis=1, keepdims=True)
    levels -= (loudness + loudness.max()) / 2
    steps = -(-len(levels) // _FRAMES_A_STEP)
    frames = levels.take(np.arange(steps * _FRAMES_A_STEP), axis=0, mode="clip")
    return np.asarray(frames.reshape(steps, -1), np.float32)
