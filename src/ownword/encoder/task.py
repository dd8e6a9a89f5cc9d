"""Choosing a label, as a task for the training loop."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.encoder.calibration import held_out_loss
from ownword.encoder.lessons import Lessons, Rows
from ownword.modelfile import Arrays
from ownword.networks.cells import UnitDropout
from ownword.networks.encoder import ClassifierNetwork
from ownword.runtime.sequences import Sequences
from ownword.runtime.stepper import Floats
from ownword.training.batches import LikeLengths, padded
from ownword.training.loop import Task, hopeless_among

_SMOOTHING = 0.1  # of the labels; it also keeps a fit on one scale, however long the run
_HELD_OUT, _MOST_HELD_OUT = 0.15, 1000
_FEWEST_TO_SPARE = 4  # different examples of a label
_HELD_UNTIL = 0.76  # of the run


class Labelling(Task):
    """Some examples are held out to calibrate the probabilities, and learnt at the end."""

    network: ClassifierNetwork

    def __init__(
        self,
        network: ClassifierNetwork,
        lessons: Lessons,
        batch: int,
        seed: int,
        logits: Callable[[Arrays, Sequences], Floats],
    ) -> None:
        super().__init__()
        self.network, self.lessons, self.seed, self.logits = network, lessons, seed, logits
        self.title, self.drop = str(network.shape), UnitDropout(0.1)
        everything, lengths = np.arange(len(lessons.targets)), lessons.lengths
        self.held_out = _held_out(lessons)
        self.judged = self.held_out if len(self.held_out) else everything[:_MOST_HELD_OUT]
        self.early, self.late = (
            (rows, LikeLengths([lengths[row] for row in rows], batch, seed))
            for rows in (np.setdiff1d(everything, self.held_out), everything)
        )
        self.verdict: Tensor = nn.Buffer(torch.zeros(3))  # the loss, temperature and accuracy
        self.hopeless_loss = hopeless_among(len(lessons.labels) + 1)

    def matrices(self) -> list[Tensor]:
        return [weight for weight in self.network.reader.parameters() if weight.ndim == 2]

    def forward(self, step: int) -> Tensor:
        lessons, manner = self.lessons, self.lessons.manner
        among, batches = self.early if self._is_holding_out else self.late
        rows = among[batches[step]]
        if batches.per_epoch == 1:  # too few to fill a batch, but repeats will be varied
            rows = np.tile(rows, -(-batches.size // len(rows)))
        decoys = round(manner.decoys * len(rows))
        chance = np.random.default_rng([self.seed, step])
        inputs, lengths = padded(lessons.batch(rows, decoys, chance))
        targets = np.full(len(lengths), len(lessons.labels))
        targets[: len(rows)] = lessons.targets[rows]

        x = self.network.embedding(inputs)  # (time, batch, embedding)
        noise = manner.noise * torch.randn_like(x) if manner.noise else 0
        x = self.drop(x * (torch.rand(*x.shape[:2], 1) >= manner.blanked)) + noise
        _, logits = self.network.from_embedded(x, lengths)
        return F.cross_entropy(logits, torch.as_tensor(targets), label_smoothing=_SMOOTHING)

    def validate(self, weights: Arrays) -> tuple[float, str]:
        if not self._is_holding_out:
            return self.verdict[0].item(), "now learning the held-out examples too"
        targets = self.lessons.targets[self.judged]
        logits = self.logits(weights, [self.lessons.sequences[row] for row in self.judged])[:, :-1]
        loss, temperature = held_out_loss(logits, targets)
        accuracy = float(np.mean(logits.argmax(axis=1) == targets))
        self.verdict = torch.tensor([loss, temperature if len(self.held_out) else 1, accuracy])
        return loss, f"accuracy {accuracy:.1%}"

    @property
    def _is_holding_out(self) -> bool:
        return self.progress < _HELD_UNTIL or not len(self.held_out) or not self.verdict.any()


def _held_out(lessons: Lessons) -> Rows:
    """A like share of each label's examples. Copies of an example stay together."""
    copies: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, (sequence, target) in enumerate(zip(lessons.sequences, lessons.targets, strict=True)):
        copies[target][zlib.crc32(sequence.tobytes())].append(row)
    share = min(_HELD_OUT, _MOST_HELD_OUT / len(lessons.targets))
    held: list[int] = []
    for rows in copies.values():
        if len(rows) >= _FEWEST_TO_SPARE:
            held += [
                row for key in sorted(rows)[: math.ceil(share * len(rows))] for row in rows[key]
            ]
    return np.array(held, np.intp)
