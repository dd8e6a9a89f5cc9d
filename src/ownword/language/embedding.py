"""Sentence embeddings, by pooling a language model's hidden states."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

import numpy as np

from ownword.errors import require
from ownword.modelfile import Arrays, Graph
from ownword.networks.config import Architecture, Pooling
from ownword.runtime.sequences import Sequences, each_reduced
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats, Indices
from ownword.text.files import one_line
from ownword.text.sentences import each_line
from ownword.text.tokenizers import END, Tokenizer

TextPooling = Literal["weighted", Pooling]
POOLINGS = get_args(TextPooling)

_HALF_WEIGHT = 2  # for a token that is this many times as common as the average


def states_graph(graphs: dict[str, Graph], precision: str) -> Graph:
    """It reads whole texts. A file need not hold it, but making it takes longer than starting."""
    if graph := graphs.get(f"states/{precision}"):
        return graph
    from ownword.runtime.unrolling import unrolled

    return unrolled(graphs[precision])


class Embedder:
    def __init__(
        self, states: Graph, weights: Arrays, tokenizer: Tokenizer, size: Architecture
    ) -> None:
        self._session = open_session(states, weights, parallel=False)
        self._tokenizer, self._width = tokenizer, size.hidden
        layer = size.hidden * (2 if size.cell == "lstm" else 1)  # of the state; h is first
        zeros = np.zeros((1, layer * size.layers), np.float32)
        self._top = slice(zeros.size - layer, zeros.size - layer + size.hidden)
        self._start = self._states(np.array([[END]]), zeros)[0]  # a line is read after an end token
        # Rare tokens say most (Arora et al., 2017), and the output's bias knows which they are.
        commonness = np.exp(weights["output.bias"].astype(np.float32))
        self._worth = 1 / (1 + commonness / (_HALF_WEIGHT * commonness.mean()))

    def __call__(self, texts: Sequence[str], pooling: TextPooling) -> Floats:
        require(pooling in POOLINGS, f"pooling must be one of: {', '.join(POOLINGS)}")
        # A word then has the same subwords anywhere. A lone name or formula keeps its case.
        is_plain = pooling == "weighted" and self._tokenizer.kind == "subword"
        if is_plain:
            texts = [text.lower() if " " in text else text for text in map(one_line, texts)]
        lines = each_line(self._tokenizer, texts, lead=" " * is_plain)
        return each_reduced(partial(self._pooled, pooling), lines, self._width)

    def _pooled(self, pooling: TextPooling, lines: Sequences) -> Floats:
        tokens = np.array(lines, np.int64).T[:-1]  # (time, batch), without the end tokens
        start: Floats = self._start.repeat(len(lines), axis=0)
        if not len(tokens):
            return start[:, self._top]
        h = self._states(tokens, start)[:, :, self._top]
        if pooling == "weighted":
            worth = self._worth[tokens]
            return np.asarray(np.einsum("tb,tbh->bh", worth / worth.cumsum(axis=0)[-1], h))
        return np.asarray(h[-1] if pooling == "final" else getattr(h, pooling)(axis=0))

    def _states(self, tokens: Indices, start: Floats) -> Floats:
        if len(start) > 1:
            distinct, places = np.unique(tokens, return_inverse=True)
        else:  # too few would repeat to pay for finding them
            distinct, places = tokens[:, 0], np.arange(len(tokens))[:, None]
        inputs = {"tokens": distinct, "places": places, "start": start}
        states: Floats = self._session.run(["states"], inputs)[0]
        return states
