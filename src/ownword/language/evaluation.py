"""Cross-entropy and perplexity: how well a model predicts a text."""

import math
from dataclasses import dataclass

import numpy as np

from ownword.runtime.scoring import token_log_probs
from ownword.runtime.stepper import Floats, Stepper
from ownword.text.corpus import Layout
from ownword.text.files import as_lines, check_lengths, lines_of
from ownword.text.tokenizers import END, Ids, Tokenizer
from ownword.training.report import Report

_FEWEST_RELIABLE = 5000  # held-out characters
_FEWEST_RELIABLE_WORDS = 500
# A long stream is read in stretches side by side. Each first reads the end of the one before.
_MOST_STRETCHES, _SHORTEST_STRETCH, _LEAD_IN = 64, 1024, 128


@dataclass(frozen=True)
class Evaluation:
    nats_per_token: float
    perplexity: float  # per token: comparable only between models with the same vocabulary
    bits_per_char: float
    unknown_rate: float  # the share of tokens that the model can only call unknown
    tokens: int
    characters: int


@dataclass(frozen=True)
class TrainingReport(Report):
    epochs: float
    train_tokens: int
    precision: str
    held_out: bool  # False if the text was too short to spare any for `validation`
    validation: Evaluation
    copied: float  # the share of sampled text that stands verbatim in the training text

    @property
    def is_reliable(self) -> bool:
        return self.held_out and self.validation.characters >= _FEWEST_RELIABLE


@dataclass(frozen=True)
class Figures:
    """How a model does on a person's held-out lines."""

    keystroke_savings: float  # percent
    bits_per_char: float

    def is_no_worse_than(self, other: Figures) -> bool:
        saves_as_much = self.keystroke_savings >= other.keystroke_savings
        return saves_as_much and self.bits_per_char <= other.bits_per_char


@dataclass(frozen=True)
class PersonalReport:
    words: int  # of the person's writing
    new_words: int  # different ones that the base did not know
    held_out_words: int
    before: Figures
    after: Figures

    @property
    def is_reliable(self) -> bool:
        return self.held_out_words >= _FEWEST_RELIABLE_WORDS


def evaluate(step: Stepper, tokenizer: Tokenizer, layout: Layout, text: str) -> Evaluation:
    if layout == "lines":
        check_lengths(lines := lines_of(text) or [""])
        text = as_lines(sorted(lines))
    ids = tokenizer.encode(text)
    log_probs = _line_by_line(step, ids) if layout == "lines" else _as_stream(step, ids)
    nats = -float(log_probs.sum(dtype=np.float64))
    return Evaluation(
        nats_per_token=nats / len(ids),
        perplexity=math.exp(min(nats / len(ids), 700)),
        bits_per_char=nats / math.log(2) / len(text),
        unknown_rate=float(np.mean(ids == tokenizer.unknown)),
        tokens=len(ids),
        characters=len(text),
    )


def _line_by_line(step: Stepper, ids: Ids) -> Floats:
    return token_log_probs(step, ids, np.diff(np.flatnonzero(ids == END), prepend=-1), END)


def _as_stream(step: Stepper, ids: Ids) -> Floats:
    count = min(max(len(ids) // _SHORTEST_STRETCH, 1), _MOST_STRETCHES)
    bounds = np.linspace(0, len(ids), count + 1).astype(np.int64)
    starts, stops = bounds[:-1], bounds[1:]
    reads = [np.arange(max(int(a) - _LEAD_IN, 0), b) for a, b in zip(starts, stops, strict=True)]
    lengths = np.array([len(read) for read in reads])
    positions = np.concatenate(reads)
    log_probs = token_log_probs(step, ids[positions], lengths, END)
    return log_probs[positions >= np.repeat(starts, lengths)]
