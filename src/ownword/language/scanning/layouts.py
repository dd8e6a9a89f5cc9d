"""Where each word and key stands. The page shows these rows, and the simulator scans them."""

from collections.abc import Collection, Sequence
from functools import cache
from string import ascii_lowercase
from typing import Literal

from ownword.language.prediction.cursor import Suggestion
from ownword.language.prediction.session import Session

ScanLayout = Literal["qwerty", "frequency", "likelihood", "best_first"]
Choice = Suggestion | str  # a word, or a key
Rows = list[list[Choice]]

KEYBOARDS: dict[str, Rows] = {
    name: [[*row.split()] for row in rows.strip().split("\n")]
    for name, rows in {
        "qwerty": """
            q w e r t y u i o p Delete
            a s d f g h j k l ' Enter
            Shift z x c v b n m , . ?
            123 ← Space → Word""",
        # By how often each is pressed when words are suggested, so first letters count for most.
        "frequency": """
            a t i e l p g k x q Word
            o s r m d u v ' z Enter
            h w n b y j ? ← →
            c Delete f Space . 123 Shift ,""",
        "symbols": """
            1 2 3 4 5 6 7 8 9 0 Delete
            @ # $ £ € % & + = / Enter
            é ( ) " : ; - _ , . !
            abc ← Space → Word""",
    }.items()
}
PASSES = 2  # through a row, before the scan goes back to the rows
_LAST_ROW: list[Choice] = [".", "?", ",", "Shift", "123"]
_DELETE = 0.015  # the chance that it is wanted
_GRID_ROWS = 5
# For each: the most words, the least chance of one, and how many choices may have a row each.
_BY_LIKELIHOOD = {"likelihood": (12, 0.02, range(5)), "best_first": (12, 0.004, [16])}


def arranged(
    session: Session, layout: ScanLayout, text: str, after: str | None, passed: Collection[str]
) -> Rows:
    """The rows in the order that they light up. One with a single choice takes a single press."""
    if layout in KEYBOARDS:
        words: list[Choice] = [*session.suggestions(text, 5, after, passed=passed)]
        return [row for row in [words, *KEYBOARDS[layout]] if row]
    most, least, single_rows = _BY_LIKELIHOOD[layout]
    found = session.suggestions(text, most, after, passed=passed)
    letters = session.next_letters(text, after, without=passed)
    still_open = sum(letters.values()) or 1.0  # the chance of all the words not yet passed
    offered = [each for each in found if each.probability > least * still_open]
    letters = session.next_letters(text, after, without=[*passed, *(each.word for each in offered)])

    chances: dict[Choice, float] = {each: each.probability for each in offered}
    chances |= {key: letters.get(key, 0.0) for key in f"{ascii_lowercase}'"}
    chances |= {"Space": letters.get(" ", 0.0), "Delete": _DELETE * still_open * bool(text)}
    ranked = sorted(chances, key=chances.__getitem__, reverse=True)

    def mean_steps(grid: Sequence[Sequence[int]]) -> float:
        return sum(
            chances[ranked[rank]] * steps_to(line, column, len(row))
            for line, row in enumerate(grid)
            for column, rank in enumerate(row)
        )

    best = min((_grid(len(ranked), singles) for singles in single_rows), key=mean_steps)
    return [*([ranked[rank] for rank in row] for row in best), _LAST_ROW]


def steps_to(line: int, column: int, row_length: int) -> int:
    """How many things light up on the way to a choice, itself included."""
    return line + 1 + (column + 1 if row_length > 1 else 0)


@cache
def _grid(count: int, singles: int) -> list[list[int]]:
    """Ranks from 0. The first few have a row each, and the rest fill a grid from its corner."""
    rows: list[list[int]] = [[] for _ in range(_GRID_ROWS)]
    for rank in range(singles, count):
        min(enumerate(rows), key=lambda each: each[0] + len(each[1]))[1].append(rank)
    return [*([rank] for rank in range(singles)), *rows]
