"""Fine-tuning a language model on other lines, with any new tokens that they need."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ownword.language.batches import BpttBatches
from ownword.language.model import LanguageModel
from ownword.language.task import LanguageTask, smoothed, step_graphs
from ownword.modelfile import Arrays
from ownword.networks.config import Dropout
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.text.tokenfile import counts_of
from ownword.text.tokenizers import Tokenizer
from ownword.training.report import Report
from ownword.training.schedule import TrainerConfig

_UNROLL, _SOFTMAX_SIZE = 32, 1024
_FEWEST_STEPS = 100
_DROPOUT = Dropout(inputs=0.1, outputs=0.15)


@dataclass(frozen=True)
class FineTuningSet:
    text: str  # read once, with its lines shuffled
    valid: str
    tokenizer: Tokenizer  # the base's, or an extension of it
    rate: float
    embedding_share: float  # of that rate; the higher, the more is forgotten of absent words
    largest_batch: int = 64
    dropout: Dropout = _DROPOUT
    weight_decay: float = 0.0


class FineTuning(LanguageTask):
    def __init__(self, base: LanguageModel, data: FineTuningSet, seed: int) -> None:
        tokenizer, ids = data.tokenizer, data.tokenizer.encode(data.text)
        batch = min(max(len(ids) // (_UNROLL * _FEWEST_STEPS), 2), data.largest_batch)
        batches = BpttBatches(ids, "lines", batch, _UNROLL, seed)
        uses = smoothed(counts_of(ids, len(tokenizer)))
        network = with_vocabulary(base, tokenizer, uses / len(ids), data.dropout)
        graphs = step_graphs(network)
        model = replace(base, architecture=network.architecture, tokenizer=tokenizer, graphs=graphs)
        softmax = SampledSoftmax(drawn_from(uses, len(ids), network), _SOFTMAX_SIZE)
        config = TrainerConfig(
            batches.per_epoch, 2, data.rate, data.embedding_share, data.weight_decay
        )
        super().__init__(network, model, batches, softmax, config, data.valid)

    def finish(self, report: Report, best: Arrays) -> LanguageModel:
        model = self.with_weights(best)
        return replace(model, lexicon=model.known_words().respelt(model.tokenizer))


def drawn_from(uses: Tensor, tokens: int, network: LanguageNetwork) -> Tensor:
    """Tokens that a text lacks must still be drawn, or nothing would hold them in place."""
    return uses + 0.3 * tokens * network.output.bias.detach().softmax(0)


def with_vocabulary(
    base: LanguageModel, tokenizer: Tokenizer, frequencies: Tensor, dropout: Dropout
) -> LanguageNetwork:
    """The base's network. A new token starts as the mean of the old ones that spelt it."""
    network = LanguageNetwork(replace(base.architecture, vocabulary=len(tokenizer)), dropout)
    known = len(base.tokenizer)
    pieces = [base.tokenizer.encode(token) for token in tokenizer.tokens[known:]]
    with torch.no_grad():
        for name, weight in network.named_parameters():
            old = torch.tensor(base.weights[name], dtype=torch.float32)
            weight[: len(old)] = old
            if len(weight) > len(old):
                weight[known:] = torch.stack([old[spelling].mean(0) for spelling in pieces])
        network.output.bias[known:] = frequencies[known:].log()
    return network
