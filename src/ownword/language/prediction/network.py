"""The network as word prediction uses it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ownword.language.forecast import Endings
from ownword.runtime.stepper import Floats, Stepper
from ownword.text.corpus import Layout
from ownword.text.tokenizers import END, Tokenizer
from ownword.text.words import WORD

# Read between the turns of a conversation, where a newline would tell the network to start afresh.
TURN = "\x1e"
_WEIGHTS_PER_KEY = 20_000_000  # to multiply by, beyond the first step: a few milliseconds


@dataclass(frozen=True)
class Reading:
    state: Floats  # (state,)
    next_token: Floats  # (vocabulary,): probabilities


class Network:
    def __init__(
        self,
        step: Stepper,
        tokenizer: Tokenizer,
        layout: Layout,
        weights: int,
        reads_turns: bool = False,
    ) -> None:
        self._step, self._tokenizer, self.layout = step, tokenizer, layout
        self._turn_ends = TURN if reads_turns else "\n" if layout == "stream" else None
        self.affordable_steps = min(max(_WEIGHTS_PER_KEY // weights, 2), 12)
        # Whether each token closes a word that it follows: " cat" and "," do; "s" and "'s" do not.
        starts = [tokenizer.spelling(token, after="a")[0] for token in range(len(tokenizer))]
        self.endings = Endings.among(starts)
        closes = {start: not WORD.fullmatch(f"a{start}a") for start in set(starts)}
        self._closes_word = np.array([closes[start] for start in starts], np.float32)
        if tokenizer.kind == "subword":
            self._closes_word[1 : 1 + len(tokenizer.stand_ins)] = 0

    def opening(self, turns: Sequence[str]) -> str:
        """What to read before the text that follows these turns. Some networks can use none."""
        return "".join(turn + self._turn_ends for turn in turns) if self._turn_ends else ""

    def read_each(self, texts: list[str], states: Sequence[Floats | None]) -> list[Reading]:
        """Side by side, each from its state or from the beginning. Each adds a token or more."""
        fresh = self._step.initial_state()[0]
        tokens = [
            self._tokenizer.encode(text if state is not None else "\n" + text).tolist()
            for text, state in zip(texts, states, strict=True)
        ]
        current = np.stack([fresh if state is None else state for state in states])
        readings: dict[int, Reading] = {}
        for time in range(max(map(len, tokens))):
            rows = [row for row, ids in enumerate(tokens) if time < len(ids)]
            step = np.array([tokens[row][time] for row in rows], np.int64)
            log_probs, current[rows] = self._step(step, current[rows])
            for row, odds in zip(rows, log_probs, strict=True):
                if time == len(tokens[row]) - 1:
                    readings[row] = Reading(current[row].copy(), np.exp(odds))
        return [readings[row] for row in range(len(texts))]

    def within_words(self, tokens: list[int], before: list[Reading]) -> list[Reading]:
        """One token further in each of several words. END stands for any close of the word."""
        states = np.stack([reading.state for reading in before])
        log_probs, states = self._step(np.array(tokens, np.int64), states)
        next_tokens = np.exp(log_probs)
        next_tokens[:, END] = (next_tokens * self._closes_word).sum(axis=1)
        return list(map(Reading, states, next_tokens, strict=True))
