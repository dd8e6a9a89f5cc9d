"""Cutting tokens into the windows that truncated backpropagation learns from."""

import numpy as np
from numpy.typing import NDArray

from ownword.inputs.corpus import Layout
from ownword.inputs.tokenizers import END, Ids


class Batches:
    """Each epoch lays the text out in `batch` columns and reads down them, `unroll` at a time.

    Separate lines are shuffled and laid end to end, so no arithmetic goes on padding. A window
    depends only on the seed and its step, which is what lets a run resume exactly.
    """

    def __init__(
        self, ids: Ids, layout: Layout, unknown: int | None, batch: int, unroll: int, seed: int
    ) -> None:
        self.ids, self.layout, self.unknown, self.seed = ids, layout, unknown, seed
        self.batch, self.unroll = batch, unroll
        self.per_epoch = steps_per_epoch(len(ids), batch, unroll)
        self._epoch = -1
        self._columns = np.empty((0, batch), np.int32)

    def __getitem__(self, step: int) -> NDArray[np.int64]:
        """(unroll + 1, batch): the inputs and, shifted by one, their targets."""
        epoch, index = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            self._epoch, self._columns = epoch, self._lay_out(epoch)
        start = index * self.unroll
        return self._columns[start : start + self.unroll + 1].astype(np.int64)

    def _lay_out(self, epoch: int) -> Ids:
        random = np.random.default_rng([self.seed, epoch])
        ids = _shuffle_lines(self.ids, random) if self.layout == "lines" else self.ids
        ids = np.roll(ids, random.integers(len(ids)))  # windows begin elsewhere each epoch
        if self.unknown is not None:
            # Tokens seen once are the best guide to where unseen ones turn up (Good, 1953).
            (rare,) = np.nonzero(np.bincount(ids)[ids] == 1)
            ids[rare[random.random(len(rare)) < 0.5]] = self.unknown
        # The text wraps around to fill the last window, and each column ends on the next's start.
        height = self.per_epoch * self.unroll
        ids = np.resize(ids, height * self.batch + 1)
        return np.lib.stride_tricks.sliding_window_view(ids, height + 1)[::height].T


def steps_per_epoch(tokens: int, batch: int, unroll: int) -> int:
    return -(-tokens // (batch * unroll))


def _shuffle_lines(ids: Ids, random: np.random.Generator) -> Ids:
    ends = np.flatnonzero(ids == END) + 1
    order = random.permutation(len(ends))
    lengths = np.diff(ends, prepend=0)[order]
    moves = ends[order] - np.cumsum(lengths)  # from where each line will be to where it is
    shuffled: Ids = ids[np.arange(len(ids)) + np.repeat(moves, lengths)]
    return shuffled
