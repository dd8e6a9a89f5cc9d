"""The numbers that describe a network. Reading them needs no PyTorch."""

from dataclasses import dataclass
from typing import Literal

CellKind = Literal["lstm", "gru", "rnn"]
Pooling = Literal["final", "mean", "max"]
GATES: dict[CellKind, int] = {"lstm": 4, "gru": 3, "rnn": 1}
# The share of the usual learning rate. With no gates, large updates turn a cell chaotic.
LEARNING_RATE_SCALE: dict[CellKind, float] = {"lstm": 1.0, "gru": 1.0, "rnn": 0.4}


@dataclass(frozen=True)
class Architecture:
    cell: CellKind
    vocabulary: int
    embedding: int
    hidden: int
    layers: int
    tied: bool  # whether the output layer reuses the embedding matrix

    def __str__(self) -> str:
        return f"{self.cell.upper()} {self.layers}x{self.hidden}"

    @property
    def core_weights(self) -> int:
        """Weights between the embedding and the output layer."""
        inputs = self.embedding + (2 * self.layers - 1) * self.hidden
        projects = self.tied and self.embedding != self.hidden
        return self.hidden * (GATES[self.cell] * inputs + projects * self.embedding)

    @property
    def features(self) -> int:
        """The width of the output layer's input."""
        return self.embedding if self.tied else self.hidden

    @property
    def active_weights(self) -> int:
        """Weights that predicting one token multiplies by."""
        return self.core_weights + self.features * self.vocabulary


@dataclass(frozen=True)
class Dropout:
    """The share of units dropped before, between and after the recurrent layers."""

    inputs: float = 0.0
    between: float = 0.0
    outputs: float = 0.0


@dataclass(frozen=True)
class EncoderShape:
    cell: CellKind
    reads_tokens: bool  # as opposed to vectors
    inputs: int  # the size of the vocabulary, or of each vector
    embedding: int
    hidden: int
    bidirectional: bool
    pooling: Pooling
    labels: int
    tags: int = 0  # for each word, if it finds slots too
    residual: bool = False  # whether the mean embedding is added to the vector

    @property
    def width(self) -> int:
        """Of a sequence's vector."""
        return self.embedding if self.residual else self.hidden

    def __str__(self) -> str:
        way = "bidirectional" if self.bidirectional else "one-way"
        return f"{way} {self.cell.upper()} of {self.hidden}, {self.pooling} pooling"


@dataclass(frozen=True)
class ResponderShape:
    cell: CellKind
    source_vocabulary: int
    target_vocabulary: int
    width: int
    layers: int  # of the encoder, and again of the decoder

    def __str__(self) -> str:
        return f"{self.cell.upper()} encoder and decoder of {self.layers}x{self.width}"


@dataclass(frozen=True)
class TransducerShape:
    bands: int  # of pitch, in each frame of sound
    channels: int  # of the convolutions that shorten it
    width: int  # of the encoder
    inner: int  # of its feed-forward layers
    heads: int
    kernel: int
    blocks: int
    longest: int  # the most steps that it can hear at once
    hidden: int  # of the LSTM and the joint
    layers: int  # of the LSTM
    vocabulary: int  # the last token is the blank
    durations: int  # an output moves time on by 0 to this many steps, less one


@dataclass(frozen=True)
class TransformerShape:
    vocabulary: int
    width: int
    inner: int  # of its feed-forward layers
    heads: int
    key_heads: int  # each serves several heads of queries
    blocks: int
    rotary_base: float
    epsilon: float

    @property
    def head_width(self) -> int:
        return self.width // self.heads
