"""Predicting each token of a target from its source, as a task for the training loop."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ownword.inputs.tokenizers import END, Ids
from ownword.modelfile import Arrays, Graph
from ownword.networks.cells import CELLS
from ownword.networks.encoder import within
from ownword.networks.responder import ResponderNetwork
from ownword.runtime.quantize import ANY, BOUNDED
from ownword.runtime.stepper import OUTPUTS
from ownword.training.batches import LikeLengths, padded
from ownword.training.export import export
from ownword.training.loop import Task, hopeless_among

Pair = tuple[Ids, Ids]

_SMOOTHING = 0.1  # of the labels (Szegedy et al., 2016)


class Replying(Task):
    network: ResponderNetwork

    def __init__(
        self,
        network: ResponderNetwork,
        pairs: list[Pair],
        batches: LikeLengths,
        valid: list[Pair],
        sample: Callable[[Arrays], str],
    ) -> None:
        super().__init__()
        self.network, self.pairs, self.batches, self.sample = network, pairs, batches, sample
        self.title = str(network.shape)
        self.valid = sorted(valid, key=lambda pair: len(pair[1]))
        self.hopeless_loss = hopeless_among(network.shape.target_vocabulary)

    def matrices(self) -> list[Tensor]:
        network = self.network
        layers = (network.encoder, network.decoder, network.blend)
        return [weight for part in layers for weight in part.parameters() if weight.ndim == 2]

    def forward(self, step: int) -> Tensor:
        return self._losses([self.pairs[row] for row in self.batches[step]], _SMOOTHING).mean()

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        self.eval()
        starts = range(0, len(self.valid), 32)
        losses = torch.cat([self._losses(self.valid[start : start + 32], 0) for start in starts])
        self.train()
        return losses.mean().item(), self.sample(weights)

    def _losses(self, pairs: Sequence[Pair], smoothing: float) -> Tensor:
        """One for each token of the targets. The decoder is shown the right ones before it."""
        sources, replies = zip(*pairs, strict=True)
        targets, lengths = padded(replies)
        features = self.network(*padded(sources), F.pad(targets[:-1], (0, 0, 1, 0), value=END))
        (rows,) = within(targets, lengths).flatten().nonzero(as_tuple=True)
        logits = self.network.output(features.flatten(0, 1).index_select(0, rows))
        with torch.autocast("cpu", enabled=False):  # widening the logits would take a third longer
            return F.cross_entropy(
                logits, targets.flatten()[rows], reduction="none", label_smoothing=smoothing
            ).float()


def responder_graphs(network: ResponderNetwork) -> dict[str, Graph]:
    """The "encoder", and the decoder's step in each precision."""
    source = {"inputs": torch.zeros(3, 1, dtype=torch.long), "lengths": torch.tensor([3])}
    encoder = export(network, network.encode, source, ["memory"], lambda _: None, {"memory": [3]})[
        "float32"
    ]
    shape = network.shape
    step = {
        "tokens": torch.tensor([END, END]),
        "state": torch.zeros(2, shape.layers * CELLS[shape.cell].state_parts * shape.width),
        "memory": network.encode(*source.values()).detach(),
    }
    return {"encoder": encoder} | export(
        network,
        network.step,
        step,
        OUTPUTS,
        lambda name: BOUNDED if "weight_hh" in name else ANY,
        {"memory": [3]},
    )
