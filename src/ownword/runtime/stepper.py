"""A recurrent network that is run one token at a time."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ownword.modelfile import Arrays, Graph
from ownword.runtime.session import open_session

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

OUTPUTS = ["log_probs", "next_state"]


class Stepper:
    """Holds no state of its own, so threads can share it."""

    def __init__(self, graph: Graph, weights: Arrays, *, parallel: bool = False) -> None:
        self._session = open_session(graph, weights, parallel=parallel)
        self.state_size: int = self._session.get_inputs()[1].shape[1]

    def initial_state(self, batch: int = 1) -> Floats:
        return np.zeros((batch, self.state_size), np.float32)

    def __call__(self, tokens: Indices, state: Floats, **context: Floats) -> tuple[Floats, Floats]:
        """(batch,), (batch, state) -> log-probabilities (batch, vocabulary) and the new state."""
        inputs = {"tokens": tokens, "state": state, **context}
        log_probs, state = self._session.run(OUTPUTS, inputs)
        return log_probs, state

    def read(self, tokens: ArrayLike, state: Floats) -> tuple[Floats, Floats]:
        """Take one sequence, of at least one token, through the network."""
        for token in np.asarray(tokens, np.int64)[:, None]:
            log_probs, state = self(token, state)
        return log_probs, state
