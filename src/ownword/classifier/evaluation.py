"""A classifier's decisions, and their accuracy and calibration error."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ownword.classifier.examples import Example
from ownword.classifier.slots.markup import Slot

_CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class Classification:
    label: str | None  # None for "none of these"
    nearest: str  # the likeliest label, even so
    probability: float  # that `nearest` is right, if any label is
    fit: float  # from 0 to 1; below the threshold, the input is none of these
    probabilities: dict[str, float]  # of every label, the likeliest first
    slots: list[Slot] = field(default_factory=list)  # those of `nearest`
    is_exact: bool = False  # whether it matches a template word for word
    text: str | None = None  # as it was given, or heard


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
    slot_f1: float | None = None  # a slot is right if its name and its span are
    exact: float | None = None  # the share with the right label and every slot right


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


def with_slot_scores(
    accuracy: Accuracy, results: Sequence[Classification], examples: Sequence[Example]
) -> Accuracy:
    right = total = 0
    whole = []
    for result, example in zip(results, examples, strict=True):
        if example.label in result.probabilities:
            found, wanted = (
                {(slot.name, slot.start, slot.end) for slot in each.slots if slot.text}
                for each in (result, example)
            )
            right, total = right + len(found & wanted), total + len(found) + len(wanted)
            whole.append(found == wanted and result.nearest == example.label)
    return replace(accuracy, slot_f1=2 * right / total if total else None, exact=_share(whole))


def _share(outcomes: list[bool]) -> float | None:
    return sum(outcomes) / len(outcomes) if outcomes else None
