"""One time step of each recurrent cell, as docs/how-it-works.md states it.

Training runs whole sequences at a time, through `recur`. These steps read the same weights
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

from ownword.networks.gru import gru_states

State = tuple[Tensor, ...]


def elman_step(x: Tensor, r: Tensor, _: State) -> State:
    return (tanh(x + r),)


def gru_step(x: Tensor, r: Tensor, state: State) -> State:
    (h,) = state
    x_reset, x_update, x_candidate = _split(x, h)
    r_reset, r_update, r_candidate = _split(r, h)
    reset_gate = sigmoid(x_reset + r_reset)
    update_gate = sigmoid(x_update + r_update)
    candidate = tanh(x_candidate + reset_gate * r_candidate)
    return (candidate + update_gate * (h - candidate),)


def lstm_step(x: Tensor, r: Tensor, state: State) -> State:
    h, c = state
    input_gate, forget_gate, candidate, output_gate = _split(x + r, h)
    c = sigmoid(forget_gate) * c + sigmoid(input_gate) * tanh(candidate)
    return sigmoid(output_gate) * tanh(c), c


def _split(gates: Tensor, h: Tensor) -> State:
    return tuple(gates.split(int(h.shape[1]), dim=1))


def recur(layer: nn.Module, x: Tensor, state: Tensor | None = None) -> tuple[Tensor, State]:
    """One of PyTorch's layers on whole sequences: each step's h, and the last state.

    x: (time, batch, features); state: (parts, batch, hidden).
    """
    # A GPU gets float32, which cuDNN multiplies on tensor cores. Autocast may give it float16,
    # whose gradients vanish without loss scaling.
    exact = next(layer.parameters()).dtype
    is_autocast = x.is_cpu and torch.is_autocast_enabled("cpu")
    dtype = torch.get_autocast_dtype("cpu") if is_autocast else exact
    h: Any = None if state is None else state.to(dtype)
    if h is not None and isinstance(layer, nn.LSTM):
        h = h.split(1)
    with torch.autocast("cuda" if x.is_cuda else "cpu", enabled=False):
        if isinstance(layer, nn.GRU) and x.is_cpu and not torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            x, h = gru_states(layer, x.to(dtype), h)
        elif is_autocast:  # casting by hand keeps nn.LSTM on its fused kernel
            weights = {name: weight.to(dtype) for name, weight in layer.named_parameters()}
            x, h = torch.func.functional_call(layer, weights, (x.to(dtype), h))
        else:
            x, h = layer(x.to(dtype), h)
    return x.to(exact), h if isinstance(h, tuple) else (h,)


class LockedDropout(nn.Dropout):
    """Variational dropout: the same units at every time step (Gal and Ghahramani, 2016)."""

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
