"""What a user may decide about training a language model."""

import math
from dataclasses import dataclass, replace
from typing import Any

from ownword.errors import require
from ownword.inputs.corpus import Layout
from ownword.training.destination import START_AGAIN
from ownword.training.options import Options

DEFAULT_MINUTES = 2.0


@dataclass(frozen=True)
class TrainOptions(Options):
    layout: Layout | None = None
    embedding: int | None = None
    layers: int | None = None
    vocabulary: int | None = None
    batch: int | None = None
    unroll: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.tokens in ("word", "char") or (self.vocabulary or math.inf) >= 300,
            "subwords need a --vocabulary of at least 300, as 257 tokens are reserved",
        )

    def resuming(self, saved: dict[str, Any] | None) -> "TrainOptions":
        """The earlier run's options, with any of the changes that a resumed run allows."""
        require(saved, f"the unfinished run is of another command or release; {START_AGAIN}")
        earlier = replace(TrainOptions(**saved or {}), device=self.device)
        for name, value in self.given().items():
            was = getattr(earlier, name)
            adjustable = name == "learning_rate" or (name == "minutes" and earlier.epochs is None)
            require(
                adjustable or value == was,
                f"the unfinished run has {name} {'unset' if was is None else was}, not {value}; "
                f"leave that option out, or {START_AGAIN}",
            )
        return replace(earlier, **self.given())
