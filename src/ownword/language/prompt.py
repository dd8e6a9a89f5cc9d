"""Token healing: generating from a prompt that may end in the middle of a word."""

import numpy as np

from ownword.runtime.decoding import Opening
from ownword.runtime.stepper import Stepper
from ownword.text.tokenizers import END, Tokenizer


class Prompt:
    """A prompt, read up to the choice of the first token.

    "the ca" must be able to go on to "the cat", although " cat" is one token and so never
    follows " ca". The last word is therefore cut at each letter, and each cut offers the tokens
    that begin with the rest, at the probability of the whole path.
    """

    def __init__(self, text: str, tokenizer: Tokenizer, step: Stepper) -> None:
        self.text = text
        self._tokenizer, self._step = tokenizer, step
        self._typed = np.zeros(len(tokenizer), np.int64)  # letters of each first token in `text`
        cuts = [cut for cut in tokenizer.open_ends(text) if tokenizer.starting_with(text[cut:])]
        self.is_open = bool(cuts)  # whether the first token finishes the prompt's own last one
        self.opening = self._finish_word(cuts) if cuts else self._go_on()
        self.opening.log_probs[tokenizer.banned] = -np.inf

    def first_spelling(self, token: int) -> str:
        """What the first token adds to the prompt."""
        if self.is_open:
            return self._tokenizer.tokens[token][self._typed[token] :]
        return self._tokenizer.spelling(token, after=self.text)

    def _go_on(self) -> Opening:
        ids = [END, *self._tokenizer.encode(self.text)]
        log_probs, state = self._step.read(ids, self._step.initial_state())
        return Opening(log_probs[0], state, np.zeros(len(self._tokenizer), np.int64))

    def _finish_word(self, cuts: list[int]) -> Opening:
        text, encode = self.text, self._tokenizer.encode
        before_word = self._step.read([END, *encode(text[: cuts[0]])], self._step.initial_state())
        best = np.full(len(self._tokenizer), -np.inf, np.float32)
        origin = np.zeros(len(best), np.int64)
        states = []
        for index, cut in enumerate(cuts):
            (log_probs, state), path = before_word, np.float32(0)
            for token in encode(text[cuts[0] : cut]):
                path += log_probs[0, token]
                log_probs, state = self._step.read([token], state)
            states.append(state)
            offered = np.array(self._tokenizer.starting_with(text[cut:]))
            offered = offered[path + log_probs[0, offered] > best[offered]]
            best[offered] = path + log_probs[0, offered]
            origin[offered], self._typed[offered] = index, len(text) - cut
        return Opening(best, np.concatenate(states), origin)
