"""One time step of each recurrent cell, as docs/how-it-works.md states it.

Training runs PyTorch's own layers over whole sequences. These steps read the same weights
and are what gets exported, because plain matrix products can run in int8.

Each step takes `x` = W x_t + b and `r` = U h_(t-1) + b', both (batch, gates * hidden), and the
previous state, and returns the new state. The first part of a state is h.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn, sigmoid, tanh

State = tuple[Tensor, ...]


def elman_step(x: Tensor, r: Tensor, _: State) -> State:
    return (tanh(x + r),)


def gru_step(x: Tensor, r: Tensor, state: State) -> State:
    (h,) = state
    x_reset, x_update, x_candidate = _split(x, h)
    r_reset, r_update, r_candidate = _split(r, h)
    reset = sigmoid(x_reset + r_reset)
    update = sigmoid(x_update + r_update)
    candidate = tanh(x_candidate + reset * r_candidate)
    return (candidate + update * (h - candidate),)


def lstm_step(x: Tensor, r: Tensor, state: State) -> State:
    h, c = state
    write, keep, candidate, show = _split(x + r, h)
    c = sigmoid(keep) * c + sigmoid(write) * tanh(candidate)
    return sigmoid(show) * tanh(c), c


def _split(gates: Tensor, h: Tensor) -> State:
    return tuple(gates.split(int(h.shape[1]), dim=1))


def recur(layer: nn.Module, x: Tensor, *state: Any) -> tuple[Tensor, Any]:
    """Call one of PyTorch's layers on whole sequences, in the precision that autocast has set."""
    if not torch.is_autocast_enabled("cpu"):
        return layer(x, *state)  # type: ignore[no-any-return]
    # Casting by hand keeps nn.LSTM on its fused kernel.
    dtype = torch.get_autocast_dtype("cpu")
    weights = {name: weight.to(dtype) for name, weight in layer.named_parameters()}
    x, after = torch.func.functional_call(layer, weights, (x.to(dtype), *state))
    return x.float(), after


class UnitDropout(nn.Dropout):
    """Drops the same units at every time step (Gal and Ghahramani, 2016)."""

    def forward(self, input: Tensor) -> Tensor:
        is_on = self.training and self.p
        return input * F.dropout(torch.ones(input.shape[1:]), self.p) if is_on else input


@dataclass(frozen=True)
class Cell:
    layer: type[nn.RNN | nn.GRU | nn.LSTM]
    step: Callable[[Tensor, Tensor, State], State]
    state_parts: int


CELLS = {
    "rnn": Cell(nn.RNN, elman_step, 1),
    "gru": Cell(nn.GRU, gru_step, 1),
    "lstm": Cell(nn.LSTM, lstm_step, 2),
}
