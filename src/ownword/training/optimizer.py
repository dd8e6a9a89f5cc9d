"""The optimiser: whitened momentum for the network's matrices, AdamW for the rest."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from ownword.networks.onednn import matmul_transposed

_MOMENTUM = 0.9
_REFRESH_EVERY = 10  # steps between eigendecompositions


class Optimizer(nn.Module):
    """A module, so that `state_dict` holds all that a resumed run needs.

    `torch.optim.Optimizer` is avoided because making one imports the compiler, which takes as
    long as importing PyTorch itself.
    """

    def __init__(
        self,
        matrices: Iterable[Tensor],
        others: Iterable[Tensor],
        weight_decay: float,
        factors: Mapping[Tensor, float] | None = None,
    ) -> None:
        """`factors` multiply the rates of some of the others."""
        super().__init__()
        self.weight_decay = weight_decay
        self.matrices = nn.ModuleList(_WhitenedMomentum(weight) for weight in matrices)
        self.others = nn.ModuleList(
            _AdamW(weight, (factors or {}).get(weight, 1.0)) for weight in others
        )

    @torch.no_grad()
    def step(self, number: int, matrix_rate: float, other_rate: float) -> None:
        for update in self.matrices:
            update(number, matrix_rate, self.weight_decay)
        for update in self.others:
            update(other_rate, self.weight_decay * matrix_rate / other_rate)  # the same shrinkage


class _WhitenedMomentum(nn.Module):
    """Evens out the update over the directions of a layer's input.

    Hidden units are strongly correlated, so a plain gradient is dominated by a few directions.
    Muon removes that with fifteen matrix products a step. Here the inverse square root of the
    gradients' covariance is kept and refreshed now and then, as on one side of Shampoo
    (Gupta et al., 2018), which takes about two.
    """

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        rows, columns = weight.shape
        self.weights = (weight,)  # in a tuple, to stay out of state_dict
        self.momentum = nn.Buffer(torch.zeros(rows, columns))
        self.covariance = nn.Buffer(torch.zeros(columns, columns))
        self.whitener = nn.Buffer(torch.eye(columns))
        self.row_power = nn.Buffer(torch.zeros(rows, 1))

    def forward(self, step: int, rate: float, weight_decay: float) -> None:
        (weight,) = self.weights
        gradient = weight.grad
        assert gradient is not None
        settling = step < _REFRESH_EVERY
        if settling or step % 2 == 0:
            by_input = gradient.T.contiguous()
            self.covariance.mul_(0.9).add_(matmul_transposed(by_input, by_input))
        if settling or step % _REFRESH_EVERY == 0:
            # A GPU's solver can fail to converge in float32 on a matrix of low rank.
            covariance = self.covariance if weight.is_cpu else self.covariance.double()
            powers, directions = (part.float() for part in torch.linalg.eigh(covariance))
            powers = (powers / powers[-1].clamp(min=1e-30)).clamp(min=0) + 1e-6
            self.whitener.copy_(
                matmul_transposed(directions * powers.rsqrt(), directions.contiguous())
            )
        self.momentum.lerp_(gradient, 1 - _MOMENTUM)
        update = matmul_transposed(
            gradient.lerp(self.momentum, _MOMENTUM), self.whitener
        )  # after Nesterov

        # Give every gate unit a like share, and the whole the size of a typical Adam update.
        power = update.square().mean(dim=1, keepdim=True)
        self.row_power.lerp_(power, 0.05 if step else 1.0)
        scale = (self.row_power + 1e-30).rsqrt()
        scale *= 0.2 / ((power * scale.square()).mean().sqrt() + 1e-6)
        weight.mul_(1 - rate * weight_decay).addcmul_(update, scale * -rate)


class _AdamW(nn.Module):
    def __init__(self, weight: Tensor, factor: float) -> None:
        super().__init__()
        self.weights, self._factor = (weight,), factor
        self.mean = nn.Buffer(torch.zeros_like(weight))
        self.power = nn.Buffer(torch.zeros_like(weight))
        self.steps = nn.Buffer(torch.zeros(()))

    def forward(self, rate: float, weight_decay: float) -> None:
        (weight,) = self.weights
        assert weight.grad is not None
        adamw(
            [weight],
            [weight.grad],
            [self.mean],
            [self.power],
            [],
            [self.steps],
            fused=True,
            amsgrad=False,
            maximize=False,
            beta1=_MOMENTUM,
            beta2=0.99,
            eps=1e-8,
            lr=rate * self._factor,
            weight_decay=weight_decay if weight.ndim > 1 else 0.0,
        )
