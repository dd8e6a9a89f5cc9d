"""A language model's options, and the hyperparameters that are chosen from its text and time.

The constants were fitted on validation text.
"""

import math
from dataclasses import dataclass, replace

from ownword.errors import Template, require
from ownword.language.batches import steps_per_epoch
from ownword.modelfile import MOST_WEIGHTS
from ownword.networks.config import LEARNING_RATE_SCALE, Architecture, CellKind, Dropout
from ownword.text.corpus import Layout
from ownword.text.tokenizers import TokenKind
from ownword.training.options import NetworkOptions
from ownword.training.schedule import TrainerConfig

_WIDTHS = [*range(32, 256, 16), *range(256, 1025, 32)]
_TOKENS_PER_WEIGHT = 7  # seen in training, at which a fixed amount of work goes furthest
_CHEAP = 300_000  # weights; up to here a larger model is worth having even on little text
_MOST_EPOCHS = 30  # past this, a model only memorises
_MOST_TUNING_EPOCHS, _TUNING_RATE = 5, 0.3  # from a base, which has a rate of this share
_UNROLL = 32
_WIDEST_ALONE = 416  # for characters; past it, two layers of the same cost do better


@dataclass(frozen=True)
class TrainOptions(NetworkOptions):
    minutes: float | None = 2.0
    cell: CellKind = "lstm"
    tokens: TokenKind = "subword"
    layout: Layout | None = None
    embedding: int | None = None
    layers: int | None = None
    vocabulary: int | None = None
    batch: int | None = None
    unroll: int | None = None

    def __post_init__(self) -> None:
        require(
            self.tokens != "subword" or (self.vocabulary or math.inf) >= 300,
            Template("subwords need a {vocabulary} of at least 300, as 257 tokens are reserved"),
        )


SETTLED_BY_A_BASE = ("cell", "tokens", "hidden", "embedding", "layers", "vocabulary")


@dataclass(frozen=True)
class LanguageConfig:
    architecture: Architecture
    dropout: Dropout
    trainer: TrainerConfig
    batch: int
    unroll: int
    softmax_size: int
    check_tokens: int  # to validate on at each check
    closing_tokens: int  # and once at the end
    tokens_seen: int  # in the whole run, roughly


def choose_config(
    options: TrainOptions,
    tokens: int,
    vocabulary: int,
    work: float,
    batches: range,
    base: Architecture | None = None,
) -> LanguageConfig:
    """`work` is the weights times tokens that there is time to train, unless epochs are set.

    `batches` are the sizes that suit the hardware. A `base` to fine-tune settles the size.
    """
    most_epochs = _MOST_TUNING_EPOCHS if base else _MOST_EPOCHS

    def epochs_for(size: Architecture) -> float:
        return options.epochs or min(work / (_cost(size) * tokens), most_epochs)

    def sees_enough_tokens(size: Architecture) -> bool:
        seen = epochs_for(size) * tokens
        has_time_to_spare = options.epochs or epochs_for(size) == most_epochs
        is_cheap = has_time_to_spare and _cost(size) <= _CHEAP
        return seen >= _cost(size) * (1.5 if is_cheap else _TOKENS_PER_WEIGHT)

    sizes = [_architecture(options, vocabulary, width) for width in _WIDTHS]
    sizes = [replace(base, vocabulary=vocabulary)] if base else sizes
    size = next(filter(sees_enough_tokens, reversed(sizes)), sizes[0])
    require(
        size.active_weights + size.vocabulary * size.embedding < 0.9 * MOST_WEIGHTS,
        "a model of that size could not be opened again",
        Template("lower {hidden}, {layers} or {vocabulary}"),
    )
    epochs = epochs_for(size)

    unroll = options.unroll or _UNROLL
    batch = options.batch or min(max(_batch(tokens, epochs, unroll), batches[0]), batches[-1])
    per_epoch = steps_per_epoch(tokens, batch, unroll)
    # Memorising takes both repeated passes and weights to spare.
    pressure = max(epochs - 1, 0) * size.active_weights / tokens
    trainer = _trainer_config(options, size, epochs, per_epoch, pressure)
    if base:  # decay would wear away what it knows
        steps = min(trainer.steps, per_epoch * (options.epochs or most_epochs))
        trainer = replace(trainer, steps=steps, rate=_TUNING_RATE * trainer.rate, weight_decay=0.0)
    # Reading a token costs a third of learning from it, but needs the whole softmax.
    reading = size.active_weights / (3 * _cost(size))
    readable = round(epochs * tokens / reading)  # in the time of the whole run
    return LanguageConfig(
        architecture=size,
        dropout=_dropout(options, size, pressure),
        trainer=trainer,
        batch=batch,
        unroll=unroll,
        softmax_size=_softmax_size(size),
        # Checks run on the processor, so they must not grow with the speed of a GPU.
        check_tokens=min(max(readable // 70 // trainer.checks, 2000), 50_000),
        closing_tokens=min(max(readable // 70, 10_000), 500_000),
        tokens_seen=round(epochs * tokens),
    )


def _architecture(options: TrainOptions, vocabulary: int, width: int) -> Architecture:
    # A few dozen characters need only a narrow embedding, too narrow to predict through.
    tied = vocabulary > 512
    is_deep = not (tied or options.hidden or options.layers) and width > _WIDEST_ALONE
    hidden = options.hidden or (round(0.6 * width / 16) * 16 if is_deep else width)
    embedding = options.embedding or min(hidden, max(128, hidden // 32 * 16) if tied else 48)
    layers = options.layers or 1 + is_deep
    return Architecture(options.cell, vocabulary, embedding, hidden, layers, tied)


def _softmax_size(size: Architecture) -> int:
    sample = max(512, 2 * size.hidden)
    return size.vocabulary if size.vocabulary <= 1.5 * sample else sample


def _cost(size: Architecture) -> int:
    """Multiplications per token."""
    return size.core_weights + size.features * _softmax_size(size)


def _batch(tokens: int, epochs: float, unroll: int) -> int:
    """About as many tokens in a step as there are steps, and at least 64 steps an epoch."""
    per_step = min(math.sqrt(epochs * tokens), tokens / 64)
    return max(round(per_step / unroll / 8) * 8, 4)


def _trainer_config(
    options: TrainOptions, size: Architecture, epochs: float, per_epoch: int, pressure: float
) -> TrainerConfig:
    steps = epochs * per_epoch
    scale = LEARNING_RATE_SCALE[size.cell]
    rate = 0.03 * scale * min(math.sqrt(128 / size.hidden), 1)
    memory = 10 * math.sqrt(steps) + 10  # steps in which weight decay forgets an update
    if not size.tied:  # it has no dropout of inputs to lean on
        memory /= min(max(math.sqrt(pressure / 4), 1), 2.5)
    return TrainerConfig(
        # The clock ends a timed run, so leave room for a computer that is faster than it seemed.
        steps=per_epoch * (options.epochs or min(math.ceil(3 * epochs), _MOST_EPOCHS)),
        checks=round(min(max(math.sqrt(steps) / 6, 4), 40)),
        rate=rate,
        other_share=(0.3 if size.tied else 0.5) / scale,
        weight_decay=1 / (rate * memory),
    )


def _dropout(options: TrainOptions, size: Architecture, pressure: float) -> Dropout:
    rate = (
        min(0.085 * math.log2(1 + pressure / 2), 0.55)
        if options.dropout is None
        else options.dropout
    )
    return Dropout(
        inputs=min(2 * rate**2, rate) * size.tied,
        between=rate / 2,
        outputs=rate,
    )
