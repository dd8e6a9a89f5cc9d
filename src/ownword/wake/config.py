"""A wake word's options."""

from dataclasses import dataclass

from ownword.training.options import Options


@dataclass(frozen=True)
class WakeOptions(Options):
    minutes: float | None = 2.0
    seed: int = 0
