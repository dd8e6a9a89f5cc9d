"""Decoding a transducer: greedy search, or beam search with shallow fusion of a scorer.

The beam opens only where the recogniser is unsure, and paths that have come to end alike are
recombined. So it is mostly one path wide, and the losers are kept as other readings.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Protocol

import numpy as np

from ownword.runtime.stepper import Floats, Stepper

Ids = tuple[int, ...]
Joint = Callable[[Floats, Floats], tuple[Floats, Floats]]

_MOST_AT_ONE_STEP = 10  # tokens, before time must move on
_SHORTLIST, _PATHS = 8, 4  # at each step: given to the language model, and kept
_TOKENS = 24  # considered after each path
_SURE = math.log(0.95)  # a token that is so likely has no rival
# How far behind the best each may be, in nats. A listed word can make up much of its deficit.
_PATH_MARGIN, _TOKEN_MARGIN, _WANTED_MARGIN = 5.0, 3.5, 16.0
_ALIKE = 2  # words at their ends, for two paths to be recombined
_LETTERS = re.compile(r"[^\s.,?!]+")


class Scorer(Protocol):
    """In nats to add for a text. Its last word may still grow, unless something follows it."""

    def bonus(self, text: str) -> float:
        """For words that are listed. It is quick."""

    def fluency(self, text: str, settled: int) -> float:
        """By a language model. Every path has the same `settled` words first, so those may go."""

    def wants(self, text: str) -> bool:
        """Whether its last word may be growing into one that earns a large bonus."""


@dataclass(frozen=True)
class Token:
    text: str
    step: int
    duration: int
    logprob: float


@dataclass(frozen=True)
class Reading:
    tokens: tuple[Token, ...]
    others: tuple[tuple[str, float], ...] = ()  # texts, and the nats by which each lost; best first


@dataclass(frozen=True, slots=True)
class _Rival:
    text: str
    replaces: int  # so many characters of the winner's text
    deficit: float


@dataclass(frozen=True, slots=True)
class _Hypothesis:
    ids: Ids = ()
    tokens: tuple[Token, ...] = ()
    text: str = ""
    logprob: float = 0.0
    listed: float = 0.0  # the scorer's bonus
    rivals: tuple[_Rival, ...] = ()

    @property
    def promise(self) -> float:
        return self.logprob + self.listed

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(_LETTERS.findall(self.text.lower()))


class Search:
    """Paths are compared only with others that have heard as much of the clip."""

    def __init__(
        self, predictor: Stepper, joint: Joint, spellings: list[str], scorer: Scorer | None
    ) -> None:
        self._predictor, self._joint, self._spellings = predictor, joint, spellings
        self._blank, self._scorer, self._settled = len(spellings) - 1, scorer, 0
        opening = predictor.read([self._blank], predictor.initial_state())
        self._predicted: dict[Ids, tuple[Floats, Floats]] = {(): opening}
        self._arriving: dict[int, list[_Hypothesis]] = defaultdict(list)

    def best(self, encoded: Floats) -> Reading:
        """`encoded` is (steps, hidden)."""
        self._arriving[0].append(_Hypothesis())
        for step in range(len(encoded)):
            for count in range(1, _MOST_AT_ONE_STEP + 1):
                if not (paths := self._pruned(step)):
                    break
                log_probs = self._joint(encoded[step, None], self._predictions(paths))
                for path, tokens, durations in zip(paths, *log_probs, strict=True):
                    self._extend(path, step, tokens, durations, count == _MOST_AT_ONE_STEP)
        ended = [
            replace(each, text=each.text + "\n", listed=self._bonus(each.text + "\n"))
            for each in self._waiting()
        ]
        best = self._recombined(_best_of(ended, _promise, _SHORTLIST))
        rivals = sorted(best.rivals, key=attrgetter("deficit"))
        others = (
            ((each.text + best.text[each.replaces :]).strip(), each.deficit) for each in rivals
        )
        return Reading(best.tokens, tuple(others))

    def _waiting(self) -> list[_Hypothesis]:
        return [path for paths in self._arriving.values() for path in paths]

    def _bonus(self, text: str) -> float:
        return self._scorer.bonus(text) if self._scorer else 0.0

    def _score(self, path: _Hypothesis) -> float:
        fluency = self._scorer.fluency(path.text, self._settled) if self._scorer else 0.0
        return path.promise + fluency

    def _pruned(self, step: int) -> list[_Hypothesis]:
        if not (paths := self._arriving.pop(step, [])):
            return []
        if len(paths) == 1 and not self._arriving:
            self._settled = max(paths[0].text.count(" ") - 1, 0)
            return paths
        # The language model is slow, so it is asked only about a shortlist.
        by_ending = defaultdict(list)
        for path in _best_of(paths, _promise, _SHORTLIST, ahead=self._waiting()):
            by_ending[path.words[-_ALIKE:], path.text[-1:].isalnum()].append(path)
        paths = list(map(self._recombined, by_ending.values()))
        return _best_of(paths, self._score, _PATHS) if paths[1:] else paths

    def _recombined(self, paths: list[_Hypothesis]) -> _Hypothesis:
        """The best. It gains the chances of those with its words; the rest become its rivals."""
        if len(paths) == 1:
            return paths[0]
        best, *losers = sorted(paths, key=self._score, reverse=True)
        logprob, rivals = best.logprob, list(best.rivals)
        for path in losers:
            if path.words == best.words:
                logprob = float(np.logaddexp(logprob, path.logprob))
            else:
                deficit = self._score(best) - self._score(path)
                rivals.append(_Rival(path.text, len(best.text), deficit))
        return replace(best, logprob=logprob, rivals=tuple(rivals))

    def _extend(
        self, path: _Hypothesis, step: int, tokens: Floats, durations: Floats, must_move: bool
    ) -> None:
        duration = int(durations.argmax())
        for token in self._candidates(path.text, tokens):
            spelling, logprob = self._spellings[token], tokens.item(token)
            ids, written = path.ids, path.tokens
            if token != self._blank:
                ids, written = (*ids, token), (*written, Token(spelling, step, duration, logprob))
            text = path.text + spelling
            longer = _Hypothesis(
                ids, written, text, path.logprob + logprob, self._bonus(text), path.rivals
            )
            self._arriving[step + max(duration, must_move or token == self._blank)].append(longer)

    def _candidates(self, text: str, log_probs: Floats) -> list[int]:
        top = log_probs.item(best := int(log_probs.argmax()))
        if not self._scorer or top > _SURE:
            return [best]
        (near,) = np.nonzero(log_probs >= top - _WANTED_MARGIN)
        return [
            token
            for token in near[np.argsort(-log_probs[near])[:_TOKENS]].tolist()
            if log_probs.item(token) >= top - _TOKEN_MARGIN
            or self._scorer.wants(text + self._spellings[token])
        ]

    def _predictions(self, paths: list[_Hypothesis]) -> Floats:
        known = self._predicted
        if new := [path.ids for path in paths if path.ids not in known]:
            states = np.concatenate([known[ids[:-1]][1] for ids in new])
            rows = self._predictor(np.array([ids[-1] for ids in new], np.int64), states)
            known.update(zip(new, zip(*(each[:, None] for each in rows), strict=True), strict=True))
        return np.concatenate([known[path.ids][0] for path in paths])


def _best_of(
    paths: list[_Hypothesis],
    score: Callable[[_Hypothesis], float],
    count: int,
    ahead: Sequence[_Hypothesis] = (),
) -> list[_Hypothesis]:
    """The one that sounds likeliest always stays, as a bonus for half a word may yet be lost."""
    everyone = [*paths, *ahead]
    least, plainest = max(map(score, everyone)) - _PATH_MARGIN, max(everyone, key=_logprob)
    ranked = enumerate(sorted(paths, key=score, reverse=True))
    return [each for at, each in ranked if each is plainest or (at < count and score(each) > least)]


_promise, _logprob = attrgetter("promise"), attrgetter("logprob")
