"""Training a responder. The quick refusals come first, before PyTorch is imported."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ownword.errors import require, require_extra
from ownword.inputs.pairs import PairOptions, Pairs, read_pairs
from ownword.inputs.text import PathLike
from ownword.responder.model import Responder
from ownword.training.job import Job, destination_for
from ownword.training.options import Options
from ownword.training.settings import Progress

DEFAULT_MINUTES = 10.0


@dataclass(frozen=True)
class ResponderOptions(Options):
    layers: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require((self.hidden or 4) % 4 == 0, "--hidden must be a multiple of 4, for 4 heads")


def train_responder(
    source: Pairs,
    target: PathLike | None = None,
    output: PathLike | None = None,
    *,
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    started: float | None = None,
    **options: Any,
) -> Responder:
    """Learn from two parallel files, a table or a list of pairs, and return the responder.

    `options` are the fields of `ResponderOptions` and `PairOptions`; the rest is as for `train`.
    """
    started = started or time.monotonic()
    reading = {name: options.pop(name) for name in PairOptions.__annotations__ & options.keys()}
    chosen = ResponderOptions(**options)
    destination = destination_for(output, [source, target], resume=resume, force=force)
    job = Job.checked(chosen, DEFAULT_MINUTES, destination, on_progress, started)
    require_extra("train", "sacrebleu")
    pairs = read_pairs(source, target, **reading)

    from ownword.responder.run import trained

    return job.carry_out(partial(trained, pairs, chosen))
