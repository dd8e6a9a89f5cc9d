"""A corpus's layout: running text, or one example a line."""

import math
import re
from typing import Literal

from ownword.text.files import as_lines, lines_of

Layout = Literal["stream", "lines"]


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


def excerpt(text: str, layout: Layout, length: int) -> str:
    """About `length` characters: a stream's beginning, or lines from all over the list."""
    if layout == "stream":
        return text.lstrip()[:length] if length < len(text) else text
    lines = lines_of(text)
    count = math.ceil(len(lines) * min(length / len(text), 1))
    return as_lines(lines[index * len(lines) // count] for index in range(count))
