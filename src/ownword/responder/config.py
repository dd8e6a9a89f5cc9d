"""A responder's options, and the hyperparameters that are chosen from its pairs and time."""

import math
from dataclasses import dataclass

from ownword.errors import Template, require
from ownword.networks.config import GATES, LEARNING_RATE_SCALE, CellKind, ResponderShape
from ownword.text.tokenizers import TokenKind
from ownword.training.options import NetworkOptions
from ownword.training.schedule import TrainerConfig

_SIZES = [(64, 1), (128, 1), (192, 1), (256, 1), (256, 2), (384, 2), (512, 2)]  # width, layers
_TOKENS_PER_WEIGHT = 1.2  # seen in training
_MOST_EPOCHS = 30
_FEWEST_STEPS = 500  # so that even a handful of pairs is learnt by heart
_OVERHEAD = 1_000_000  # multiplications that a token's share of all else is worth
_EFFICIENCY = 0.7  # of a whole step, against a recurrent layer by itself


@dataclass(frozen=True)
class ResponderOptions(NetworkOptions):
    minutes: float | None = 10.0
    seed: int = 0
    cell: CellKind = "lstm"
    tokens: TokenKind = "subword"
    layers: int | None = None

    def __post_init__(self) -> None:
        require(
            (self.hidden or 4) % 4 == 0, Template("{hidden} must be a multiple of 4, for 4 heads")
        )


@dataclass(frozen=True)
class ResponderConfig:
    shape: ResponderShape
    dropout: float
    batch: int
    trainer: TrainerConfig


def choose_config(
    options: ResponderOptions, lengths: list[int], vocabularies: tuple[int, int], work: float
) -> ResponderConfig:
    """`work` is the weights times tokens that there is time to train, unless epochs are set."""
    pairs, tokens = len(lengths), sum(lengths)
    batch = min(max(round(math.sqrt(pairs) * 0.75), 16), max(2000 * pairs // tokens, 4), pairs)
    per_epoch = pairs // batch
    most_epochs = max(_MOST_EPOCHS, math.ceil(_FEWEST_STEPS / per_epoch))

    def epochs_for(shape: ResponderShape) -> float:
        return options.epochs or min(_EFFICIENCY * work / (_cost(shape) * tokens), most_epochs)

    def sees_enough_tokens(shape: ResponderShape) -> bool:
        has_time_to_spare = options.epochs or epochs_for(shape) == most_epochs
        is_cheap = has_time_to_spare and shape.width <= 128
        return is_cheap or epochs_for(shape) * tokens >= _TOKENS_PER_WEIGHT * _cost(shape)

    shapes = [
        ResponderShape(
            options.cell, *vocabularies, options.hidden or width, options.layers or layers
        )
        for width, layers in _SIZES
    ]
    shape = next(filter(sees_enough_tokens, reversed(shapes)), shapes[0])
    epochs = epochs_for(shape)
    # Memorising takes repeated passes; but with few pairs, that is most of what is wanted.
    dropout = min(0.06 * math.log2(max(epochs, 1)), 0.3 if pairs > 2000 else 0.1)
    scale = LEARNING_RATE_SCALE[shape.cell]
    trainer = TrainerConfig(
        # The clock ends a timed run, so leave room for a computer that is faster than it seemed.
        steps=per_epoch * (options.epochs or min(math.ceil(3 * epochs), most_epochs)),
        checks=round(min(max(math.sqrt(epochs * per_epoch) / 6, 4), 20)),
        rate=options.learning_rate or 0.005 * scale * math.sqrt(256 / max(shape.width, 128)),
        weight_decay=0.15,
    )
    return ResponderConfig(
        shape, dropout if options.dropout is None else options.dropout, batch, trainer
    )


def _cost(shape: ResponderShape) -> int:
    """Multiplications per token of a source and of a target."""
    layer = 6 * GATES[shape.cell] + 4  # three recurrences, and attention
    weights = (shape.layers * layer + 4) * shape.width**2 + shape.width * shape.target_vocabulary
    return weights + _OVERHEAD
