"""Quantising a matrix product to int8."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

INT8_SUFFIX = ":int8"
SCALE_SUFFIX = ":scale"

# Without VNNI, x86 adds two products of an 8-bit input and a weight in 16 bits, and clips the
# sum. 2 * 255 * 64 fits, so every processor gives the same exact integers.
_LARGEST = 64


@dataclass(frozen=True)
class Rounding:
    """How the input of a matrix becomes whole numbers from 0 to 255, each row on its own scale."""

    zero: int  # stands for 0, and 255 for the row's peak
    least_peak: float
    is_fixed: bool = False  # no row goes beyond the least peak


ANY = Rounding(128, 1e-12)
BOUNDED = Rounding(128, 1.0, is_fixed=True)  # between -1 and 1
AFTER_SILU = Rounding(16, 4.2)  # never below -0.28, which 16 steps of 4.2 / 239 just reach


# The layers of a large language model have a few inputs that are hundreds of times the rest, and
# would set the step that all are rounded to. This rotation spreads each over a group of inputs, and
# is its own inverse (Ashkboos et al., 2024).
HADAMARD = reduce(np.kron, [np.array([[1, 1], [1, -1]], np.float32) / np.float32(2**0.5)] * 5)


def rotated(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """(count, width). The product of two rotated rows is that of the rows themselves."""
    return np.asarray(rows.reshape(-1, len(HADAMARD)) @ HADAMARD, np.float32).reshape(rows.shape)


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
