"""Decoding a transducer: greedy search, or beam search with shallow fusion of a scorer."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from ownword.runtime.stepper import Floats, Stepper

# The nats to add for a text. Its last word may still grow, unless something follows it.
Scorer = Callable[[str], float]
Ids = tuple[int, ...]
Joint = Callable[[Floats, Floats], tuple[Floats, Floats]]

_MOST_AT_ONE_STEP = 10  # tokens, before time must move on


@dataclass(frozen=True)
class BeamWidth:
    paths: int  # kept at each step
    tokens: int  # tried after each path
    durations: int  # tried for each token


_GREEDY, _BEAM = BeamWidth(1, 1, 1), BeamWidth(6, 24, 2)
# How far behind the best each may be, in nats. A scorer can make up much of a token's deficit.
_PATH_MARGIN, _TOKEN_MARGIN, _DURATION_MARGIN = 9.0, 16.0, 3.0


@dataclass(frozen=True)
class Token:
    text: str
    step: int
    duration: int
    logprob: float


@dataclass(frozen=True, slots=True)
class _Hypothesis:
    ids: Ids = ()
    tokens: tuple[Token, ...] = ()
    text: str = ""
    logprob: float = 0.0
    bonus: float = 0.0

    @property
    def score(self) -> float:
        return self.logprob + self.bonus


class Search:
    """Paths are compared only with others that have heard as much of the clip."""

    def __init__(
        self, predictor: Stepper, joint: Joint, spellings: list[str], scorer: Scorer | None
    ) -> None:
        self._predictor, self._joint, self._spellings = predictor, joint, spellings
        self._blank = len(spellings) - 1
        self._scorer: Scorer = scorer or (lambda _: 0.0)
        self._width = _BEAM if scorer else _GREEDY
        opening = predictor.read([self._blank], predictor.initial_state())
        self._readings: dict[Ids, tuple[Floats, Floats]] = {(): opening}
        self._arriving: dict[int, dict[Ids, _Hypothesis]] = defaultdict(dict)

    def best(self, encoded: Floats) -> tuple[Token, ...]:
        """`encoded` is (steps, hidden)."""
        self._arrive(0, _Hypothesis())
        for step in range(len(encoded)):
            for count in range(1, _MOST_AT_ONE_STEP + 1):
                if not (paths := self._pruned(step)):
                    break
                log_probs = self._joint(encoded[step, None], self._predictions(paths))
                for path, tokens, durations in zip(paths, *log_probs, strict=True):
                    self._extend(path, step, tokens, durations, count == _MOST_AT_ONE_STEP)
        finished = [path for paths in self._arriving.values() for path in paths.values()]
        return max(finished, key=lambda path: path.logprob + self._scorer(path.text + "\n")).tokens

    def _pruned(self, step: int) -> list[_Hypothesis]:
        scores = [path.score for paths in self._arriving.values() for path in paths.values()]
        paths = sorted(self._arriving.pop(step, {}).values(), key=attrgetter("score"))
        least = max(scores) - _PATH_MARGIN
        return [path for path in paths[-self._width.paths :] if path.score >= least]

    def _extend(
        self, path: _Hypothesis, step: int, tokens: Floats, durations: Floats, must_move: bool
    ) -> None:
        moves = _likeliest(durations, self._width.durations, _DURATION_MARGIN)
        least = -np.inf
        for token in _likeliest(tokens, self._width.tokens, _TOKEN_MARGIN):
            spelling, logprob = self._spellings[token], tokens.item(token)
            text = path.text + spelling
            bonus = self._scorer(text)
            least = max(least, logprob + bonus - _PATH_MARGIN)
            for duration in moves if logprob + bonus >= least else []:
                ids, written = path.ids, path.tokens
                if token != self._blank:
                    ids, written = (
                        (*ids, token),
                        (*written, Token(spelling, step, duration, logprob)),
                    )
                total = path.logprob + logprob + durations.item(duration)
                arrival = step + max(duration, must_move or token == self._blank)
                self._arrive(arrival, _Hypothesis(ids, written, text, total, bonus))

    def _arrive(self, step: int, path: _Hypothesis) -> None:
        """Paths with the same tokens pool their probability, and keep the likelier one's times."""
        if twin := self._arriving[step].get(path.ids):
            pooled = float(np.logaddexp(path.logprob, twin.logprob))
            path = replace(max(path, twin, key=attrgetter("logprob")), logprob=pooled)
        self._arriving[step][path.ids] = path

    def _predictions(self, paths: list[_Hypothesis]) -> Floats:
        readings = self._readings
        for ids in (path.ids for path in paths if path.ids not in readings):
            readings[ids] = self._predictor.read(ids[-1:], readings[ids[:-1]][1])
        return np.concatenate([readings[path.ids][0] for path in paths])


def _likeliest(log_probs: Floats, count: int, margin: float) -> list[int]:
    """The best first."""
    if count == 1:
        return [int(log_probs.argmax())]
    (near,) = np.nonzero(log_probs >= log_probs.max() - margin)
    return [*near[np.argsort(-log_probs[near])[:count]].tolist()]
