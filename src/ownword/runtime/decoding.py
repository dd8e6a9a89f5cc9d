"""Autoregressive decoding: sampling and beam search."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ownword.modelfile import Arrays, Graph
from ownword.runtime.sampling import PENALISED, RepetitionPenalty, Sampler
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats, Indices


@dataclass(frozen=True)
class Opening:
    """The choice of first token. Candidates may follow different states."""

    log_probs: Floats  # (vocabulary,)
    states: Floats  # (origins, state)
    origin: Indices  # (vocabulary,): the row of `states` that each candidate follows


@dataclass(frozen=True)
class Decoder:
    step: Callable[[Indices, Floats], tuple[Floats, Floats]]  # as a `Stepper` is called
    banned: slice  # tokens that are never chosen
    end: int | None  # the token that ends a sequence, if any does
    penalty: RepetitionPenalty | None = None

    def sample(
        self, opening: Opening, choose: Sampler, count: int, length: int
    ) -> Iterator[tuple[list[int], list[int]]]:
        """At each step, which of `count` sequences are still going and the next token of each."""
        going, recent = list(range(count)), [deque[int](maxlen=PENALISED) for _ in range(count)]
        tokens = choose(np.tile(opening.log_probs, (count, 1)))
        state = opening.states[opening.origin[tokens]]
        for remaining in reversed(range(length)):
            chosen = tokens.tolist()
            if self.end in chosen:
                rows = np.flatnonzero(tokens != self.end)
                going, tokens, state = [going[row] for row in rows], tokens[rows], state[rows]
                chosen = tokens.tolist()
            if not going:
                return
            yield going, chosen
            if remaining:
                log_probs, state = self.predict(tokens, state)
                if self.penalty:
                    for row, token in zip(going, chosen, strict=True):
                        recent[row].append(token)
                    self.penalty(log_probs, map(recent.__getitem__, going))
                tokens = choose(log_probs)

    def beam_search(self, opening: Opening, width: int, length: int) -> list[list[int]]:
        """The likeliest sequences found, best first by mean log-probability per token."""
        finished: list[tuple[float, list[int]]] = []
        beams: list[list[int]] = [[]]
        totals, state = opening.log_probs[None].astype(np.float64), opening.states
        for depth in range(1, length + 1):
            # The beam narrows as sequences finish, so the search ends with `width` of them.
            room = min(width - len(finished), int(np.isfinite(totals).sum()))
            best = np.argpartition(-totals, room - 1, axis=None)[:room]
            parents, tokens = np.divmod(best, totals.shape[1])
            scores = totals[parents, tokens]
            beams = [
                [*beams[parent], int(token)] for parent, token in zip(parents, tokens, strict=True)
            ]
            going = (tokens != self.end) & (depth < length)
            finished += [(scores[row] / depth, beams[row]) for row in np.flatnonzero(~going)]
            if not going.any():
                break
            beams = [beams[row] for row in np.flatnonzero(going)]
            origins = opening.origin[tokens] if depth == 1 else parents
            log_probs, state = self.predict(tokens[going], state[origins[going]])
            if self.penalty:
                self.penalty(log_probs, beams)
            totals = scores[going, None] + log_probs
        finished.sort(reverse=True)
        return [[token for token in beam if token != self.end] for _, beam in finished]

    def predict(self, tokens: Indices, state: Floats) -> tuple[Floats, Floats]:
        log_probs, state = self.step(tokens, state)
        log_probs[:, self.banned] = -np.inf
        return log_probs, state


class SamplingLoop:
    """Samples one endless sequence inside the graph, as a small step costs less than a call."""

    def __init__(self, graph: Graph, weights: Arrays, banned: slice) -> None:
        self._session, self._banned = open_session(graph, weights, parallel=False), banned

    def sample(self, opening: Opening, choose: Sampler, length: int) -> Iterator[int]:
        """The tokens that `Decoder.sample` would give."""
        tokens = choose(opening.log_probs[None])
        state = opening.states[opening.origin[tokens]]
        yield tokens.item()
        while length > 1:
            noise = choose.noise_ahead()[: length - 1, None]
            noise[:, :, self._banned] = np.inf
            inputs = {"first": tokens, "start": state, "noise": noise}
            written, state = self._session.run(None, inputs)
            tokens, length = written[-1], length - len(written)
            yield from written[:, 0].tolist()
