"""Checking what a user may decide about training."""

import math
import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self, get_args

from ownword.errors import Template, option, require
from ownword.networks.config import CellKind, Pooling
from ownword.text.corpus import Layout
from ownword.text.tokenizers import TokenKind

START_AGAIN = Template("start again with {force=True} in place of {resume=True}")

_CHOICES = {
    "cell": get_args(CellKind),
    "tokens": get_args(TokenKind),
    "layout": get_args(Layout),
    "pooling": get_args(Pooling),
    "bidirectional": (True, False),
    "from_scratch": (True, False),
}
_WHOLE_NUMBERS = {
    "epochs": (1, 100_000),
    "seed": (0, 2**63 - 1),
    "hidden": (1, 4096),
    "embedding": (1, 4096),
    "layers": (1, 8),
    "vocabulary": (3, 500_000),
    "batch": (1, 4096),
    "unroll": (1, 4096),
}


@dataclass(frozen=True)
class Options:
    """Those of every run. Whatever is None is chosen for the user."""

    minutes: float | None = None
    seed: int | None = None
    device: str | None = None

    @classmethod
    def checked(cls, given: dict[str, Any], earlier: dict[str, Any] | None = None) -> Self:
        """`earlier` are those of the run to resume, of which few may change."""
        given = {name: _checked(name, value) for name, value in given.items() if value is not None}
        require(
            not {"minutes", "epochs"} <= given.keys(),
            Template("{minutes} and {epochs} both say when to stop"),
            "choose one",
        )
        if earlier is None:
            return cls(**given | ({"minutes": None} if "epochs" in given else {}))
        adjustable = {"device", "learning_rate"} | (set() if earlier.get("epochs") else {"minutes"})
        for name in given.keys() - adjustable:
            was = "unset" if earlier[name] is None else earlier[name]
            require(
                given[name] == earlier[name],
                f"the unfinished run has {name} {was}, not {given[name]}",
                "leave that option out",
                START_AGAIN,
            )
        return cls(**earlier | {"device": None} | given)


@dataclass(frozen=True)
class NetworkOptions(Options):
    """Those of a run that chooses a network's size."""

    cell: CellKind | None = None
    tokens: TokenKind | None = None
    epochs: int | None = None
    hidden: int | None = None
    dropout: float | None = None
    learning_rate: float | None = None


def _checked(name: str, value: Any) -> Any:
    """As a plain Python value, because NumPy's numbers and PyTorch's devices are not JSON."""

    def must_be(what: str, condition: object) -> None:
        require(condition, Template("{} must be {}", option(name), what))

    if choices := _CHOICES.get(name):
        must_be(f"one of: {', '.join(map(str, choices))}", value in choices)
        return choices[choices.index(value)]
    if name == "device":
        is_known = re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,3})?", str(value))
        must_be("auto, cpu, cuda, or a GPU such as cuda:1", is_known)
        return str(value)
    if name in _WHOLE_NUMBERS:
        low, high = _WHOLE_NUMBERS[name]
        is_whole = isinstance(value, Integral)
        must_be(f"a whole number from {low} to {high:,}", is_whole and low <= value <= high)
        return int(value)
    number = float(value) if isinstance(value, Real) else math.nan
    if name == "dropout":
        must_be("at least 0 and below 1", 0 <= number < 1)
    else:
        must_be("a number above 0", 0 < number < math.inf)
    return number
