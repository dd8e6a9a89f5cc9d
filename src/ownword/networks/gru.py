"""A GRU over whole sequences, with its gradient written out.

On a processor `nn.GRU` records a dozen small operations for each step, and goes back through them
one by one. Here only what must wait for the step before is in a loop. `cells.gru_step` has the
same equations in plainer form.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.networks.onednn import prepacked_linear


def gru_states(layer: nn.Module, x: Tensor, h: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """What calling a one-layer `nn.GRU` returns, in the precision of `x`."""
    w, u, w_bias, u_bias = (weight.to(x.dtype) for weight in layer.parameters())
    start = x.new_zeros(x.shape[1], u.shape[1]) if h is None else h[0]
    states = _Recurrence.apply(F.linear(x, w, w_bias), start, u, u_bias)
    return states, states[-1:]


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, h: Tensor, u: Tensor, bias: Tensor) -> Tensor:
        """x is W x_t + b for every step: (time, batch, 3 hidden)."""
        time, (batch, hidden) = len(x), h.shape
        gates, parts = x.new_empty(time, batch, 2 * hidden), [2 * hidden, hidden]
        reset, update = gates.chunk(2, dim=2)
        recalled, candidate = x.new_empty(2, time, batch, hidden)
        states = torch.cat([h[None], candidate])  # all but the first are still to be written
        x_gates, x_candidate = x.split_with_sizes(parts, dim=2)
        from_state = prepacked_linear(u, bias, batch)
        for t in range(time):
            r_gates, r_candidate = from_state(h).split_with_sizes(parts, dim=1)
            torch.add(x_gates[t], r_gates, out=gates[t]).sigmoid_()
            memory = torch.mul(reset[t], r_candidate, out=recalled[t])
            new = torch.add(x_candidate[t], memory, out=candidate[t]).tanh_()
            h = torch.lerp(new, h, update[t], out=states[t + 1])
        context.save_for_backward(reset, update, recalled, candidate, states[:-1], u)
        return states[1:]

    @staticmethod
    def backward(context: Any, from_outputs: Tensor) -> tuple[Tensor, ...]:
        reset, update, recalled, candidate, before, u = context.saved_tensors
        time, batch, hidden = before.shape
        # How each h_t changes with the three parts of U h_(t-1) + b', for all steps at once.
        written = 1 - update
        by_candidate = torch.ops.aten.tanh_backward(written, candidate)
        slopes = before.new_empty(time, batch, 3, hidden)
        torch.mul(by_candidate * recalled, 1 - reset, out=slopes[:, :, 0])
        torch.mul((before - candidate).mul_(update), written, out=slopes[:, :, 1])
        torch.mul(by_candidate, reset, out=slopes[:, :, 2])

        d_h, d_r = from_outputs.clone(), slopes.flatten(2)  # the loop scales `slopes` into d_r
        to_state, from_later = prepacked_linear(u.T.contiguous(), None, batch), d_h.new_zeros(())
        for t in reversed(range(time)):
            total = d_h[t].add_(from_later)
            slopes[t].mul_(total[:, None])
            from_later = to_state(d_r[t]).addcmul_(update[t], total)
        d_u, d_bias = d_r.flatten(0, 1).T @ before.flatten(0, 1), d_r.sum(dim=(0, 1))
        torch.mul(by_candidate, d_h, out=slopes[:, :, 2])  # only here does d_x differ from d_r
        return d_r, from_later, d_u, d_bias
