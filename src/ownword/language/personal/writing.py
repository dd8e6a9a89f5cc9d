"""The person's lines, made safe to learn and split for an honest comparison."""

from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from ownword.errors import require
from ownword.inputs.secrets import without_secrets
from ownword.inputs.words import WORD, without_words, words_of
from ownword.inputs.writing import in_short_lines
from ownword.language.prediction.fading import faded_words
from ownword.language.prediction.lexicon import Lexicon

MOST_WORDS = 5_000_000
_FEWEST_LINES = 5
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1500  # words


@dataclass(frozen=True)
class Writing:
    earlier: list[str]
    latest: list[str]  # held out, as the best guide to what they will write next
    words: int

    @classmethod
    def prepare(
        cls, text: str, known: Lexicon, leave_out: Container[str], left_out: Counter[str]
    ) -> Self:
        require(
            text.count(" ") + text.count("\n") <= 2 * MOST_WORDS,
            f"that is over {MOST_WORDS:,} words; give the latest part, or use `ownword train`",
        )
        text = without_words(without_secrets(text, left_out), leave_out)
        text = without_words(text, faded_words(text, known))
        lines = [line for line in in_short_lines(text) if WORD.search(line)]
        require(
            len(lines) >= _FEWEST_LINES,
            f"there are {len(lines)} lines of the person's words; give at least {_FEWEST_LINES}, "
            "or teach a few with `ownword learn`",
        )
        lengths = [len(words_of(line)) for line in lines]
        wanted = min(_HELD_OUT_SHARE * sum(lengths), _MOST_HELD_OUT)
        count = max(sum(total <= wanted for total in accumulate(reversed(lengths))), 2)
        return cls(lines[:-count], lines[-count:], sum(lengths))
