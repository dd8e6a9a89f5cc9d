"""The encoder: a sequence of any length -> one vector -> a label.

Batches are padded at the end. A recurrent layer reads the padding last, so it cannot affect
what came before, and pooling leaves it out.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.networks.cells import CELLS, LockedDropout, recur
from ownword.networks.config import CellKind, EncoderShape, Pooling

_TOPIC = 0.3  # brings a normalised vector down to the size of a state


class BiRNN(nn.Module):
    """A recurrent layer that reads onward and, if bidirectional, another that reads back."""

    def __init__(self, cell: CellKind, inputs: int, hidden: int, *, bidirectional: bool) -> None:
        super().__init__()
        self.onward = CELLS[cell].layer(inputs, hidden)
        self.back = CELLS[cell].layer(inputs, hidden) if bidirectional else None

    def forward(self, x: Tensor, lengths: Tensor) -> list[Tensor]:
        """Each direction's states, (time, batch, hidden), in the order that it had them."""
        states = [recur(self.onward, x)[0]]
        return states + ([recur(self.back, reverse_padded(x, lengths))[0]] if self.back else [])


class Encoder(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        self.shape = shape
        embedding = nn.Embedding if shape.reads_tokens else nn.Linear
        self.embedding = embedding(shape.inputs, shape.embedding)
        if shape.reads_tokens:
            nn.init.normal_(self.embedding.weight, std=0.1)  # a rare token stays near nothing
        self.reader = BiRNN(
            shape.cell, shape.embedding, shape.hidden, bidirectional=shape.bidirectional
        )
        self.projection = nn.Linear(shape.hidden, shape.width) if shape.residual else None
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, inputs: Tensor, lengths: Tensor) -> list[Tensor]:
        """(time, batch) tokens or (time, batch, features) -> vectors, (batch, width)."""
        return self.from_embedded(self.embedding(inputs), lengths)

    def from_embedded(self, x: Tensor, lengths: Tensor) -> list[Tensor]:
        return [self.vectors(x, self.reader(x, lengths), lengths)]

    def vectors(self, x: Tensor, states: list[Tensor], lengths: Tensor) -> Tensor:
        each_way = [pooled(h, lengths, self.shape.pooling) for h in states]
        vectors = torch.stack(each_way).sum(dim=0)
        if self.projection:  # the words then speak for themselves, and the states add their order
            vectors = self.projection(vectors) + pooled(x, lengths, "mean")
        return self.norm(vectors)  # type: ignore[no-any-return]


class ClassifierNetwork(Encoder):
    def __init__(self, shape: EncoderShape, dropout: float = 0.0) -> None:
        super().__init__(shape)
        self.dropout = dropout
        self.output = nn.Linear(shape.width, shape.labels + 1)  # the last is "none of these"
        self.tagger = Tagger(shape, dropout) if shape.tags else None

    def from_embedded(self, x: Tensor, lengths: Tensor) -> list[Tensor]:
        """Vectors and logits, a row each.

        With a tagger, also each token's score for each tag: (batch, time, tags).
        """
        states = self.reader(x, lengths)
        vectors = self.vectors(x, states, lengths)
        logits = self.output(F.dropout(vectors, self.dropout, self.training))
        if not self.tagger:
            return [vectors, logits]
        return [vectors, logits, self.tagger(x, states, vectors, lengths).transpose(0, 1)]


class Tagger(nn.Module):
    """Scores each token's tags, from the states on both sides of it and from the whole text."""

    def __init__(self, shape: EncoderShape, dropout: float) -> None:
        super().__init__()
        self.context = nn.Linear(shape.hidden * (1 + shape.bidirectional), shape.embedding)
        self.topic = nn.Linear(shape.width, shape.embedding)
        self.drop, self.output = LockedDropout(dropout), nn.Linear(shape.embedding, shape.tags)
        self.transitions = nn.Parameter(torch.zeros(shape.tags, shape.tags))  # the CRF's

    def forward(self, x: Tensor, states: list[Tensor], vectors: Tensor, lengths: Tensor) -> Tensor:
        onward, *back = states
        around = torch.cat([onward, *(reverse_padded(h, lengths) for h in back)], dim=2)
        x = x + self.context(self.drop(around)) + _TOPIC * self.topic(vectors)
        emissions: Tensor = self.output(x.relu())  # (time, batch, tags)
        return emissions


def pooled(states: Tensor, lengths: Tensor, pooling: Pooling) -> Tensor:
    """(time, batch, hidden) -> (batch, hidden)."""
    time = _times(states)[..., None]
    last = (lengths - 1)[:, None]
    if pooling == "final":
        return (states * (time == last)).sum(dim=0)
    if pooling == "mean":
        return (states * (time <= last)).sum(dim=0) / lengths[:, None]
    return (states - 2.0 * (time > last)).max(dim=0).values  # states lie between -1 and 1


def reverse_padded(x: Tensor, lengths: Tensor) -> Tensor:
    """Each sequence reversed, with its padding still at the end."""
    time = _times(x)
    order = torch.where(time < lengths, lengths - 1 - time, time)
    rows = order * x.shape[1] + torch.arange(x.shape[1])
    return x.flatten(0, 1).index_select(0, rows.flatten()).view_as(x)


def padding_mask(x: Tensor, lengths: Tensor) -> Tensor:
    """(time, batch): false for padding."""
    return _times(x) < lengths


def _times(x: Tensor) -> Tensor:
    return torch.arange(x.shape[0])[:, None]
