"""Choosing the next token, and the options that steer generation."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ownword.errors import OwnwordError, Template, option, require, require_known
from ownword.runtime.stepper import Floats, Indices

_LIMITS = {
    "max_tokens": (1, math.inf, "at least 1"),
    "temperature": (0, sys.float_info.max, "0 or more"),
    "top_k": (1, math.inf, "at least 1"),
    "top_p": (sys.float_info.min, 1, "above 0 and at most 1"),
    "beam": (1, 1000, "from 1 to 1000"),
    "seed": (0, math.inf, "0 or more"),
    "repetition_penalty": (1, 100, "from 1 to 100"),
}
_NOISE_AT_ONCE = 1 << 14
PENALISED = 64  # of the latest tokens
_EXCLUSIVE = Template(
    "{greedy}, {beam} and sampling ({temperature}, {top_k}, {top_p}) exclude each other"
)


@dataclass(frozen=True)
class Decoding:
    """How to generate. At most one of sampling, `greedy` and `beam` applies."""

    max_tokens: int = 200
    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    greedy: bool = False
    beam: int | None = None
    seed: int | None = None
    repetition_penalty: float = 1.0
    stop: str | Sequence[str] = ()

    @property
    def stops(self) -> list[str]:
        return [self.stop] if isinstance(self.stop, str) else list(self.stop)

    @classmethod
    def checked(cls, options: Mapping[str, Any]) -> Self:
        require_known(options, cls.__annotations__)
        decoding = cls(**{name: value for name, value in options.items() if value is not None})
        for name, (low, high, in_words) in _LIMITS.items():
            if (value := getattr(decoding, name)) is not None and not low <= value <= high:
                raise OwnwordError(Template("{} must be {}", option(name), in_words))
        sampling = (decoding.temperature, decoding.top_k, decoding.top_p) != (None, None, None)
        ways = sampling + decoding.greedy + (decoding.beam is not None)
        require(ways <= 1, _EXCLUSIVE, "choose one")
        are_texts = all(each and isinstance(each, str) for each in decoding.stops)
        require(are_texts, Template("each {stop} must be a text that is not empty"))
        return decoding


@dataclass(frozen=True)
class RepetitionPenalty:
    """Multiplies the log-probability of each recent token (Keskar et al., 2019)."""

    factor: float
    prompt: list[int]

    def __call__(self, log_probs: Floats, written: Iterable[Sequence[int]]) -> Floats:
        """(batch, vocabulary), changed in place, and the tokens that each row has written."""
        for row, tokens in zip(log_probs, written, strict=True):
            row[[*self.prompt[-PENALISED:], *tokens][-PENALISED:]] *= self.factor
        return log_probs


class Sampler:
    """Draws tokens by the Gumbel-max trick: the largest of log p + noise is a sample from p.

    That needs no softmax, and the noise can be made in bulk, so a draw is two array operations.
    """

    def __init__(self, decoding: Decoding, vocabulary: int) -> None:
        temperature = 1.0 if decoding.temperature is None else decoding.temperature
        self.temperature = np.float32(min(temperature, 1e6))
        self.top_k = min(decoding.top_k or vocabulary, vocabulary)
        self.top_p = decoding.top_p or 1.0
        self.is_greedy = temperature < 1e-6 or decoding.greedy
        self.truncates = not self.is_greedy and (self.top_k < vocabulary or self.top_p < 1)
        self.vocabulary = vocabulary
        self._noise: Floats = np.empty((0, vocabulary), np.float32)
        self._random = np.random.default_rng(decoding.seed)

    def __call__(self, log_probs: Floats) -> Indices:
        """(batch, vocabulary), not necessarily normalised -> one token a row."""
        if self.truncates:
            log_probs = np.where(log_probs < self._cutoff(log_probs), -np.inf, log_probs)
        if not self.is_greedy:
            log_probs = log_probs - self._negative_gumbel(len(log_probs))
        tokens: Indices = log_probs.argmax(axis=1)
        return tokens

    def noise_ahead(self) -> Floats:
        """What would be taken from the next so many single rows: (steps, vocabulary)."""
        rows = len(self._noise) or max(_NOISE_AT_ONCE // self.vocabulary, 1)
        return self._negative_gumbel(rows) * np.float32(not self.is_greedy)

    def _cutoff(self, log_probs: Floats) -> Floats:
        """Each row's lowest log-probability that survives top-k and then top-p: (batch, 1)."""
        top = np.partition(log_probs, -self.top_k, axis=1)[:, -self.top_k :]
        if self.top_p == 1:
            return top[:, :1]
        top = np.sort(top, axis=1)[:, ::-1]
        mass = np.exp((top - top[:, :1]) / self.temperature).cumsum(axis=1)
        last = (mass >= self.top_p * mass[:, -1:]).argmax(axis=1, keepdims=True)
        return np.take_along_axis(top, last, axis=1)

    def _negative_gumbel(self, rows: int) -> Floats:
        if len(self._noise) < rows:
            shape = (max(rows, _NOISE_AT_ONCE // self.vocabulary), self.vocabulary)
            uniform = self._random.random(shape, np.float32) + np.float32(1e-30)  # never 0 or 1
            self._noise = np.log(-np.log(uniform)) * self.temperature
        noise, self._noise = self._noise[:rows], self._noise[rows:]
        return noise
