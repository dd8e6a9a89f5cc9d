"""Matrix products through oneDNN, which on AMD processors is twice as fast as PyTorch's own.

Every call to PyTorch's private oneDNN operators is here. They may change in any release, so
pyproject.toml allows only the versions that were tested.
"""

import os
import platform
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.runtime.quantize import ANY, Rounding

# Not `torch._int_mm`: without AVX-512 it falls back to a plain loop.
HAS_INT8 = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")
_UNFUSED = ("none", (), "")
_PLAIN_FLOATS = (None, 1.0, 0, torch.float32, *_UNFUSED)  # no bias, and no scaling of the output

# oneDNN keeps code and buffers for the last 1,024 shapes. Where batches all differ, that adds up.
for _capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_capacity, "192")


def runs_bfloat16() -> bool:
    """False where it has been told to ignore those instructions, too."""
    return bool(
        torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def matmul_transposed(x: Tensor, matrix: Tensor) -> Tensor:
    """x @ matrix.T, with no gradient."""
    if not _suits(matrix):
        return F.linear(x, matrix)
    product: Tensor = torch.ops.mkldnn._linear_pointwise(x, matrix, None, *_UNFUSED)
    return product


def prepacked_linear(matrix: Tensor, bias: Tensor | None, rows: int) -> Callable[[Tensor], Tensor]:
    """x -> x @ matrix.T + bias, with the matrix laid out once for all the calls."""
    if not _suits(matrix):
        return lambda x: F.linear(x, matrix, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(matrix, rows)
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: linear(x, packed, bias, *_UNFUSED)


def _suits(matrix: Tensor) -> bool:
    has_kernel = matrix.dtype == torch.float32 or (
        matrix.dtype == torch.bfloat16 and runs_bfloat16()
    )
    return torch.backends.mkldnn.is_available() and matrix.is_cpu and has_kernel


class FrozenLinear(nn.Module):
    """A layer that is not trained, but that gradients pass through, in int8 both ways."""

    def __init__(
        self, integers: Tensor, scales: Tensor, bias: Tensor | None, rounding: Rounding
    ) -> None:
        """`integers` is (inputs, outputs), as `quantize` makes it."""
        super().__init__()
        self.scales, self.bias, self.rounding = scales, bias, rounding
        self.matrix, self.transposed = _Int8Matrix(integers, scales), _Int8Matrix(integers.T, None)

    def forward(self, x: Tensor) -> Tensor:
        rows: Tensor = _Int8Product.apply(x.flatten(0, -2), self)
        return (rows if self.bias is None else rows + self.bias).view(*x.shape[:-1], -1)


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, layer: FrozenLinear) -> Tensor:
        context.layer = layer
        return layer.matrix.applied(x.float(), layer.rounding)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        layer: FrozenLinear = context.layer
        return layer.transposed.applied(gradient * layer.scales, ANY), None


class _Int8Matrix:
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
