"""Choosing size and regularisation from the text and the work that time allows."""

import math
from dataclasses import dataclass
from typing import Any, Self

from ownword.inputs.tokenizers import TokenKind
from ownword.language.batches import steps_per_epoch
from ownword.language.options import TrainOptions
from ownword.networks.settings import Architecture, Dropout
from ownword.training.settings import Recipe

_WIDTHS = [*range(32, 256, 16), *range(256, 1025, 32)]
_TOKENS_PER_WEIGHT = 9  # seen in training, at which a fixed amount of work goes furthest
_MOST_EPOCHS = 30


@dataclass(frozen=True)
class Plan:
    architecture: Architecture
    dropout: Dropout
    recipe: Recipe
    batch: int
    unroll: int
    softmax_size: int
    check_tokens: int  # to validate on at each check
    closing_tokens: int  # and once at the end

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        parts = {"architecture": Architecture, "dropout": Dropout, "recipe": Recipe}
        return cls(**saved | {name: part(**saved[name]) for name, part in parts.items()})


def vocabulary_size(kind: TokenKind, text: str) -> int:
    """The most tokens to learn. Subwords must each be seen often enough to be learnt."""
    if kind != "subword":
        return 50_000
    merges = min(len(text) // 1000, 8000)
    return 257 + min(len(set(text)), 20_000) + merges


def make_plan(options: TrainOptions, tokens: int, vocabulary: int, work: float | None) -> Plan:
    """`work` is weights times tokens that there is time to train; None if epochs are given."""

    def epochs_for(size: Architecture) -> float:
        if options.epochs or work is None:
            return options.epochs or 1
        return min(work / (_cost(size) * tokens), _MOST_EPOCHS)

    sizes = [_architecture(options, vocabulary, width) for width in _WIDTHS]
    fitting = [
        size for size in sizes if _TOKENS_PER_WEIGHT * _cost(size) <= epochs_for(size) * tokens
    ]
    size = fitting[-1] if fitting else sizes[0]
    epochs = epochs_for(size)

    unroll = options.unroll or 32
    batch = options.batch or _batch(epochs * tokens, tokens, unroll)
    per_epoch = steps_per_epoch(tokens, batch, unroll)
    steps = per_epoch * (options.epochs or math.ceil(min(2 * epochs, _MOST_EPOCHS)))
    rate = options.learning_rate or 0.02
    recipe = Recipe(
        steps=steps,
        checks=round(min(max(math.sqrt(epochs * per_epoch) / 6, 4), 40)),
        rate=rate,
        other_share=0.25 if size.tied else 0.5,
        weight_decay=0.1,
    )
    # Reading a token costs a third of learning from it, but needs the whole softmax.
    reading = (size.core_weights + size.features * vocabulary) / (3 * _cost(size))
    readable = round(epochs * tokens / reading)  # in the time of the whole run
    return Plan(
        architecture=size,
        dropout=_dropout(options, size, tokens, epochs),
        recipe=recipe,
        batch=batch,
        unroll=unroll,
        softmax_size=_softmax_size(size),
        check_tokens=max(readable // 60 // recipe.checks, 2000),
        closing_tokens=max(readable // 30, 10_000),
    )


def _architecture(options: TrainOptions, vocabulary: int, width: int) -> Architecture:
    hidden = options.hidden or width
    tied = vocabulary > 512
    embedding = options.embedding or (min(hidden, 256) if tied else min(hidden, 48))
    return Architecture(
        options.cell or "lstm", vocabulary, embedding, hidden, options.layers or 1, tied
    )


def _softmax_size(size: Architecture) -> int:
    sample = max(512, 3 * size.hidden)
    return size.vocabulary if size.vocabulary <= 1.5 * sample else sample


def _cost(size: Architecture) -> int:
    """Multiplications per token."""
    return size.core_weights + size.features * _softmax_size(size)


def _batch(seen: float, tokens: int, unroll: int) -> int:
    return max(1, min(64, round(math.sqrt(seen) / unroll / 8) * 8 or 4, tokens // unroll))


def _dropout(options: TrainOptions, size: Architecture, tokens: int, epochs: float) -> Dropout:
    rate = options.dropout
    if rate is None:
        rate = min(0.5, 0.05 * math.log2(max(epochs, 1)))
    return Dropout(rate / 4, rate, rate / 2, rate, rate)
