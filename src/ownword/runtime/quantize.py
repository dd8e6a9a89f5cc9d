"""Rounding a weight matrix to int8."""

import numpy as np
from numpy.typing import NDArray

INT8_SUFFIX = ":int8"
SCALE_SUFFIX = ":scale"

# Without VNNI, x86 adds two products of an 8-bit input and a weight in 16 bits, and clips the
# sum. 2 * 255 * 64 fits, so every processor gives the same exact integers.
_LARGEST = 64


def quantize(matrix: NDArray[np.floating]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """(outputs, inputs) -> integers, (inputs, outputs), and each output's scale."""
    integers = np.empty(matrix.shape[::-1], np.int8)
    scales = np.empty(len(matrix), np.float32)
    for start in range(0, len(matrix), 128):  # a few rows at a time stay in the cache
        rows = slice(start, start + 128)
        block = np.asarray(matrix[rows], np.float32)
        scales[rows] = np.abs(block).max(axis=1) / _LARGEST + 1e-20
        integers[:, rows] = np.rint(block / scales[rows, None]).astype(np.int8).T
    return integers, scales
