"""A slot, and how an example marks one: "wake me in [ten minutes](duration)"."""

import re
from dataclasses import dataclass
from typing import Any

from ownword.errors import require

# One that touches a letter is something else, such as part of a molecule.
_MARK = re.compile(r"(?<![A-Za-z0-9])\[([^\[\]]+)]\((\w[\w.-]*)\)(?![A-Za-z0-9\[])")
_BROKEN_MARK = re.compile(r"] ?\(")


@dataclass(frozen=True)
class Slot:
    name: str
    text: str
    value: Any  # None if the text is not one that this slot can take
    start: int | None  # in characters; None for a slot that a template sets without any words
    end: int | None


def unmarked(marked: str) -> tuple[str, list[Slot]]:
    plain, slots, done = "", [], 0
    for mark in _MARK.finditer(marked):
        plain += marked[done : mark.start()]
        if text := mark[1].strip():
            start = len(plain) + mark[1].index(text)
            slots.append(Slot(mark[2], text, text, start, start + len(text)))
        plain, done = plain + mark[1], mark.end()
    return plain + marked[done:], slots


def require_no_broken_mark(plain: str, name: str) -> None:
    require(
        not _BROKEN_MARK.search(plain),
        f"{name} has a slot that is marked wrongly",
        "write it as [ten minutes](duration), with no space in the name",
    )
