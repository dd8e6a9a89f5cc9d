"""The language model: embedding -> recurrent layers -> softmax."""

import math
from dataclasses import astuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.networks.cells import CELLS, LockedDropout, recur
from ownword.networks.config import Architecture, Dropout

TIED_INPUT_SCALE = 3.0
_CHEAP_TABLE = 1 << 29  # multiplications: a hundredth of a second


class LanguageNetwork(nn.Module):
    def __init__(self, architecture: Architecture, dropout: Dropout | None = None) -> None:
        super().__init__()
        self.architecture = size = architecture
        self.drop_inputs, self.drop_between, self.drop_outputs = map(
            LockedDropout, astuple(dropout or Dropout())
        )
        self.cell = CELLS[size.cell]
        self.embedding = nn.Embedding(size.vocabulary, size.embedding)
        self.layers = nn.ModuleList(
            self.cell.layer(size.hidden if depth else size.embedding, size.hidden)
            for depth in range(size.layers)
        )
        self.norm = nn.LayerNorm(size.hidden)
        nn.init.constant_(self.norm.weight, 0.5)
        self.projection: nn.Module = nn.Identity()
        self.output = nn.Linear(size.embedding if size.tied else size.hidden, size.vocabulary)
        if size.tied:
            self.output.weight = self.embedding.weight
            if size.embedding != size.hidden:
                self.projection = nn.Linear(size.hidden, size.embedding)
        # Output rows must be small for the first predictions to be vague. When they are also
        # the embedding, they are scaled up on the way in.
        nn.init.normal_(self.output.weight, std=0.3 / math.sqrt(self.output.in_features))
        self.input_scale = TIED_INPUT_SCALE if size.tied else 1.0

    def initial_state(self, batch: int) -> Tensor:
        size = self.architecture
        return torch.zeros(size.layers, self.cell.state_parts, batch, size.hidden)

    def forward(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Features for `self.output` to turn into logits, and the state after the last token.

        tokens: (time, batch); state: (layers, parts, batch, hidden).
        """
        x = self.embedding(tokens) * self.input_scale  # (time, batch, embedding)
        states = []
        for depth, layer in enumerate(self.layers):
            x = self.drop_between(x) if depth else self.drop_inputs(x)
            x, parts = recur(layer, x, state[depth])  # (time, batch, hidden)
            states.append(torch.cat(parts))
        x = self.drop_outputs(self.norm(x))
        return self.projection(x), torch.stack(states).to(state.dtype)

    def step(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """One time step in plain matrix products: what a saved model runs.

        tokens: (batch,); state: (batch, layers * parts * hidden). Returns the log-probability
        of each next token, (batch, vocabulary), and the new state.
        """
        before = state.split(self.architecture.hidden, dim=1)
        after: list[Tensor] = []
        count = self.cell.state_parts  # so after[-count] is the newest h
        for layer in self.layers:
            w, u, w_bias, u_bias = layer.parameters()
            x = F.linear(after[-count], w, w_bias) if after else self._embed(tokens, w, w_bias)
            parts = before[len(after) : len(after) + count]
            after += self.cell.step(x, F.linear(parts[0], u, u_bias), parts)
        logits = self.output(self.projection(self.norm(after[-count])))
        return logits.log_softmax(dim=1), torch.cat(after, dim=1)

    def _embed(self, tokens: Tensor, w: Tensor, bias: Tensor) -> Tensor:
        """W e + b for each token's embedding e."""
        if self.architecture.vocabulary * math.prod(map(int, w.shape)) <= _CHEAP_TABLE:
            # This depends on the weights alone, so the runtime makes the table once.
            return F.embedding(tokens, F.linear(self.embedding.weight, w * self.input_scale, bias))
        return F.linear(self.embedding(tokens) * self.input_scale, w, bias)
