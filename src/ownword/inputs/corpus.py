"""Telling running text from a list of examples, and holding part of either out."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, filterfalse
from typing import Literal, Self

from ownword.inputs.text import as_lines, lines_of

Layout = Literal["stream", "lines"]
_Key = tuple[str, int]  # a line and 0; or the last long line, and how many short ones since

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 500_000  # characters; more would not sharpen any figure
_SHORT = 20  # characters; shorter lines of a stream are its fabric, such as blanks and headings


def guess_layout(text: str) -> tuple[Layout, str]:
    """Whether lines run on into each other, and the reason for thinking so."""
    lines = lines_of(text[:1_000_000].strip("\n"))
    filled = [line for line in lines if line.strip()]
    if len(filled) < 5 or sum(map(len, filled)) > 400 * len(filled):
        return "stream", "its lines are few or long"
    if len(filled) < 0.95 * len(lines) - 1:
        return "stream", "blank lines mark paragraphs"
    if sum(line[0].isspace() for line in filled) > 0.2 * len(filled):
        return "stream", "lines are indented"
    broken = sum(not re.search(r"[.!?]\W*$", line) for line in filled)
    width = sorted(map(len, filled))[len(filled) * 9 // 10]
    full = sum(len(line) > 0.85 * width for line in filled)
    run_on = sum(bool(re.search(r"[a-z][.!?] +[A-Z]", line)) for line in filled)
    if min(broken, full) > 0.6 * len(filled) and run_on > 0.15 * len(filled):
        return "stream", "sentences wrap from line to line"
    return "lines", "each line stands alone"


def arrange(text: str, layout: Layout) -> str:
    """Blank lines are part of a stream, but are not examples."""
    return text if layout == "stream" else as_lines(filter(str.strip, lines_of(text)))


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


def excerpt(text: str, layout: Layout, length: int) -> str:
    """About `length` characters: a stream's beginning, or lines from all over the list."""
    if layout == "stream":
        return text.lstrip()[:length] if length < len(text) else text
    lines = lines_of(text)
    count = math.ceil(len(lines) * min(length / len(text), 1))
    return as_lines(lines[index * len(lines) // count] for index in range(count))


def _scattered(lines: list[str], share: float) -> set[str]:
    """Choose lines by a hash, passing over any so common that training would miss them."""
    counts = Counter(lines)
    wanted = share * len(lines)
    chosen, total = set(), 0
    for line in sorted(counts, key=lambda line: zlib.crc32(line.encode()))[:-1]:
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
