"""What writing with one switch costs a typist who takes the right word whenever it is on show."""

import random
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from ownword.errors import Template, require
from ownword.language.prediction.cursor import Suggestion
from ownword.language.prediction.keystrokes import words_to_type
from ownword.language.scanning.layouts import KEYBOARDS, PASSES, Choice, Rows, steps_to
from ownword.text.words import fold

Arrange = Callable[[str, Collection[str]], Rows]  # from the text, and the words passed over

_MOST_MISTIMED = 0.2  # near a third, mistakes are made faster than they are mended
_SYMBOLS = KEYBOARDS["symbols"]


@dataclass(frozen=True)
class ScanCost:
    steps: float  # rows and choices that light up, for each character
    presses: float  # likewise
    characters: int


def simulate(arrange: Arrange, lines: Iterable[str], mistimed: float = 0) -> ScanCost:
    """Each line is typed afresh, in lower case and without punctuation."""
    require(
        0 <= mistimed <= _MOST_MISTIMED,
        Template("{mistimed} is a share of the presses, from 0 to {}", _MOST_MISTIMED),
    )
    switch, characters = _Switch(mistimed), 0
    for words in map(words_to_type, lines):
        for index, word in enumerate(words):
            is_last = index == len(words) - 1
            _write(word, "".join(each + " " for each in words[:index]), is_last, arrange, switch)
            characters += len(word) + (not is_last)
    require(characters, "the text holds no words", "give some that does")
    return ScanCost(switch.steps / characters, switch.presses / characters, characters)


class _Switch:
    """A mistimed press is a step early or a step late."""

    def __init__(self, mistimed: float) -> None:
        self.steps = self.presses = 0
        self._mistimed, self._rng = mistimed, random.Random(0)

    def choose(self, rows: Rows, wanted: Choice) -> Choice:
        """What is in fact chosen. A wrong row is left to run out."""
        line = next(index for index, row in enumerate(rows) if wanted in row)
        while len(row := rows[(hit := self._press(line)) % len(rows)]) > 1 and hit != line:
            self.steps += hit + 1 + PASSES * len(row)
        column = self._press(row.index(wanted)) if len(row) > 1 else 0
        self.steps += steps_to(hit, column, len(row))
        return row[column % len(row)]

    def _press(self, place: int) -> int:
        self.presses += 1
        is_mistimed = self._rng.random() < self._mistimed
        return abs(place + self._rng.choice([-1, 1])) if is_mistimed else place


def _write(word: str, before: str, is_last: bool, arrange: Arrange, switch: _Switch) -> None:
    """Delete takes back the last choice, be it a letter or a word."""
    made: list[tuple[str, frozenset[str]]] = [("", frozenset())]  # the text, and the words passed
    while (typed := made[-1][0]) != word + " " and not (is_last and typed == word):
        rows = arrange(before + typed, made[-1][1])
        shown = {
            fold(each.word): each for row in rows for each in row if isinstance(each, Suggestion)
        }
        wanted: Choice = "Delete"
        if word.startswith(typed):
            wanted = shown.get(word) or word[len(typed) : len(typed) + 1] or "Space"
        if any(wanted in row for row in rows):
            chosen = switch.choose(rows, wanted)
        else:  # a digit or an accent, which takes a visit to the other keyboard
            has_key = any(wanted in row for row in _SYMBOLS)
            for board, key in [
                (rows, "123"),
                (_SYMBOLS, wanted if has_key else "é"),
                (_SYMBOLS, "abc"),
            ]:
                while switch.choose(board, key) != key:
                    pass
            chosen = wanted
        if isinstance(chosen, Suggestion):
            made.append((fold(chosen.word) + " ", frozenset()))
        elif chosen != "Delete":
            key = " " if chosen == "Space" else chosen if len(chosen) == 1 else "?"
            made.append((typed + key, made[-1][1].union(shown)))
        elif made[1:]:
            made.pop()
        else:  # it took back the end of the word before, which is about one choice to make again
            switch.choose(rows, "Space")
