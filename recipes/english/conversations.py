"""The public conversations, cleaned, and written as people will type them."""

import random
from pathlib import Path

import regex
from cleaning import with_apostrophes
from offensive import OFFENSIVE

from ownword.text.files import lines_of, read_text
from ownword.text.words import Casing

Conversation = list[str]

_UNPUNCTUATED = 0.6  # of the turns
_SPLIT = 0.1  # of the turns; a person may send two messages running
_SENTENCE_END = regex.compile(r"(?<=\w\w\w[.!?]) (?=\p{Lu})")


def turk_dialogues(data: Path, part: str) -> list[Conversation]:
    rows = _rows(data / "turk_dialogues/turk-dialogues.txt")
    return [row[2:] for row in rows if row[0] == part]


def other_dialogues(data: Path, name: str) -> list[Conversation]:
    return _rows(data / f"dialogues/{name}.txt.gz")


def excerpts(conversations: list[Conversation], longest: int) -> list[Conversation]:
    """Runs of up to six turns, none of more than `longest` words."""
    runs: list[Conversation] = [[]]
    for turns in conversations:
        for turn in [*turns, ""]:
            is_fit = 0 < len(turn.split()) <= longest
            runs[-1] += [turn] * is_fit
            if not is_fit or len(runs[-1]) == 6:
                runs.append([])
    return [run for run in runs if len(run) > 1]


def as_typed(turns: Conversation, casing: Casing, rng: random.Random) -> Conversation:
    """With their proper capitals. Some lose all punctuation but their last mark."""
    if OFFENSIVE.search(" ".join(turns)):
        return []
    typed = []
    for turn in map(with_apostrophes, turns):
        for line in _SENTENCE_END.split(turn, maxsplit=1) if rng.random() < _SPLIT else [turn]:
            is_bare = rng.random() < _UNPUNCTUATED
            mark = line[len(line.rstrip(".!?")) :][:1]
            typed.append(casing.unpunctuated(line) + mark if is_bare else casing.restored(line))
    return [line for line in typed if line]


def _rows(path: Path) -> list[list[str]]:
    lines = lines_of(read_text(path).replace("\u2019", "'"))
    return [[" ".join(cell.split()) for cell in line.split("\t")] for line in lines]
