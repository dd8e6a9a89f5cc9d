"""Training a finished model's network further, on other lines."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch

from ownword.inputs.tokenfile import counts_of
from ownword.inputs.tokenizers import Tokenizer
from ownword.language.batches import Batches
from ownword.language.model import LanguageModel
from ownword.language.task import NextToken, smoothed, step_graphs
from ownword.modelfile import Arrays, halved
from ownword.networks.language import LanguageNetwork
from ownword.networks.settings import Dropout
from ownword.networks.softmax import SampledSoftmax
from ownword.training.hardware import on_device
from ownword.training.interrupt import deferred_interrupt
from ownword.training.loop import Trainer
from ownword.training.schedule import Margins, Schedule
from ownword.training.settings import Progress, Recipe

_UNROLL, _SOFTMAX_SIZE = 32, 1024
_FEWEST_STEPS, _LARGEST_BATCH = 100, 64
_DROPOUT = Dropout(inputs=0.1, outputs=0.15)


@dataclass(frozen=True)
class Lesson:
    text: str  # read once, with its lines shuffled
    valid: str
    tokenizer: Tokenizer  # the base's, or an extension of it
    rate: float
    embedding_share: float  # of that rate; the higher, the more is forgotten of absent words
    seed: int
    device: str | None = None


def trained_further(
    base: LanguageModel,
    lesson: Lesson,
    started: float,
    deadline: float | None,
    report: Callable[[Progress], None],
) -> LanguageModel:
    tokenizer = lesson.tokenizer
    ids = tokenizer.encode(lesson.text)
    batch = min(max(len(ids) // (_UNROLL * _FEWEST_STEPS), 2), _LARGEST_BATCH)
    batches = Batches(ids, "lines", batch, _UNROLL, lesson.seed)
    recipe = Recipe(batches.per_epoch, 2, lesson.rate, lesson.embedding_share, weight_decay=0)
    uses = smoothed(counts_of(ids, len(tokenizer)))

    def train(device: torch.device) -> LanguageModel:
        torch.manual_seed(lesson.seed)
        network = _grown(base, tokenizer, uses / len(ids))
        graphs = step_graphs(network)
        model = replace(base, architecture=network.architecture, tokenizer=tokenizer, graphs=graphs)

        def judge(weights: Arrays) -> tuple[float, str]:
            return replace(model, weights=weights).evaluate(text=lesson.valid).nats_per_token, ""

        # Tokens that this text lacks must still be drawn, or nothing would hold them in place.
        usual = network.output.bias.detach().softmax(0)
        counts = uses + 0.3 * len(ids) * usual
        task = NextToken(network, batches, SampledSoftmax(counts, _SOFTMAX_SIZE), judge)
        trainer = Trainer(task, recipe, device)
        schedule = Schedule(recipe.steps, started, deadline, Margins(closing_checks=1))
        with deferred_interrupt() as interrupt:
            trainer.fit(schedule, interrupt, report, save_checkpoint=lambda: None)
        lexicon = base.known_words().respelt(tokenizer)
        return replace(model, weights=halved(trainer.best_weights), lexicon=lexicon)

    return on_device(lesson.device, train)


def _grown(base: LanguageModel, tokenizer: Tokenizer, frequencies: torch.Tensor) -> LanguageNetwork:
    """The base's network. A new token starts as the mean of the old ones that spelt it."""
    network = LanguageNetwork(replace(base.architecture, vocabulary=len(tokenizer)), _DROPOUT)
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
