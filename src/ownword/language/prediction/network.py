"""The network as word prediction uses it."""

from dataclasses import dataclass

import numpy as np

from ownword.runtime.stepper import Floats, Stepper
from ownword.text.corpus import Layout
from ownword.text.tokenizers import END, Tokenizer
from ownword.text.words import WORD

_WEIGHTS_PER_KEY = 20_000_000  # to multiply by, beyond the first step: a few milliseconds


@dataclass(frozen=True)
class Reading:
    state: Floats  # (state,)
    next_token: Floats  # (vocabulary,): probabilities


class Network:
    def __init__(self, step: Stepper, tokenizer: Tokenizer, layout: Layout, weights: int) -> None:
        self._step, self._tokenizer, self.layout = step, tokenizer, layout
        self.affordable_steps = min(max(_WEIGHTS_PER_KEY // weights, 2), 12)
        # Whether each token closes a word that it follows: " cat" and "," do; "s" and "'s" do not.
        starts = [tokenizer.spelling(token, after="a")[0] for token in range(len(tokenizer))]
        closes = {start: not WORD.fullmatch(f"a{start}a") for start in set(starts)}
        self._closes_word = np.array([closes[start] for start in starts], np.float32)
        if tokenizer.kind == "subword":
            self._closes_word[1 : 1 + len(tokenizer.stand_ins)] = 0

    def read(self, text: str, state: Floats | None) -> Reading:
        """Go on from `state`, or from the beginning. Either way, `text` adds at least a token."""
        tokens = self._tokenizer.encode(text if state is not None else "\n" + text)
        start = self._step.initial_state() if state is None else state[None]
        log_probs, state = self._step.read(tokens, start)
        return Reading(state[0], np.exp(log_probs[0]))

    def within_words(self, tokens: list[int], before: list[Reading]) -> list[Reading]:
        """One token further in each of several words. END stands for any close of the word."""
        states = np.stack([reading.state for reading in before])
        log_probs, states = self._step(np.array(tokens, np.int64), states)
        next_tokens = np.exp(log_probs)
        next_tokens[:, END] = (next_tokens * self._closes_word).sum(axis=1)
        return list(map(Reading, states, next_tokens))
