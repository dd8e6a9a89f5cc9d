"""The probability of every token in many sequences at once."""

from itertools import pairwise

import numpy as np

from ownword.runtime.sequences import CORES, on_all_cores
from ownword.runtime.stepper import Floats, Indices, Stepper
from ownword.text.tokenizers import Ids

_LARGEST_GROUP, _SMALLEST_GROUP = 4096, 16  # sequences that one thread takes together
_ROWS_AT_ONCE = 128


def token_log_probs(step: Stepper, ids: Ids, lengths: Indices, first_input: int) -> Floats:
    """The log-probability of each of `ids`, which is sequences of `lengths` laid end to end.

    Each sequence is read from the initial state, after `first_input`. Nothing is padded, and
    neighbours that begin alike are computed once for as long as they agree, so sort them.
    """
    result = np.empty(len(ids), np.float32)
    ends = np.cumsum(lengths)

    def read(group: slice) -> None:
        end = ends[group]
        position = end - lengths[group]  # of each sequence's next token
        row = np.zeros(len(end), np.int64)  # of the batch, where that sequence's prefix is
        tokens, state = np.array([first_input], np.int64), step.initial_state()
        while len(position) > 1:
            result[position] = _advance(step, tokens, state, row, ids[position])
            going = position + 1 < end
            position, end, parent = position[going], end[going], row[going]
            # The next batch has one row for each distinct pair of prefix and token.
            pairs, row = np.unique(parent << 32 | ids[position], return_inverse=True)
            tokens, state = pairs & 0xFFFFFFFF, state[pairs >> 32]
            position += 1
        for at in range(position[0], end[0]) if len(position) else []:  # alone, it needs no sorting
            log_probs, state = step(tokens, state)
            result[at], tokens[0] = log_probs[0, ids[at]], ids[at]

    threads = min(CORES, len(lengths) // _SMALLEST_GROUP)
    if threads <= 1:
        read(slice(None))
        return result
    count = threads * -(-len(lengths) // (threads * _LARGEST_GROUP))
    bounds = np.linspace(0, len(lengths), count + 1).astype(int)
    on_all_cores(read, [slice(*pair) for pair in pairwise(bounds)])
    return result


def _advance(step: Stepper, tokens: Indices, state: Floats, rows: Indices, targets: Ids) -> Floats:
    """Step `state` in place, and pick each target's log-probability from its row."""
    picked = np.empty(len(targets), np.float32)
    for start in range(0, len(tokens), _ROWS_AT_ONCE):
        batch = slice(start, start + _ROWS_AT_ONCE)
        log_probs, state[batch] = step(tokens[batch], state[batch])
        here = np.flatnonzero((rows >= batch.start) & (rows < batch.stop))
        picked[here] = log_probs[rows[here] - start, targets[here]]
    return picked
