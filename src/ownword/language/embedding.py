"""A vector for a text, from the states that a language model has in reading it."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, get_args

import numpy as np

from ownword.errors import require
from ownword.inputs.sentences import each_line
from ownword.inputs.text import one_line
from ownword.inputs.tokenizers import END, Tokenizer
from ownword.modelfile import Arrays, Graph
from ownword.networks.settings import Architecture, Pooling
from ownword.runtime.sequences import Sequences, each_reduced
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats

TextPooling = Literal["weighted", Pooling]
POOLINGS = get_args(TextPooling)

_HALF_WEIGHT = 2  # for a token that is this many times as common as the average


class Embedder:
    def __init__(
        self, step: Graph, weights: Arrays, tokenizer: Tokenizer, size: Architecture
    ) -> None:
        from ownword.runtime.unrolling import unrolled  # onnx is slow to import

        self._session = open_session(unrolled(step), weights, parallel=False)
        self._tokenizer, self._width = tokenizer, size.hidden
        layer = size.hidden * (2 if size.cell == "lstm" else 1)  # of the state; h is first
        self._state = layer * size.layers
        self._top = slice(self._state - layer, self._state - layer + size.hidden)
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
        tokens = np.empty((len(lines[0]), len(lines)), np.int64)
        tokens[0], tokens[1:] = END, np.array(lines).T[:-1]  # a line is read after an end token
        if len(lines) > 1:
            distinct, places = np.unique(tokens, return_inverse=True)
        else:
            distinct, places = tokens[:, 0], np.arange(len(tokens))[:, None]
        start = np.zeros((len(lines), self._state), np.float32)
        (states,) = self._session.run(None, {"tokens": distinct, "places": places, "start": start})
        first = min(len(tokens) - 1, 1)  # an empty text has only the state after the end token
        h: Floats = states[first:, :, self._top]
        if pooling == "weighted":
            worth = self._worth[tokens[first:]]
            return np.einsum("tb,tbh->bh", worth / worth.cumsum(axis=0)[-1], h)  # type: ignore[no-any-return]
        return h[-1] if pooling == "final" else getattr(h, pooling)(axis=0)  # type: ignore[no-any-return]
