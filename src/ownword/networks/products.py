"""Matrix products through oneDNN, which on AMD processors is twice as fast as PyTorch's own."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

_UNFUSED = ("none", (), "")


def times(x: Tensor, matrix: Tensor) -> Tensor:
    """x @ matrix.T, with no gradient."""
    if not _suits(matrix):
        return F.linear(x, matrix)
    product: Tensor = torch.ops.mkldnn._linear_pointwise(x, matrix, None, *_UNFUSED)
    return product


def repeated(matrix: Tensor, bias: Tensor | None, rows: int) -> Callable[[Tensor], Tensor]:
    """x -> x @ matrix.T + bias, with the matrix laid out once for all the calls."""
    if not _suits(matrix):
        return lambda x: F.linear(x, matrix, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(matrix, rows)
    linear = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: linear(x, packed, bias, *_UNFUSED)


def _suits(matrix: Tensor) -> bool:
    has_kernel = matrix.dtype == torch.float32 or (
        matrix.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
    return torch.backends.mkldnn.is_available() and matrix.is_cpu and has_kernel
