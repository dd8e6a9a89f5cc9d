"""A seq2seq network: a bidirectional encoder, and a decoder that attends to it.

Each layer adds its output to its input. The decoder's recurrence never waits for the attention
of the same layer, so training can run PyTorch's fused layers over whole sequences.
"""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.networks.attention import Attention
from ownword.networks.cells import CELLS, LockedDropout, State, recur
from ownword.networks.config import ResponderShape
from ownword.networks.encoder import BiRNN, padding_mask, reverse_padded


class EncoderLayer(nn.Module):
    def __init__(self, shape: ResponderShape, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.reader = BiRNN(shape.cell, shape.width, shape.width, bidirectional=True)
        self.drop = LockedDropout(dropout)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        onward, back = self.reader(self.norm(x), lengths)
        change: Tensor = self.drop(onward + reverse_padded(back, lengths))
        return x + change


class DecoderLayer(nn.Module):
    def __init__(self, shape: ResponderShape, dropout: float) -> None:
        super().__init__()
        self.cell = CELLS[shape.cell]
        self.norm, self.query_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.recurrent = self.cell.layer(shape.width, shape.width)
        self.attention = Attention(shape.width)
        self.drop = LockedDropout(dropout)

    def forward(self, x: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        x = x + self.drop(recur(self.recurrent, self.norm(x))[0])
        return self._attend(x, memory, mask)

    def step(self, x: Tensor, state: State, memory: Tensor) -> tuple[Tensor, State]:
        """x: (beams, width). They share one source, so they attend as a sequence would."""
        w, u, w_bias, u_bias = self.recurrent.parameters()
        gates = F.linear(self.norm(x), w, w_bias), F.linear(state[0], u, u_bias)
        state = self.cell.step(*gates, state)
        return self._attend((x + state[0])[:, None], memory, None)[:, 0], state

    def _attend(self, x: Tensor, memory: Tensor, mask: Tensor | None) -> Tensor:
        change: Tensor = self.drop(self.attention(self.query_norm(x), memory, mask))
        return x + change


class Seq2SeqNetwork(nn.Module):
    def __init__(self, shape: ResponderShape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.source_embedding = nn.Embedding(shape.source_vocabulary, width)
        self.encoder = nn.ModuleList(EncoderLayer(shape, dropout) for _ in range(shape.layers))
        self.source_norm = nn.LayerNorm(width)
        self.decoder = nn.ModuleList(DecoderLayer(shape, dropout) for _ in range(shape.layers))
        self.blend = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, 2 * width),
            nn.ReLU(),
            nn.Linear(2 * width, width),
            LockedDropout(dropout),
        )
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, shape.target_vocabulary)  # its rows embed the target too
        self.drop = LockedDropout(dropout)
        # Rows start small so that the first predictions are vague, and are scaled on the way in.
        for table in (self.source_embedding, self.output):
            nn.init.normal_(table.weight, std=0.5 / math.sqrt(width))
        self.input_scale = math.sqrt(width) / 2

    def encode(self, source: Tensor, lengths: Tensor) -> Tensor:
        """(time, batch) -> the memory of each of the decoder's layers."""
        x = self.drop(self.source_embedding(source) * self.input_scale)
        for layer in self.encoder:
            x = layer(x, lengths)
        x = self.source_norm(x)
        return torch.stack([layer.attention.keys_and_values(x) for layer in self._decoder_layers()])

    def forward(self, source: Tensor, lengths: Tensor, previous: Tensor) -> Tensor:
        """Features for `self.output` to turn into logits, after each token of `previous`."""
        mask = padding_mask(source, lengths).T[:, None, None]
        x = self._embed(previous)
        for layer, memory in zip(self.decoder, self.encode(source, lengths), strict=True):
            x = layer(x, memory, mask)
        return self._features(x)

    def step(self, tokens: Tensor, state: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """As the language model's `step`, given the memory of one source."""
        before = state.split(self.shape.width, dim=1)
        after: list[Tensor] = []
        x = self._embed(tokens)
        for depth, layer in enumerate(self._decoder_layers()):
            x, parts = layer.step(x, before[len(after) :][: layer.cell.state_parts], memory[depth])
            after += parts
        return self.output(self._features(x)).log_softmax(dim=1), torch.cat(after, dim=1)

    def _embed(self, tokens: Tensor) -> Tensor:
        x: Tensor = self.drop(F.embedding(tokens, self.output.weight) * self.input_scale)
        return x

    def _features(self, x: Tensor) -> Tensor:
        features: Tensor = self.norm(x + self.blend(x))
        return features

    def _decoder_layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.decoder if isinstance(layer, DecoderLayer)]
