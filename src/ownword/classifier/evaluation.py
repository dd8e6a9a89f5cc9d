"""A classifier's decisions, and their accuracy and calibration error."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Classification:
    label: str | None  # None for "none of these"
    nearest: str  # the likeliest label, even so
    probability: float  # that `nearest` is right, if any label is
    fit: float  # from 0 to 1; below the threshold, the input is none of these
    probabilities: dict[str, float]  # of every label, the likeliest first


@dataclass(frozen=True)
class Confusion:
    label: str
    taken_for: str
    count: int


@dataclass(frozen=True)
class Accuracy:
    """Examples whose label the model lacks are out of scope. A share of no examples is None."""

    accuracy: float | None  # without rejection
    accuracy_with_rejection: float | None
    calibration_error: float | None  # the mean gap between probability and accuracy
    out_of_scope_recall: float | None
    examples: int  # in scope
    out_of_scope: int
    confusions: list[Confusion]  # the commonest first


def accuracy_of(results: Sequence[Classification], labels: Sequence[str]) -> Accuracy:
    pairs = list(zip(results, labels, strict=True))
    known = [(result, label) for result, label in pairs if label in result.probabilities]
    unknown = [result for result, label in pairs if label not in result.probabilities]
    right = [result.nearest == label for result, label in known]
    wrong = Counter((label, result.nearest) for result, label in known if result.nearest != label)
    sure = np.array([result.probability for result, _ in known])
    gaps = np.bincount((sure * (_CONFIDENCE_BINS - 1e-6)).astype(int), sure - right)
    return Accuracy(
        accuracy=_share(right),
        accuracy_with_rejection=_share([result.label == label for result, label in known]),
        calibration_error=float(np.abs(gaps).sum() / len(known)) if known else None,
        out_of_scope_recall=_share([result.label is None for result in unknown]),
        examples=len(known),
        out_of_scope=len(unknown),
        confusions=[Confusion(*pair, count) for pair, count in wrong.most_common()],
    )


def _share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
