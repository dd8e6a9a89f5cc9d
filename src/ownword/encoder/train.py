"""Training a classifier. The quick refusals come first, before PyTorch is imported."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ownword.encoder.lessons import Base, Lessons, SoundLessons, TextLessons, VectorLessons
from ownword.encoder.model import Classifier
from ownword.errors import require
from ownword.inputs.examples import ExampleOptions, Labelled, kind_of_input, read_examples
from ownword.inputs.text import PathLike
from ownword.networks.settings import Pooling
from ownword.training.job import Job, destination_for
from ownword.training.options import Options
from ownword.training.settings import Progress

DEFAULT_MINUTES = 3.0
_ENGLISH_LETTERS_A_TOKEN = 2.6  # or more; other languages fall apart into scraps

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClassifierOptions(Options):
    pooling: Pooling | None = None
    bidirectional: bool | None = None


def train_classifier(
    examples: Labelled,
    output: PathLike | None,
    base: Base | None,
    english: Callable[[], Base] | None,
    *,
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    started: float | None = None,
    **options: Any,
) -> Classifier:
    """Texts start from `base`, or else from `english` if it suits them."""
    started = started or time.monotonic()
    reading = {name: options.pop(name) for name in ExampleOptions.__annotations__ & options.keys()}
    chosen = ClassifierOptions(**options)
    found = read_examples(examples, **reading)
    inputs = [example.input for example in found]
    files = [examples, *(each for each in inputs if isinstance(each, Path))]
    destination = destination_for(output, files, resume=resume, force=force)
    job = Job.checked(chosen, DEFAULT_MINUTES, destination, on_progress, started)

    kind, is_reshaped = kind_of_input(inputs[0]), chosen.cell or chosen.hidden or chosen.tokens
    require(
        not (base and is_reshaped), "--base settles --cell, --hidden and --tokens; leave them out"
    )
    lessons: Lessons
    if kind == "text":
        if english and not base and not is_reshaped:
            base = _if_suited(english(), inputs)
        lessons = TextLessons(found, base, chosen.tokens or "subword", job.seed)
    else:
        require(not base and not chosen.tokens, "--base and --tokens are for text; leave them out")
        lessons = SoundLessons(found) if kind == "sound" else VectorLessons(found)
    _point_out_slips(Counter(example.label for example in found))

    from ownword.encoder.run import trained

    return job.carry_out(partial(trained, lessons, base, chosen))


def _if_suited(english: Base, texts: Sequence[str]) -> Base | None:
    sample = " " + " ".join(texts[:: 1 + len(texts) // 1000])[:100_000].lower()
    if len(sample) < _ENGLISH_LETTERS_A_TOKEN * len(english.tokenizer.encode(sample)):
        log.info("Starting from nothing, as the texts are not like English.")
        return None
    log.info("Starting from the English model; --from-scratch would not.")
    return english


def _point_out_slips(counts: Counter[str]) -> None:
    spellings: dict[str, str] = {}
    for label in counts:
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            log.warning('"%s" and "%s" are taken for different labels.', first, label)
    if lone := [label for label, count in counts.items() if count == 1]:
        log.warning("%s labels have only one example, such as %s.", len(lone), lone[0])
