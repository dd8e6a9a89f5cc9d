"""Cutting tokens into windows for truncated backpropagation through time (BPTT)."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ownword.text.corpus import Layout
from ownword.text.tokenfile import Tokens
from ownword.text.tokenizers import END, Ids

SECTION = 1 << 22  # tokens in memory at a time
_PIECES = 256  # of a long text, from all over it, in each section
_LONGEST_LINE = 2048  # tokens to look through, for a line's end at which to cut a piece


class BpttBatches:
    """Lays a section of the text out in `batch` columns and reads down them, `unroll` at a time.

    Separate lines are shuffled and laid end to end, so no arithmetic goes on padding. A window
    depends only on the seed and its step, which is what lets a run resume exactly.
    """

    def __init__(
        self,
        ids: Tokens,
        layout: Layout,
        batch: int,
        unroll: int,
        seed: int,
        unknown: int | None = None,
        seen_once: ArrayLike = (),
    ) -> None:
        """Half of the tokens that are `seen_once` become `unknown`."""
        self.ids, self.layout, self.batch, self.unroll, self.seed = ids, layout, batch, unroll, seed
        self.unknown, self.seen_once = unknown, seen_once
        self.per_epoch = steps_per_epoch(len(ids), batch, unroll)
        self._sections = sections = min(-(-len(ids) // SECTION), self.per_epoch)
        self._first_steps = [self.per_epoch * index // sections for index in range(sections + 1)]
        self._in_hand = -1, -1
        self._columns = np.empty((0, batch), np.int32)

    def __getitem__(self, step: int) -> NDArray[np.int64]:
        """(unroll + 1, batch): the inputs and, shifted by one, their targets."""
        epoch, index = divmod(step, self.per_epoch)
        section = bisect_right(self._first_steps, index) - 1
        if (epoch, section) != self._in_hand:
            self._in_hand, self._columns = (epoch, section), self._lay_out(epoch, section)
        start = (index - self._first_steps[section]) * self.unroll
        return self._columns[start : start + self.unroll + 1].astype(np.int64, order="C")

    def seen(self, steps: int) -> Iterator[Ids]:
        """Each section that so many steps have read from."""
        reached = (index for index, first in enumerate(self._first_steps[:-1]) if first < steps)
        return (self._section(0, index) for index in reached)

    def _lay_out(self, epoch: int, section: int) -> Ids:
        random = np.random.default_rng([self.seed, epoch, section])
        ids = self._section(epoch, section)
        ids = _shuffle_lines(ids, random) if self.layout == "lines" else ids
        ids = np.roll(ids, random.integers(len(ids)))  # windows begin elsewhere each epoch
        if self.unknown is not None:
            # Tokens seen once are the best guide to where unseen ones turn up (Good, 1953).
            (rare,) = np.nonzero(np.isin(ids, self.seen_once))
            ids[rare[random.random(len(rare)) < 0.5]] = self.unknown
        # The text wraps around to fill the last window, and each column ends on the next's start.
        height = (self._first_steps[section + 1] - self._first_steps[section]) * self.unroll
        ids = np.resize(ids, height * self.batch + 1)
        return np.lib.stride_tricks.sliding_window_view(ids, height + 1)[::height].T

    def _section(self, epoch: int, section: int) -> Ids:
        if self._sections == 1:
            return self.ids[:]
        order = np.random.default_rng([epoch, self.seed]).permutation(self._sections * _PIECES)
        pieces = order.reshape(self._sections, _PIECES)[section].tolist()
        return np.concatenate([self.ids[self._cut(n) : self._cut(n + 1)] for n in pieces])

    def _cut(self, piece: int) -> int:
        """Where a piece begins: after a line's end, if one is near."""
        even = len(self.ids) * piece // (self._sections * _PIECES)
        reach = min(_LONGEST_LINE, len(self.ids) // (self._sections * _PIECES) // 2)
        return even and even + int(np.argmax(self.ids[even - 1 : even + reach] == END))


def steps_per_epoch(tokens: int, batch: int, unroll: int) -> int:
    return -(-tokens // (batch * unroll))


def _shuffle_lines(ids: Ids, random: np.random.Generator) -> Ids:
    ends = np.r_[np.flatnonzero(ids[:-1] == END) + 1, len(ids)]
    order = random.permutation(len(ends))
    lengths = np.diff(ends, prepend=0)[order]
    moves = ends[order] - np.cumsum(lengths)  # from where each line will be to where it is
    shuffled: Ids = ids[np.arange(len(ids)) + np.repeat(moves, lengths)]
    return shuffled
