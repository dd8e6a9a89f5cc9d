"""Predicting the next token, by truncated backpropagation through time."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ownword.errors import require
from ownword.language.batches import BpttBatches
from ownword.language.embedding import states_graph
from ownword.language.model import LanguageModel
from ownword.modelfile import Arrays, Graph, to_float16
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.runtime.quantize import ANY, BOUNDED
from ownword.runtime.stepper import OUTPUTS
from ownword.runtime.unrolling import sampling_loop
from ownword.text.tokenizers import END
from ownword.training.distributed import SINGLE_PROCESS, Group
from ownword.training.export import export
from ownword.training.report import Report
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, divergence_threshold

# A saved model starts from the zero state and a newline, so training must show it that start.
# Between separate lines nothing is lost by it; a stream gives up its context only now and then.
_RESTART_CHANCE = {"lines": 1.0, "stream": 0.1}
_LOOPED_VOCABULARY = 1024  # with more tokens, a step takes far longer than a call


class LanguageTask(Task[LanguageModel]):
    network: LanguageNetwork

    def __init__(
        self,
        network: LanguageNetwork,
        untrained: LanguageModel,
        batches: BpttBatches,
        softmax: SampledSoftmax,
        config: TrainerConfig,
        valid: str,
        group: Group = SINGLE_PROCESS,
    ) -> None:
        """The graphs of `untrained` hold no weights, so they serve each check and the result."""
        super().__init__()
        require(
            batches.batch >= group.size,
            f"a batch of {batches.batch} is too few to share",
            "use fewer processes",
        )
        self.network, self.title = network, str(network.architecture)
        self.untrained, self.batches, self.softmax = untrained, batches, softmax
        self.config, self.valid, self.group = config, valid, group
        self.state: Tensor = nn.Buffer(self.network.initial_state(batches.batch))
        self.divergence_loss = divergence_threshold(network.architecture.vocabulary)

    def hidden_layers(self) -> list[nn.Module]:
        return [self.network.layers, self.network.projection]

    def forward(self, step: int) -> Tensor:
        """Each process of a group learns from its own columns of rank 0's window."""
        group, batch = self.group, self.batches.batch
        window, own = group.broadcast(torch.as_tensor(self.batches[step])), group.shard(batch)
        restarts = torch.rand(batch) < _RESTART_CHANCE[self.batches.layout]
        before = self.state * ~((window[0] == END) & restarts)[:, None]
        inputs, targets = window[:-1, own], window[1:, own]  # (time, batch)
        features, after = self.network(inputs, before[:, :, own])
        # The state goes on; the gradient stops here. The checkpoint needs all of it.
        self.state.zero_()[:, :, own] = after.detach()
        group.all_reduce(self.state)
        loss: Tensor = self.softmax(features.flatten(0, 1), self.network.output, targets.flatten())
        return loss * (inputs.shape[1] * group.size / batch)  # shares may differ by a column

    def validate(self, weights: Arrays) -> tuple[float, str]:
        """On the path that the saved model will run."""
        return self.with_weights(weights).evaluate(text=self.valid).nats_per_token, ""

    def finish(self, report: Report, best: Arrays) -> LanguageModel:
        return self.with_weights(best)

    def with_weights(self, weights: Arrays) -> LanguageModel:
        return replace(self.untrained, weights=to_float16(weights), is_bundled=False)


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
    graphs["states/int8"] = states_graph(graphs, "int8")
    if network.architecture.vocabulary <= _LOOPED_VOCABULARY:
        graphs["sampling/int8"] = sampling_loop(graphs["int8"])
    return graphs
