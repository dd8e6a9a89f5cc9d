"""Checking what a user may decide about training."""

import re
from dataclasses import asdict, dataclass
from typing import Any, get_args

from ownword.errors import flag_of, require
from ownword.inputs.corpus import Layout
from ownword.inputs.tokenizers import TokenKind
from ownword.networks.settings import CellKind, Pooling
from ownword.training.settings import SEEDS, check_positive, checked_whole

_CHOICES = {
    "cell": get_args(CellKind),
    "tokens": get_args(TokenKind),
    "layout": get_args(Layout),
    "pooling": get_args(Pooling),
    "bidirectional": (True, False),
}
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
class Options:
    """Those of every kind of model. Whatever is left as None is chosen for the user."""

    cell: CellKind | None = None
    tokens: TokenKind | None = None
    minutes: float | None = None
    epochs: int | None = None
    seed: int | None = None
    hidden: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            flag = flag_of(name)
            if choices := _CHOICES.get(name):
                require(value in choices, f"{name} must be one of: {', '.join(map(str, choices))}")
            elif name in _WHOLE_NUMBERS:
                object.__setattr__(self, name, checked_whole(flag, value, *_WHOLE_NUMBERS[name]))
            elif name == "device":
                is_known = re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,3})?", str(value))
                require(is_known, f"{flag} must be auto, cpu, cuda, or a GPU such as cuda:1")
                object.__setattr__(self, name, str(value))
            elif name == "dropout":
                require(0 <= value < 1, f"{flag} must be at least 0 and below 1")
            else:
                check_positive(flag, value)
        require(
            self.minutes is None or self.epochs is None,
            "--minutes and --epochs both say when to stop; choose one",
        )

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}
