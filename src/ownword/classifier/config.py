"""A classifier's options, and the hyperparameters that suit each kind of input."""

from dataclasses import dataclass, replace

from ownword.networks.config import Pooling
from ownword.training.options import NetworkOptions


@dataclass(frozen=True)
class ClassifierOptions(NetworkOptions):
    minutes: float | None = 3.0
    seed: int = 0
    dropout: float = 0.3
    pooling: Pooling = "max"
    bidirectional: bool | None = None
    from_scratch: bool = False


@dataclass(frozen=True)
class InputDefaults:
    steps: int  # the fewest that are enough
    epochs: int = 40  # and the most that help
    embedding: int = 64
    hidden: int = 128
    rate: float = 5e-3
    embedding_rate: float = 1.0  # times that
    largest_batch: int = 128
    negatives: float = 0.0  # examples of no label, for each example in a batch
    step_dropout: float = 0.0  # the share of an input's steps that is zeroed
    noise: float = 0.0  # added to the embedded input


TEXT_DEFAULTS = InputDefaults(
    steps=180,
    epochs=18,
    embedding=128,
    hidden=256,
    rate=2.5e-3,
    negatives=0.125,
    step_dropout=0.17,
    noise=0.13,
)
ENCODER_DEFAULTS = replace(TEXT_DEFAULTS, rate=6e-3, noise=0.06, embedding_rate=0.25)
SLOT_DEFAULTS = replace(TEXT_DEFAULTS, hidden=160, rate=1e-2, largest_batch=64)
TEMPLATE_DEFAULTS = replace(
    SLOT_DEFAULTS, epochs=4, largest_batch=40, negatives=0.4, step_dropout=0.08
)
SOUND_DEFAULTS = InputDefaults(steps=500, negatives=1.0, step_dropout=0.05)
VECTOR_DEFAULTS = InputDefaults(steps=300, noise=0.05)
