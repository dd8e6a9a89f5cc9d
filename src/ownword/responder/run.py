"""One training run, from pairs to a saved responder."""

import logging
import zlib
from dataclasses import replace
from itertools import chain
from random import Random

import torch

from ownword.inputs.sentences import SentenceTokenizer
from ownword.modelfile import Arrays, halved
from ownword.networks.responder import ResponderNetwork
from ownword.responder.evaluation import reply_scores
from ownword.responder.model import Responder
from ownword.responder.plan import make_plan
from ownword.responder.task import Pair, Replying, responder_graphs
from ownword.responder.train import ResponderOptions
from ownword.training.batches import LikeLengths
from ownword.training.export import weights_of
from ownword.training.fitting import fit
from ownword.training.hardware import work_until
from ownword.training.job import Job, fingerprint
from ownword.training.loop import Trainer
from ownword.training.schedule import Margins

Texts = list[tuple[str, str]]

_FEWEST_TO_SPARE = 5000  # sources; in a smaller table, each pair is likely to be wanted
_LEAST_GAIN = 5  # points of chrF, over replies that are paired with targets at random
_HELD_OUT, _MOST_HELD_OUT = 0.01, 300
# The last check, and searching for replies, which takes some times as long.
_MARGINS = Margins(closing_checks=5, closing_seconds=0.7)

log = logging.getLogger(__name__)


def trained(pairs: Texts, options: ResponderOptions, job: Job, device: torch.device) -> Responder:
    learnt, held_out = _divided(pairs)
    log.info(f"Learning from {len(learnt):,} pairs, and holding out {len(held_out):,}.")
    judged = held_out or learnt[:: 1 + len(learnt) // 50]
    sources, targets = zip(*learnt, strict=True)
    kind = options.tokens or "subword"
    # If no source has a capital, one in a request would only make a known word unknown.
    is_lower = all(text == text.lower() for text in sources)
    source = SentenceTokenizer.learn(sources, kind, folds_case=is_lower)
    target = SentenceTokenizer.learn(targets, kind, folds_case=False)

    def encoded(texts: Texts) -> list[Pair]:
        requests, replies = zip(*texts, strict=True)
        return list(zip(source.encode(requests), target.encode(replies), strict=True))

    examples = encoded(learnt)
    lengths = [max(map(len, pair)) for pair in examples]
    work = job.earlier.get("work") or work_until(job.deadline, options.cell or "lstm", device)
    plan = make_plan(options, lengths, (len(source), len(target)), work)
    torch.manual_seed(job.seed)
    network = ResponderNetwork(plan.shape, plan.dropout)
    longest = max(len(reply) for _, reply in examples)
    untrained = Responder(plan.shape, source, target, longest, {}, responder_graphs(network))
    batches = LikeLengths(lengths, plan.batch, job.seed)

    def sample(weights: Arrays) -> str:
        return replace(untrained, weights=weights).respond(judged[0][0], greedy=True)

    task = Replying(network, examples, batches, encoded(judged), sample)
    trainer = Trainer(task, plan.recipe, device)

    def finish() -> Responder:
        model = replace(untrained, weights=halved(weights_of(network)))
        replies, right = model.respond([source for source, _ in judged]), [t for _, t in judged]
        scores = reply_scores(replies, right)
        if scores.chrf < _LEAST_GAIN + _chrf_by_chance(replies, right) and scores.exact < 1:
            log.warning(
                "The responder has learnt next to nothing: its replies suit other requests as well "
                "as their own. Give it more pairs, or more --minutes or --epochs."
            )
        report = trainer.record.report(
            job.seed, batches.per_epoch, len(learnt), len(held_out), scores.bleu
        )
        return replace(model, training=report)

    settings = (plan.shape, plan.dropout, plan.recipe.steps, job.seed)
    notes = job.notes_on(fingerprint(settings, chain(*examples)), "other examples or options")
    return fit(trainer, job, notes | {"work": work}, _MARGINS, finish)


def _chrf_by_chance(replies: list[str], targets: list[str]) -> float:
    return reply_scores(replies, Random(0).sample(targets, len(targets))).chrf


def _divided(pairs: Texts) -> tuple[Texts, Texts]:
    """All the pairs of one source go to the same side."""
    sources = sorted({source for source, _ in pairs}, key=lambda s: (zlib.crc32(s.encode()), s))
    count = min(round(_HELD_OUT * len(sources)), _MOST_HELD_OUT)
    held = set(sources[:count] if len(sources) >= _FEWEST_TO_SPARE else [])
    return [p for p in pairs if p[0] not in held], [p for p in pairs if p[0] in held]
