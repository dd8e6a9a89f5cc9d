"""Predicting the next token, as a task for the training loop."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ownword.errors import require
from ownword.inputs.tokenizers import END
from ownword.language.batches import Batches
from ownword.language.embedding import states_graph
from ownword.modelfile import Arrays, Graph
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.runtime.quantize import ANY, BOUNDED
from ownword.runtime.stepper import OUTPUTS
from ownword.training.export import export
from ownword.training.loop import Task, hopeless_among
from ownword.training.team import ALONE, Team

Judge = Callable[[Arrays], tuple[float, str]]  # as `validate` is called

# A saved model starts from the zero state and a newline, so training must show it that start.
# Between separate lines nothing is lost by it; a stream gives up its context only now and then.
_RESTART_CHANCE = {"lines": 1.0, "stream": 0.1}


class NextToken(Task):
    network: LanguageNetwork

    def __init__(
        self,
        network: LanguageNetwork,
        batches: Batches,
        softmax: SampledSoftmax,
        judge: Judge,
        team: Team = ALONE,
    ) -> None:
        super().__init__()
        require(
            batches.batch >= team.size,
            f"a batch of {batches.batch} is too few to share; use fewer processes",
        )
        self.network, self.title = network, str(network.architecture)
        self.softmax, self.batches, self.judge, self.team = softmax, batches, judge, team
        self.state: Tensor = nn.Buffer(self.network.initial_state(batches.batch))
        self.hopeless_loss = hopeless_among(network.architecture.vocabulary)

    def matrices(self) -> list[Tensor]:
        layers = [*self.network.layers.parameters(), *self.network.projection.parameters()]
        return [weight for weight in layers if weight.ndim == 2]

    def forward(self, step: int) -> Tensor:
        """Each process of a team learns from its own columns of the leader's window."""
        team, batch = self.team, self.batches.batch
        window, own = team.leaders(torch.as_tensor(self.batches[step])), team.share_of(batch)
        lucky = torch.rand(batch) < _RESTART_CHANCE[self.batches.layout]
        before = self.state * ~((window[0] == END) & lucky)[:, None]
        inputs, targets = window[:-1, own], window[1:, own]  # (time, batch)
        features, after = self.network(inputs, before[:, :, own])
        # The state goes on; the gradient stops here. The leader's checkpoint needs all of it.
        self.state.zero_()[:, :, own] = after.detach()
        team.summed(self.state)
        loss: Tensor = self.softmax(features.flatten(0, 1), self.network.output, targets.flatten())
        return loss * (inputs.shape[1] * team.size / batch)  # shares may differ by a column

    def validate(self, weights: Arrays) -> tuple[float, str]:
        return self.judge(weights)


def smoothed(counts: NDArray[np.int64]) -> Tensor:
    """How often each token occurs, and never quite zero."""
    return torch.from_numpy(counts) + 0.1


def step_graphs(network: LanguageNetwork) -> dict[str, Graph]:
    state = network.initial_state(1).view(1, -1)
    inputs = {"tokens": torch.tensor([END]), "state": state}
    # Every recurrent matrix but the very first multiplies some h, which tanh has bounded.
    recurrent = [name for name, _ in network.layers.named_parameters("layers") if "weight" in name]
    graphs = export(
        network,
        network.step,
        inputs,
        OUTPUTS,
        lambda name: BOUNDED if name in recurrent[1:] else ANY,
    )
    return graphs | {"states/int8": states_graph(graphs, "int8")}
