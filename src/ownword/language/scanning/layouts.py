"""Where each word and key stands. The page shows these rows, and the simulator scans them."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Literal

from ownword.language.prediction.cursor import Cursor, Suggestion
from ownword.language.prediction.initials import Slot
from ownword.language.prediction.session import Session
from ownword.text.words import fold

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
_MISTYPED = 0.1  # that a correction is, as someone who scans sees each letter before choosing it
_UNLISTED = 0.003  # of a word that the lexicon lacks, whose characters are likely in this order:
_COMMONEST = " eaoirntslhdcumpgybfwkv'xzjq"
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
    # The chance of all the words that are not yet passed, a word that is not listed included.
    still_open = sum(session.next_letters(text, after, without=passed).values()) + _UNLISTED
    typed = Slot(Cursor.after(text).typed)
    chances: dict[Choice, float] = {}
    shown = []
    for each in found:
        chance = each.probability * (1 if typed.fits(fold(each.word)) else _MISTYPED * still_open)
        if chance > least * still_open:
            chances[each] = chance
            shown.append(each.word)
    letters = session.next_letters(text, after, without=[*passed, *shown])
    for rank, key in enumerate(_COMMONEST):
        chances[key.strip() or "Space"] = letters.get(key, 0.0) + _UNLISTED * 0.15 * 0.85**rank
    # The second term brings it forward when no listed word fits.
    chances["Delete"] = _DELETE * still_open + _UNLISTED * 0.1 if text else 0.0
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
