"""What a user may decide about training. Whatever is left as None is chosen for them."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, get_args

from ownword.errors import require
from ownword.inputs.corpus import Layout
from ownword.inputs.tokenizers import TokenKind
from ownword.networks.settings import CellKind
from ownword.training.settings import SEEDS, check_positive, checked_whole

DEFAULT_MINUTES = 2.0

_CHOICES = {"cell": CellKind, "tokens": TokenKind, "layout": Layout}
_WHOLE_NUMBERS = {
    "epochs": (1, 100_000),
    "seed": SEEDS,
    "hidden": (1, 4096),
    "embedding": (1, 4096),
    "layers": (1, 8),
    "vocabulary": (3, 500_000),
    "batch": (1, 4096),
    "unroll": (1, 4096),
}


@dataclass(frozen=True)
class TrainOptions:
    cell: CellKind | None = None
    tokens: TokenKind | None = None
    layout: Layout | None = None
    minutes: float | None = None
    epochs: int | None = None
    seed: int | None = None
    hidden: int | None = None
    embedding: int | None = None
    layers: int | None = None
    vocabulary: int | None = None
    batch: int | None = None
    unroll: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            flag = "--" + name.replace("_", "-")
            if name in _CHOICES:
                choices = get_args(_CHOICES[name])
                require(value in choices, f"{name} must be one of: {', '.join(choices)}")
            elif name in _WHOLE_NUMBERS:
                object.__setattr__(self, name, checked_whole(flag, value, *_WHOLE_NUMBERS[name]))
            elif name == "dropout":
                require(0 <= value < 1, f"{flag} must be at least 0 and below 1")
            else:
                check_positive(flag, value)
        require(
            self.minutes is None or self.epochs is None,
            "--minutes and --epochs both say when to stop; choose one",
        )
        require(
            self.tokens in ("word", "char") or (self.vocabulary or math.inf) >= 300,
            "subwords need a --vocabulary of at least 300, as 257 tokens are reserved",
        )

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def resuming(self, earlier: "TrainOptions") -> "TrainOptions":
        """The earlier run's options, with any of the changes that a resumed run allows."""
        for name, value in self.given().items():
            was = getattr(earlier, name)
            adjustable = name == "learning_rate" or (name == "minutes" and earlier.epochs is None)
            require(
                adjustable or value == was,
                f"the unfinished run has {name} {'unset' if was is None else was}, not {value}; "
                "leave that option out, or start again with --force in place of --resume",
            )
        return replace(earlier, **self.given())
