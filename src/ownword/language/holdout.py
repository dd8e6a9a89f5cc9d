"""Choosing the validation text of a corpus: scattered lines, or whole passages of a stream."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, filterfalse
from typing import Self

from ownword.text.corpus import Layout
from ownword.text.files import as_lines, lines_of
from ownword.training.holdout import in_hash_order

_Key = tuple[str, int]  # a line and 0; or the last long line, and how many short ones since

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 500_000  # characters; more would not sharpen any figure
_SHORT = 20  # characters; shorter lines of a stream are its fabric, such as blanks and headings


@dataclass(frozen=True)
class HeldOut:
    """Text to validate on, and the means to keep every copy of it out of training."""

    text: str
    layout: Layout
    keys: frozenset[_Key] = frozenset()

    @classmethod
    def among(cls, blocks: Sequence[str], layout: Layout) -> Self:
        """About 5% of some blocks of text."""
        share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / max(sum(map(len, blocks)), 1))
        if layout == "lines":
            lines = lines_of("".join(blocks))
            chosen = _scattered(lines, share)
            text = as_lines(filter(chosen.__contains__, lines))
            return cls(text, layout, frozenset((line, 0) for line in chosen))
        keyed = [pair for block in blocks for pair in _keyed(block, _units(block))]
        keys = _in_passages({key: len(unit) for key, unit in keyed}, share)
        return cls("".join(unit for key, unit in keyed if key in keys), layout, keys)

    def rest_of(self, block: str) -> str:
        if not self.keys:
            return block
        if self.layout == "lines":
            return as_lines(filterfalse(self._lines.__contains__, lines_of(block)))
        if self._lines.isdisjoint([block, *(units := _units(block))]):
            return block
        return "".join(unit for key, unit in _keyed(block, units) if key not in self.keys)

    @cached_property
    def _lines(self) -> set[str]:
        return {line for line, _ in self.keys}


def _scattered(lines: list[str], share: float) -> set[str]:
    """Choose lines by a hash, passing over any so common that training would miss them."""
    counts = Counter(lines)
    wanted = share * len(lines)
    chosen, total = set(), 0
    for line in in_hash_order(counts)[:-1]:
        if total >= wanted:
            break
        if counts[line] <= max(wanted / 10, 2 * len(lines) / len(counts)):
            chosen.add(line)
            total += counts[line]
    return chosen


def _units(block: str) -> list[str]:
    """Lines, with very long ones cut after a space so that one-line files can be split too."""
    return re.findall(r".{0,400}\n|.{1,400} |.{1,400}", block)


def _keyed(block: str, units: list[str]) -> list[tuple[_Key, str]]:
    """A short line counts as a repeat only where the long line before it is repeated too."""
    keyed, anchor, distance = [], block, 0
    for unit in units:
        anchor, distance = (unit, 0) if len(unit) > _SHORT else (anchor, distance + 1)
        keyed.append(((anchor, distance), unit))
    return keyed


def _in_passages(lengths: dict[_Key, int], share: float) -> frozenset[_Key]:
    """Choose up to ten evenly spaced passages of the text as it would be without its repeats."""
    total = sum(lengths.values())
    period = total / min(10, 1 + total // 40_000)
    starts = zip(lengths, accumulate(lengths.values(), initial=0), strict=False)
    return frozenset(key for key, start in starts if start % period >= (1 - share) * period)
