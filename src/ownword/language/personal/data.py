"""The person's lines, made safe to learn and split for an honest comparison."""

import logging
from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Self

from ownword.errors import Template, require
from ownword.language.prediction.fading import faded_words
from ownword.language.prediction.lexicon import Lexicon
from ownword.text.authorship import Authorship, Learnt
from ownword.text.files import gather
from ownword.text.secrets import without_secrets
from ownword.text.words import WORD, without_words, words_of
from ownword.text.writing import Repeats, in_short_lines, read_writing

MOST_WORDS = 5_000_000
_FEWEST_LINES = 5
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 1500  # words

log = logging.getLogger(__name__)


def read_own_words(
    files: list[Path] | None,
    text: str | Iterable[str] | None,
    encoding: str | None,
    excluding: list[Path],
    authorship: Authorship,
) -> str:
    repeats = Repeats()

    def read(path: Path, encoding: str | None) -> list[str]:
        return [repeats.new_in(read_writing(path, encoding, authorship), authorship.left_out)]

    whole = gather(files, text, encoding, excluding=excluding, read=read)
    return whole if files else authorship.own_words(whole, "the text")


@dataclass(frozen=True)
class Writing:
    earlier: list[str]
    latest: list[str]  # held out, as the best guide to what they will write next
    words: int

    @classmethod
    def prepare(
        cls, text: str, known: Lexicon, leave_out: Container[str], authorship: Authorship
    ) -> Self:
        require(
            text.count(" ") + text.count("\n") <= 2 * MOST_WORDS,
            f"that is over {MOST_WORDS:,} words",
            "give the latest part",
            Template("use {train()}"),
        )
        text = without_words(without_secrets(text, authorship.left_out), leave_out)
        text = without_words(text, faded_words(text, known))
        lines = [line for line in in_short_lines(text) if WORD.search(line)]
        require(
            len(lines) >= _FEWEST_LINES,
            f"there are {len(lines)} lines of the person's words",
            f"give at least {_FEWEST_LINES}",
            Template("teach a few with {learn()}"),
        )
        lengths = [len(words_of(line)) for line in lines]
        wanted = min(_HELD_OUT_SHARE * sum(lengths), _MOST_HELD_OUT)
        count = max(sum(total <= wanted for total in accumulate(reversed(lengths))), 2)
        learnt = Learnt(sum(lengths), dict(+authorship.left_out))
        log.log(logging.WARNING if learnt.left_out else logging.INFO, learnt)
        return cls(lines[:-count], lines[-count:], sum(lengths))
