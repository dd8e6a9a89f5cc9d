"""Predicting the next token, as a task for the training loop."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ownword.inputs.tokenizers import END, Ids
from ownword.language.batches import Batches
from ownword.modelfile import Arrays, Graph
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.runtime.quantize import ANY, BOUNDED
from ownword.runtime.stepper import OUTPUTS
from ownword.training.export import export
from ownword.training.loop import Task, hopeless_among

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
        judge: Callable[[Arrays], tuple[float, str]],
    ) -> None:
        super().__init__()
        self.network = network
        self.softmax = softmax
        self.batches = batches
        self.judge = judge
        self.state: Tensor = nn.Buffer(self.network.initial_state(batches.batch))
        self.hopeless_loss = hopeless_among(network.architecture.vocabulary)

    def matrices(self) -> list[Tensor]:
        layers = [*self.network.layers.parameters(), *self.network.projection.parameters()]
        return [weight for weight in layers if weight.ndim == 2]

    def loss(self, step: int) -> Tensor:
        window = torch.from_numpy(self.batches[step])
        inputs, targets = window[:-1], window[1:]  # (time, batch)
        lucky = torch.rand(self.batches.batch) < _RESTART_CHANCE[self.batches.layout]
        self.state[:, :, (inputs[0] == END) & lucky] = 0
        features, state = self.network(inputs, self.state)
        self.state = state.detach()  # the state goes on; the gradient stops here
        return self.softmax(features.flatten(0, 1), self.network.output, targets.flatten())

    def validate(self, weights: Arrays) -> tuple[float, str]:
        return self.judge(weights)


def token_counts(ids: Ids, vocabulary: int) -> Tensor:
    """How often each token occurs, and never quite zero."""
    return torch.bincount(torch.from_numpy(ids), minlength=vocabulary) + 0.1


def step_graphs(network: LanguageNetwork) -> dict[str, Graph]:
    state = network.initial_state(1).view(1, -1)
    inputs = {"tokens": torch.tensor([END]), "state": state}
    # Every recurrent matrix but the very first multiplies some h, which tanh has bounded.
    recurrent = [name for name, _ in network.layers.named_parameters("layers") if "weight" in name]
    return export(
        network,
        network.step,
        inputs,
        OUTPUTS,
        lambda name: BOUNDED if name in recurrent[1:] else ANY,
    )
