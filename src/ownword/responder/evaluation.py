"""BLEU, chrF and exact match: how close replies come to their references."""

import re
from dataclasses import dataclass

from ownword.errors import require_extra


@dataclass(frozen=True)
class ReplyScores:
    bleu: float  # from 0 to 100, by words
    chrf: float  # from 0 to 100, by characters, so it suits any script
    exact: float  # the share that are right to the letter
    pairs: int
    tokenised: bool  # whether the targets were already, so that BLEU split them only at spaces


def reply_scores(replies: list[str], targets: list[str]) -> ReplyScores:
    require_extra("train", "sacrebleu")
    from sacrebleu.metrics.bleu import BLEU
    from sacrebleu.metrics.chrf import CHRF

    stops = [stop[1] for target in targets if (stop := re.search(r"(.)\.$", target))]
    tokenised = 2 * stops.count(" ") > len(stops)
    # With no effective order, replies of under four words would score 0 even when right.
    bleu = BLEU(tokenize="none" if tokenised else "13a", force=True, effective_order=True)
    return ReplyScores(
        bleu=bleu.corpus_score(replies, [targets]).score,
        chrf=CHRF().corpus_score(replies, [targets]).score,
        exact=sum(map(str.__eq__, replies, targets, strict=True)) / len(targets),
        pairs=len(targets),
        tokenised=tokenised,
    )
