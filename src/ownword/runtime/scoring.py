"""The probability of every token in many sequences at once."""

import numpy as np

from ownword.inputs.tokenizers import Ids
from ownword.runtime.stepper import Floats, Indices, Stepper

_SEQUENCES_AT_ONCE = 4096
_ROWS_AT_ONCE = 256


def token_log_probs(step: Stepper, ids: Ids, lengths: Indices, first_input: int) -> Floats:
    """The log-probability of each of `ids`, which is sequences of `lengths` laid end to end.

    Each sequence is read from the initial state, after `first_input`. Nothing is padded, and
    neighbours that begin alike are computed once for as long as they agree, so sort them.
    """
    result = np.empty(len(ids), np.float32)
    ends = np.cumsum(lengths)
    for first in range(0, len(lengths), _SEQUENCES_AT_ONCE):
        group = slice(first, first + _SEQUENCES_AT_ONCE)
        end = ends[group]
        position = end - lengths[group]  # of each sequence's next token
        row = np.zeros(len(end), np.int64)  # of the batch, where that sequence's prefix is
        tokens, state = np.array([first_input], np.int64), step.initial_state()
        while len(position):
            state, result[position] = _predict(step, tokens, state, row, ids[position])
            going = position + 1 < end
            position, end, parent = position[going], end[going], row[going]
            # The next batch has one row for each distinct pair of prefix and token.
            pairs, row = np.unique(parent << 32 | ids[position], return_inverse=True)
            tokens, state = pairs & 0xFFFFFFFF, state[pairs >> 32]
            position += 1
    return result


def _predict(
    step: Stepper, tokens: Indices, state: Floats, rows: Indices, targets: Ids
) -> tuple[Floats, Floats]:
    """Advance `state` in place, and pick each target's log-probability from its row."""
    picked = np.empty(len(targets), np.float32)
    for start in range(0, len(tokens), _ROWS_AT_ONCE):
        batch = slice(start, start + _ROWS_AT_ONCE)
        log_probs, state[batch] = step(tokens[batch], state[batch])
        here = (rows >= batch.start) & (rows < batch.stop)
        picked[here] = log_probs[rows[here] - start, targets[here]]
    return state, picked
