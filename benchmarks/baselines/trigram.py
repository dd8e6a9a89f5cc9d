"""Word prediction by interpolated Kneser-Ney trigrams (Chen and Goodman, 1999).

One model of general text is mixed with one of the person's, at the weight that best predicts the
last tenth of their lines.
"""

from bisect import bisect_left
from functools import lru_cache

import numpy as np

from ownword.text.words import fold, words_of

DISCOUNT = 0.75


class Counts:
    def __init__(self, messages, ids):
        self.size = size = len(ids) + 1  # the last id pads a line's start
        start = [size - 1] * 2
        words = np.array([word for line in messages for word in start + [ids[w] for w in line]])
        triples = (words[:-2] * size + words[1:-1]) * size + words[2:]
        self.triples = np.unique(triples[words[2:] < size - 1], return_counts=True)
        # The shorter orders count the different contexts that a word follows.
        self.pairs = np.unique(self.triples[0] % size**2, return_counts=True)
        self.singles = np.bincount(self.pairs[0] % size, minlength=size) / len(self.pairs[0])

    def after(self, first, second):
        probabilities = self.singles
        for (keys, counts), context in [
            (self.pairs, second),
            (self.triples, first * self.size + second),
        ]:
            seen = slice(*np.searchsorted(keys, [context * self.size, (context + 1) * self.size]))
            if total := counts[seen].sum():
                probabilities = probabilities * (DISCOUNT * len(keys[seen]) / total)
                probabilities[keys[seen] % self.size] += (counts[seen] - DISCOUNT) / total
        return probabilities


class Trigrams:
    def __init__(self, general, people):
        """`people` holds the lines of everyone whom `suggester` will be asked for."""
        messages = [words_of(fold(line)) for line in general]
        others = [words_of(fold("\n".join(lines))) for lines in people]
        self.words = sorted({word for line in messages + others for word in line})
        self.ids = {word: index for index, word in enumerate(self.words)}
        self.general = Counts(messages, self.ids)

    def suggester(self, lines):
        messages = [words_of(fold(line)) for line in lines]
        own, weight = Counts(messages, self.ids), self._weight(messages)

        @lru_cache(1)
        def mixture(*context):
            return weight * own.after(*context) + (1 - weight) * self.general.after(*context)

        def suggest(typed):
            *before, letters = typed.split(" ")
            low, high = (bisect_left(self.words, end) for end in (letters, letters + "\uffff"))
            scores = mixture(*self._context(before))[low:high]
            best = np.argpartition(scores, -5)[-5:] if len(scores) > 5 else range(len(scores))
            return [self.words[low + index] for index in best if scores[index]]

        return suggest

    def _context(self, before):
        start = len(self.ids)
        if before and before[-1] not in self.ids:
            return start + 1, start + 1  # matches nothing
        first, second = [start, start, *(self.ids.get(word, -1) for word in before[-2:])][-2:]
        return first, second

    def _weight(self, messages):
        cut = len(messages) * 9 // 10
        models = self.general, Counts(messages[:cut], self.ids)
        likelihoods = np.array(
            [
                [model.after(*self._context(line[:at]))[self.ids[word]] for model in models]
                for line in messages[cut:]
                for at, word in enumerate(line)
            ]
        )
        weights = np.arange(0.05, 1, 0.05)
        mixed = likelihoods @ np.array([1 - weights, weights])
        return weights[np.log(mixed + 1e-12).sum(axis=0).argmax()]
