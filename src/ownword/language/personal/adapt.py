"""Training a model's network further, on one person's lines."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

import numpy as np
import torch

from ownword.inputs.tokenizers import Ids, Tokenizer
from ownword.language.batches import Batches
from ownword.language.model import LanguageModel
from ownword.language.personal.writing import Writing
from ownword.language.task import NextToken, step_graphs, token_counts
from ownword.modelfile import Arrays
from ownword.networks.language import LanguageNetwork
from ownword.networks.settings import Dropout
from ownword.networks.softmax import SampledSoftmax
from ownword.training.hardware import isolated
from ownword.training.interrupt import deferred_interrupt
from ownword.training.loop import Trainer
from ownword.training.schedule import Schedule
from ownword.training.settings import Progress, Recipe

H = dict(
    epochs=3,
    rate=0.002,
    share=0.3,
    dropout=0.1,
    unpunctuated=0.5,
    rehearsal=0.0,
    batch=32,
    merge=20,
    softmax=1024,
    inp=0.0,
)
_UNROLL = 32


def adapt(
    base: LanguageModel,
    writing: Writing,
    seed: int,
    started: float,
    deadline: float,
    report: Callable[[Progress], None],
) -> LanguageModel | None:
    lexicon = base.known_words().with_writing("\n".join(writing.earlier), base.tokenizer, 1)
    casing, chance = lexicon.casing, Random(seed)

    def as_typed(lines: list[str]) -> str:
        return "".join(
            (casing.unpunctuated if chance.random() < H["unpunctuated"] else casing.restored)(line)
            + "\n"
            for line in lines
        )

    own, valid = as_typed(writing.earlier), as_typed(writing.latest)
    tokenizer = base.tokenizer.extended(own, H["merge"])
    text = own + "".join(as_typed(writing.earlier) for _ in range(H["epochs"] - 1))
    if H["rehearsal"]:
        text += "".join(
            line + "\n"
            for line in base.generate(
                n=int(H["rehearsal"] * len(text) / 45), max_tokens=40, seed=seed
            )
        )
    ids = tokenizer.encode(text)
    with isolated():
        torch.manual_seed(seed)
        network = _grown(base, tokenizer, ids)
        graphs = step_graphs(network)
        model = replace(base, architecture=network.architecture, tokenizer=tokenizer, graphs=graphs)

        def judge(weights: Arrays) -> tuple[float, str]:
            return replace(model, weights=weights).evaluate(text=valid).nats_per_token, ""

        batch = min(max(len(ids) // (_UNROLL * 100), 2), H["batch"])
        batches = Batches(ids, "lines", None, batch, _UNROLL, seed)
        counts = token_counts(ids, len(tokenizer)) + 0.3 * len(
            ids
        ) * network.output.bias.detach().softmax(0)
        task = NextToken(network, batches, SampledSoftmax(counts, H["softmax"]), judge)
        recipe = Recipe(batches.per_epoch, 3, H["rate"], H["share"], weight_decay=0)
        trainer = Trainer(task, recipe)
        with deferred_interrupt() as interrupt:
            trainer.fit(
                Schedule(recipe.steps, started, deadline, 1), interrupt, report, lambda: None
            )
    return replace(
        model, weights=trainer.best_weights, lexicon=base.known_words().respelt(tokenizer)
    )


def _grown(base: LanguageModel, tokenizer: Tokenizer, ids: Ids) -> LanguageNetwork:
    """The base's network. A new token starts as the mean of the old ones that spelt it."""
    size = replace(base.architecture, vocabulary=len(tokenizer))
    network = LanguageNetwork(size, Dropout(inputs=H["inp"], outputs=H["dropout"]))
    known = len(base.tokenizer)
    pieces = [base.tokenizer.encode(token) for token in tokenizer.tokens[known:]]
    frequencies = (np.bincount(ids, minlength=len(tokenizer)) + 0.1) / len(ids)
    with torch.no_grad():
        for name, weight in network.named_parameters():
            old = torch.tensor(base.weights[name], dtype=torch.float32)
            weight[: len(old)] = old
            if len(weight) > len(old):
                weight[known:] = torch.stack([old[spelling].mean(0) for spelling in pieces])
        network.output.bias[known:] = torch.from_numpy(np.log(frequencies[known:]))
    return network
