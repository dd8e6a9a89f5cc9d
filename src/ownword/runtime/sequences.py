"""Running a network that takes whole sequences."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ownword.modelfile import Arrays, Graph
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats

Sequences = Sequence[NDArray[Any]]  # each is (time,) tokens or (time, features)

CORES = min(os.cpu_count() or 1, 16)
_STEPS_AT_ONCE = 2048  # in all the sequences of a batch


def on_all_cores[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    if len(items) <= 1:
        return list(map(work, items))
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(work, items))


def each_reduced(reduce: Callable[[Sequences], Floats], sequences: Sequences, width: int) -> Floats:
    """A row for each sequence. `reduce` is given batches of one length, so nothing is padded."""
    result = np.empty((len(sequences), width), np.float32)

    def fill(rows: list[int]) -> None:
        result[rows] = reduce([sequences[row] for row in rows])

    on_all_cores(fill, list(_equal_lengths(sequences)))
    return result


def _equal_lengths(sequences: Sequences) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, sequence in enumerate(sequences):
        by_length[len(sequence)].append(row)
    for length, rows in by_length.items():
        size = max(_STEPS_AT_ONCE // length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


class WholeSequences:
    """Holds no state of its own, so threads can share it."""

    def __init__(self, graph: Graph, weights: Arrays) -> None:
        self._session = open_session(graph, weights, parallel=False)

    def each(self, sequences: Sequences) -> list[tuple[Floats, ...]]:
        """For each sequence, its row of every output."""
        groups = list(_equal_lengths(sequences))
        outputs = on_all_cores(lambda rows: self.batch([sequences[row] for row in rows]), groups)
        by_row = {
            row: tuple(output[place] for output in some)
            for rows, some in zip(groups, outputs, strict=True)
            for place, row in enumerate(rows)
        }
        return [by_row[row] for row in range(len(sequences))]

    def batch(self, sequences: Sequences) -> list[Floats]:
        """The graph's outputs, for sequences of one length."""
        inputs = np.stack(
            sequences, axis=1, dtype=np.float32 if sequences[0].ndim > 1 else np.int64
        )
        lengths = np.full(len(sequences), len(inputs), np.int64)
        outputs: list[Floats] = self._session.run(None, {"inputs": inputs, "lengths": lengths})
        return outputs
