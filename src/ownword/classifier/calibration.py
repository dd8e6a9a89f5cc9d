"""Temperature scaling (Guo et al., 2017), so that a probability of 0.9 is right 9 times in 10."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_TEMPERATURES = np.geomspace(0.3, 10, 72)


def log_softmax(logits: NDArray[Any]) -> NDArray[np.float64]:
    shifted = logits.astype(np.float64) - logits.max(axis=1, keepdims=True)
    log_probs: NDArray[np.float64] = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return log_probs


def held_out_loss(logits: NDArray[Any], labels: NDArray[np.int64]) -> tuple[float, float]:
    """The least mean loss that any temperature gives, and that temperature.

    A few examples that are all right do not prove certainty. So, much as in Platt (1999), half of
    one more is supposed to belong to the likeliest other label.
    """
    rows, doubt = np.arange(len(labels)), 0.5 / (len(labels) + 1)
    others = logits.copy()
    others[rows, labels] = -np.inf
    rivals = others.argmax(axis=1)

    def loss(temperature: float) -> float:
        log_probs = log_softmax(logits / temperature)
        return -float(
            np.mean((1 - doubt) * log_probs[rows, labels] + doubt * log_probs[rows, rivals])
        )

    return min((loss(temperature), temperature) for temperature in _TEMPERATURES.tolist())
