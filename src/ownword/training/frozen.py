"""A layer that is not trained, but that gradients pass through, in int8 both ways."""

import platform
from typing import Any

import torch
from torch import Tensor, nn

from ownword.runtime.quantize import ANY, Rounding

# Not `torch._int_mm`: without AVX-512 it falls back to a plain loop.
HAS_INT8 = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
_PLAIN_FLOATS = (None, 1.0, 0, torch.float32, "none", (), "")  # no bias, and nothing fused


class FrozenLinear(nn.Module):
    def __init__(
        self, integers: Tensor, scales: Tensor, bias: Tensor | None, rounding: Rounding
    ) -> None:
        """`integers` is (inputs, outputs), as `quantize` makes it."""
        super().__init__()
        self.scales, self.bias, self.rounding = scales, bias, rounding
        self.onward, self.back = _Matrix(integers, scales), _Matrix(integers.T, None)

    def forward(self, x: Tensor) -> Tensor:
        rows: Tensor = _Product.apply(x.flatten(0, -2), self)  # type: ignore[no-untyped-call]
        return (rows if self.bias is None else rows + self.bias).view(*x.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: FrozenLinear) -> Tensor:
        context.layer = layer
        return layer.onward.applied(x.float(), layer.rounding)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        layer: FrozenLinear = context.layer
        return layer.back.applied(gradient * layer.scales, ANY), None


class _Matrix:
    def __init__(self, integers: Tensor, scales: Tensor | None) -> None:
        self._scales = integers.new_ones(integers.shape[1]).float() if scales is None else scales
        self._zeros = torch.zeros(1, dtype=torch.long)
        self._integers, self._is_packed = integers, HAS_INT8 and integers.is_cpu
        if self._is_packed:
            self._integers = torch.ops.onednn.qlinear_prepack(integers.T.contiguous(), None)

    def applied(self, x: Tensor, how: Rounding) -> Tensor:
        if not self._is_packed:
            return x @ self._integers.float() * self._scales
        step = x.abs().amax(1, keepdim=True).clamp_(min=how.least_peak) / (255 - how.zero)
        whole = (x / step).add_(how.zero + 0.5).short().byte()  # in one cast it takes 3x as long
        inputs, matrix = (whole, 1.0, how.zero), (self._integers, self._scales, self._zeros)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(*inputs, *matrix, *_PLAIN_FLOATS)
        return product.mul_(step)
