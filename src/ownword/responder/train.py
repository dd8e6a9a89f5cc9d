"""Training a seq2seq model by teacher forcing."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

import sacrebleu  # noqa: F401  # now, or the first check would time its import
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.errors import Advice, Template
from ownword.modelfile import Arrays, Graph, to_float16
from ownword.networks.cells import CELLS
from ownword.networks.encoder import padding_mask
from ownword.networks.seq2seq import Seq2SeqNetwork
from ownword.responder.config import ResponderOptions, choose_config
from ownword.responder.evaluation import reply_scores
from ownword.responder.model import Responder
from ownword.runtime.quantize import ANY, BOUNDED
from ownword.runtime.stepper import OUTPUTS
from ownword.text.sentences import SentenceTokenizer
from ownword.text.tokenizers import END, Ids
from ownword.training.batches import BucketSampler, padded
from ownword.training.device import compute_budget
from ownword.training.export import export, weights_of
from ownword.training.holdout import in_hash_order, split
from ownword.training.report import ExampleReport, Report
from ownword.training.run import Run
from ownword.training.trainer import Task, divergence_threshold, fit

Texts = list[tuple[str, str]]

_SMOOTHING = 0.1  # of the labels (Szegedy et al., 2016)
_FEWEST_TO_SPARE = 5000  # sources; in a smaller table, each pair is likely to be wanted
_LEAST_GAIN = 5  # points of chrF, over replies that are paired with targets at random
_HELD_OUT, _MOST_HELD_OUT = 0.01, 300
_REPLIES_A_CHECK = 8

log = logging.getLogger(__name__)


def train(run: Run[ResponderOptions], pairs: Texts) -> Responder:
    run.require_same("other examples", pairs)
    sources = in_hash_order(source for source, _ in pairs)
    count = min(round(_HELD_OUT * len(sources)), _MOST_HELD_OUT) * (
        len(sources) >= _FEWEST_TO_SPARE
    )
    learnt, held_out = split(pairs, sources[:count], lambda pair: pair[0])
    log.info(f"Learning from {len(learnt):,} pairs, and holding out {len(held_out):,}.")
    return fit(run, partial(Seq2SeqTask, run, learnt, held_out))


class Seq2SeqTask(Task[Responder]):
    network: Seq2SeqNetwork

    def __init__(
        self, run: Run[ResponderOptions], learnt: Texts, held_out: Texts, device: torch.device
    ) -> None:
        super().__init__()
        self.run, self.held_out, options = run, held_out, run.options
        self.judged = held_out or learnt[:: 1 + len(learnt) // 50]
        sources, targets = zip(*learnt, strict=True)
        # If no source has a capital, one in a request would only make a known word unknown.
        is_lower = all(text == text.lower() for text in sources)
        source = SentenceTokenizer.learn(sources, options.tokens, folds_case=is_lower)
        target = SentenceTokenizer.learn(targets, options.tokens, folds_case=False)

        def encoded(texts: Texts) -> list[tuple[Ids, Ids]]:
            requests, replies = zip(*texts, strict=True)
            return list(zip(source.encode(requests), target.encode(replies), strict=True))

        self.pairs = encoded(learnt)
        self.valid = sorted(encoded(self.judged), key=lambda pair: len(pair[1]))
        lengths = [max(map(len, pair)) for pair in self.pairs]
        work = run.remember(
            "work", float, lambda: compute_budget(run.deadline, options.cell, device)
        )
        config = choose_config(options, lengths, (len(source), len(target)), work)
        self.network = Seq2SeqNetwork(config.shape, config.dropout)
        self.config, self.title = config.trainer, str(config.shape)
        self.batches = BucketSampler(lengths, config.batch, run.seed)
        self.divergence_loss = divergence_threshold(len(target))
        longest, graphs = max(len(reply) for _, reply in self.pairs), responder_graphs(self.network)
        self.untrained = Responder(config.shape, source, target, longest, {}, graphs)

    def hidden_layers(self) -> list[nn.Module]:
        return [self.network.encoder, self.network.decoder, self.network.blend]

    def forward(self, step: int) -> Tensor:
        return self._losses([self.pairs[row] for row in self.batches[step]], _SMOOTHING).mean()

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        self.eval()
        starts = range(0, len(self.valid), 32)
        losses = torch.cat([self._losses(self.valid[start : start + 32], 0) for start in starts])
        self.train()
        model, some = replace(self.untrained, weights=weights), self.judged[:_REPLIES_A_CHECK]
        sample = model.respond(some[0][0], greedy=True)
        with self.run.reserving("replies", len(self.judged) / len(some)):
            model.evaluate(some)
        return losses.mean().item(), sample

    def finish(self, report: Report, best: Arrays) -> Responder:
        model = replace(self.untrained, weights=to_float16(weights_of(self.network)))
        replies, right = model.respond([s for s, _ in self.judged]), [t for _, t in self.judged]
        scores, by_chance = (
            reply_scores(replies, each) for each in (right, Random(0).sample(right, len(right)))
        )
        if scores.chrf < _LEAST_GAIN + by_chance.chrf and scores.exact < 1:
            cause = "The responder has learnt next to nothing: its replies suit any request as well"
            log.warning(
                Advice(cause, "give it more pairs", Template("more {minutes} or {epochs}."))
            )
        training = ExampleReport(
            **vars(report),
            epochs=report.steps / self.batches.per_epoch,
            examples=len(self.pairs),
            held_out=len(self.held_out),
            score=scores.bleu,
        )
        return replace(model, training=training)

    def _losses(self, pairs: Sequence[tuple[Ids, Ids]], smoothing: float) -> Tensor:
        """One for each token of the targets. The decoder is shown the right ones before it."""
        sources, replies = zip(*pairs, strict=True)
        targets, lengths = padded(replies)
        features = self.network(*padded(sources), F.pad(targets[:-1], (0, 0, 1, 0), value=END))
        (rows,) = padding_mask(targets, lengths).flatten().nonzero(as_tuple=True)
        logits = self.network.output(features.flatten(0, 1).index_select(0, rows))
        with torch.autocast("cpu", enabled=False):  # widening the logits would take a third longer
            return F.cross_entropy(
                logits, targets.flatten()[rows], reduction="none", label_smoothing=smoothing
            ).float()


def responder_graphs(network: Seq2SeqNetwork) -> dict[str, Graph]:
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
