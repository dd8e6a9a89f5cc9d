"""Telling running text from a list of examples, and holding part of either out."""

import math
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from ownword.inputs.text import lines_of

Layout = Literal["stream", "lines"]

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 500_000  # characters; more would not sharpen any figure
_SHORT = 20  # characters; shorter lines of a stream are its fabric, such as blanks and headings


@dataclass(frozen=True)
class Corpus:
    train: str
    valid: str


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
    if layout == "stream":
        return text
    return "".join(line + "\n" for line in lines_of(text) if line.strip())


def hold_out(text: str, layout: Layout) -> Corpus:
    """Set about 5% aside for validation, with all copies of a line on the same side."""
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(text))
    if layout == "lines":
        units = [line + "\n" for line in lines_of(text)]
        held = _scattered(units, share)
    else:
        # Lines, with very long ones cut after a space so that one-line files can be split too.
        units = re.findall(r".{0,400}\n|.{1,400} |.{1,400}", text)
        held = _in_passages(units, share)
    sides: dict[bool, list[str]] = {False: [], True: []}
    for unit, is_held in zip(units, held, strict=True):
        sides[is_held].append(unit)
    return Corpus(train="".join(sides[False]), valid="".join(sides[True]))


def excerpt(text: str, layout: Layout, length: int) -> str:
    """About `length` characters: a stream's beginning, or lines from all over the list."""
    if layout == "stream":
        return text.lstrip()[:length] if length < len(text) else text
    lines = lines_of(text)
    count = math.ceil(len(lines) * min(length / len(text), 1))
    return "".join(lines[index * len(lines) // count] + "\n" for index in range(count))


def _scattered(lines: list[str], share: float) -> list[bool]:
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
    return [line in chosen for line in lines]


def _in_passages(units: list[str], share: float) -> list[bool]:
    """Choose up to ten evenly spaced passages of the text as it would be without its repeats."""
    # A short line counts as a repeat only where the long line before it is repeated too.
    keys, anchor, distance = [], "", 0
    for unit in units:
        anchor, distance = (unit, 0) if len(unit) > _SHORT else (anchor, distance + 1)
        keys.append((anchor, distance))
    lengths = dict(zip(keys, map(len, units), strict=True))
    total = sum(lengths.values())
    period = total / min(10, 1 + total // 40_000)
    starts = accumulate(lengths.values(), initial=0)
    held = {
        key: start % period >= (1 - share) * period
        for key, start in zip(lengths, starts, strict=False)
    }
    return [held[key] for key in keys]
