"""A transformer that reads many texts at once, and their shared beginnings only once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

import numpy as np

from ownword.modelfile import Arrays, Graph
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, rotated
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats

_MOST_CACHED = 400  # tokens


@dataclass(eq=False, slots=True)
class _Node:
    token: int
    position: int
    children: dict[int, _Node] = field(default_factory=dict)
    keys_and_values: Floats | None = None  # (blocks, 1, 2 * key heads, 1, head width)


class PrefixTree:
    """Its key-value cache is a trie of tokens. One pass reads all the branches that are new."""

    def __init__(self, graph: Graph, weights: Arrays) -> None:
        self._session = open_session(graph, weights, parallel=True, takes_turns=True)
        self._table = weights["output.weight" + INT8_SUFFIX]  # (width, vocabulary)
        self._scales = weights["output.weight" + SCALE_SUFFIX]
        (past,) = (each for each in self._session.get_inputs() if each.name == "past")
        self._no_past = np.empty((*past.shape[:3], 0, past.shape[4]), np.float32)
        self._root, self._cached, self._lock = _Node(-1, -1), 0, Lock()

    def next_tokens(self, texts: Sequence[Sequence[int]]) -> Floats:
        """(texts, vocabulary): the probabilities of the token after each."""
        with self._lock:
            paths = list(map(self._path, texts))
            nodes = dict.fromkeys(node for path in paths for node in path)
            ends = {path[-1] for path in paths}
            old = [node for node in nodes if node.keys_and_values is not None and node not in ends]
            column = {node: index for index, node in enumerate(old)}
            new = [node for node in nodes if node not in column]
            column |= {node: index for index, node in enumerate(new, len(old))}

            sees = np.zeros((len(column), len(column)), np.bool_)
            for path in paths:
                line = np.array([column[node] for node in path])
                for depth in np.flatnonzero(line >= len(old)):
                    sees[line[depth], line[: depth + 1]] = True
            tokens = [node.token for node in new]
            past = [self._no_past, *(node.keys_and_values for node in old)]
            inputs = {
                "x": rotated((self._table[:, tokens] * self._scales[tokens]).T),
                "positions": np.array([[node.position for node in new]], np.int64),
                "mask": sees[None, len(old) :],
                "past": np.concatenate(past, axis=3),  # type: ignore[arg-type]
                "wanted": np.array([column[path[-1]] - len(old) for path in paths], np.int64),
            }
            log_probs, present = self._session.run(None, inputs)
            for index, node in enumerate(new):
                node.keys_and_values = present[:, :, :, index : index + 1].copy()
            self._cached += len(new)
            if self._cached > _MOST_CACHED:
                self._keep_only(nodes)
        return np.asarray(np.exp(log_probs, out=log_probs))

    def _path(self, tokens: Sequence[int]) -> list[_Node]:
        node, path = self._root, []
        for token in tokens:
            if token not in node.children:
                node.children[token] = _Node(token, node.position + 1)
            path.append(node := node.children[token])
        return path

    def _keep_only(self, nodes: dict[_Node, None]) -> None:
        for node in (self._root, *nodes):
            node.children = {token: each for token, each in node.children.items() if each in nodes}
        self._cached = len(nodes)
