"""The probabilities of lines and of their tokens, alone or after a prompt."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ownword.runtime.scoring import token_log_probs
from ownword.runtime.stepper import Floats, Stepper
from ownword.text.files import as_lines, check_lengths
from ownword.text.tokenizers import END, Ids, Tokenizer


@dataclass(frozen=True)
class Prediction:
    token: str
    logprob: float
    likeliest: dict[str, float]  # of all that might have stood in its place


def score_lines(
    step: Stepper, tokenizer: Tokenizer, lines: list[str], prompt: str, *, end: bool
) -> dict[str, float]:
    """The log-probability of each distinct line, read after the prompt from a fresh state."""
    distinct = sorted(set(lines))
    check_lengths(whole := [prompt + line for line in distinct])
    if not distinct:
        return {}
    ids, lead = tokenizer.encode(as_lines(whole)), tokenizer.encode(prompt)
    breaks = prompt.count("\n")
    ends = np.flatnonzero(ids == END)[breaks :: breaks + 1] + 1
    starts = np.r_[0, ends[:-1]]
    log_probs = token_log_probs(step, ids, ends - starts, END).astype(np.float64)
    for start, stop in zip(starts, ends, strict=True) if prompt else []:
        log_probs[start : start + _shared(lead, ids[start:stop])] = 0
    log_probs[ends - 1] *= end
    return dict(zip(distinct, np.add.reduceat(log_probs, starts).tolist(), strict=True))


def predictions(
    step: Stepper, tokenizer: Tokenizer, text: str, prompt: str, k: int
) -> Iterator[Prediction]:
    """Of each token of the text, read after the prompt as one sequence."""
    check_lengths([prompt + text])
    ids = tokenizer.encode(prompt + text)
    known = _shared(tokenizer.encode(prompt), ids)
    unread, state = [END, *ids[:known]], step.initial_state()
    for token in ids[known:].tolist():
        log_probs, state = step.read(unread, state)
        best = likeliest(tokenizer, log_probs[0], k) if k else {}
        yield Prediction(tokenizer.tokens[token], log_probs.item(0, token), best)
        unread = [token]


def next_tokens(step: Stepper, tokenizer: Tokenizer, prompt: str, k: int) -> dict[str, float]:
    check_lengths([prompt])
    log_probs, _ = step.read([END, *tokenizer.encode(prompt)], step.initial_state())
    return likeliest(tokenizer, log_probs[0], k)


def likeliest(tokenizer: Tokenizer, log_probs: Floats, k: int) -> dict[str, float]:
    best = np.argpartition(-log_probs, min(k, len(log_probs)) - 1)[:k]
    best = best[np.argsort(-log_probs[best], kind="stable")]
    return {tokenizer.tokens[token]: log_probs.item(token) for token in best.tolist()}


def _shared(prompt: Ids, whole: Ids) -> int:
    """How many tokens are the prompt's own. One that reaches past its end is the text's."""
    size = min(len(prompt), len(whole))
    return int(np.append(prompt[:size] != whole[:size], True).argmax())
