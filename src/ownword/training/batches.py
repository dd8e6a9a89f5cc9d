"""Bucketing whole examples by length, and padding them into batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_BLUR = 0.03  # of the lengths, so that an example has other neighbours in each epoch


class BucketSampler:
    """Examples of like length go together, so little is padded.

    A batch depends only on the seed and the step, which makes resuming exact.
    """

    def __init__(self, lengths: Sequence[int], size: int, seed: int) -> None:
        self.lengths, self.size, self.seed = np.array(lengths), size, seed
        self.per_epoch = max(len(lengths) // size, 1)
        self._epoch, self._batches = -1, list[NDArray[np.intp]]()

    def __getitem__(self, step: int) -> NDArray[np.intp]:
        epoch, index = divmod(step, self.per_epoch)
        if epoch != self._epoch:
            rng = np.random.default_rng([self.seed, epoch])
            order = np.argsort(self.lengths * rng.lognormal(0, _BLUR, len(self.lengths)))
            ends = self.lengths[order].cumsum()
            before = np.arange(1, self.per_epoch)
            cuts = ends.searchsorted(before * ends[-1] / self.per_epoch)  # as many steps in each
            # A very long example must not leave the next batch empty.
            cuts = np.minimum(cuts, len(order) - before[::-1])
            batches = np.split(order, np.maximum.accumulate((cuts - before).clip(0)) + before)
            self._epoch = epoch
            self._batches = [batches[place] for place in rng.permutation(self.per_epoch)]
        return self._batches[index]


def padded(sequences: Sequence[NDArray[Any]]) -> tuple[Tensor, Tensor]:
    """(time, batch, ...) with zeros after each sequence, and their lengths."""
    lengths, first = [len(sequence) for sequence in sequences], sequences[0]
    dtype = np.int64 if first.dtype.kind == "i" else np.float32
    batch = np.zeros((max(lengths), len(sequences), *first.shape[1:]), dtype)
    for column, sequence in enumerate(sequences):
        batch[: len(sequence), column] = sequence
    return torch.as_tensor(batch), torch.tensor(lengths)
