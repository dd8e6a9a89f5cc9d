"""Requests with their replies: from two parallel files, from a table, or from memory."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Unpack

from ownword.errors import Advice, Template, require, require_known
from ownword.text.files import PathLike, lines_of, one_line, read_text
from ownword.text.table import Column, Table, TableOptions, read_column

# A file of sources, with another of targets; a table; or the pairs themselves.
Pairs = PathLike | Iterable[tuple[str, str]]

MOST_CHARACTERS = 4000  # in a source or a target: attention's work grows with their product
_SOURCE = Column(
    "source",
    ["source", "src", "request", "input", "prompt", "question", "query", "shorthand"],
    "source_column",
)
_TARGET = Column(
    "target",
    ["target", "tgt", "reply", "output", "response", "answer", "translation", "full_text"],
    "target_column",
)

log = logging.getLogger(__name__)


class PairOptions(TableOptions, total=False):
    source_column: str | int
    target_column: str | int


def read_pairs(
    source: Pairs, target: PathLike | None, **options: Unpack[PairOptions]
) -> list[tuple[str, str]]:
    """A pair with an empty side is named and left out."""
    require_known(options, PairOptions.__annotations__)
    if not isinstance(source, str | os.PathLike):
        require(target is None, "give two files, or one list of pairs")
        found = _given(source)
    elif target is None:
        found = _listed(Path(source), options)
    else:
        require(options.keys() <= {"encoding"}, "parallel files have no columns or sheets to name")
        found = _parallel(Path(source), Path(target), options.get("encoding"))
    pairs = []
    for place, *sides in found:
        request, reply = map(one_line, sides)
        require(
            max(len(request), len(reply)) <= MOST_CHARACTERS,
            f"{place} has over {MOST_CHARACTERS:,} characters",
            "split it into sentences",
        )
        if request and reply:
            pairs.append((request, reply))
        elif request or reply:
            log.warning("Skipped: %s has no %s", place, "target" if request else "source")
    require(pairs, "found no pairs", "give some sources, each with its target")
    return pairs


def read_sources(path: Path, **options: Unpack[PairOptions]) -> list[str]:
    return read_column(path, _SOURCE, options)


def _parallel(source: Path, target: Path, encoding: str | None) -> Iterator[tuple[str, str, str]]:
    sources, targets = (lines_of(read_text(path, encoding)) for path in (source, target))
    if len(sources) != len(targets):  # editors differ in the blank lines that they leave at the end
        sources, targets = (lines_of("\n".join(lines).rstrip()) for lines in (sources, targets))
    require(
        len(sources) == len(targets),
        f"{source} has {len(sources):,} lines and {target} has {len(targets):,}",
        "give one target for each source, on the same line",
    )
    for number, pair in enumerate(zip(sources, targets, strict=True), start=1):
        yield f"line {number} of {source} and {target}", *pair


def _listed(path: Path, options: PairOptions) -> Iterator[tuple[str, str, str]]:
    table = Table(path, options)
    source = _SOURCE.chosen(options.get("source_column"))
    target = _TARGET.chosen(options.get("target_column"))
    is_plain = (source, target) == (_SOURCE, _TARGET) and len(table.filled_columns()) == 2
    if is_plain and not table.has_keys and not table.has(source, target):
        source, target = _by_position(table)
    for row in table.rows(source, target):
        yield f"{path}, line {row.line},", row.cells["source"], row.cells["target"]


def _by_position(table: Table) -> tuple[Column, Column]:
    """The left one is the source, unless a known heading says otherwise."""
    left, right = table.filled_columns()
    first = table.first_row(_SOURCE.chosen(left), _TARGET.chosen(right))
    if right - 1 in _SOURCE.places(first) or left - 1 in _TARGET.places(first):
        left, right = right, left
    taking = f"Taking column {left} of {table.path} for sources and {right} for targets"
    log.info(Advice(taking, Template("{source_column} and {target_column} override this.")))
    return _SOURCE.chosen(left), _TARGET.chosen(right)


def _given(pairs: Iterable[Any]) -> Iterator[tuple[str, str, str]]:
    for number, pair in enumerate(pairs, start=1):
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        require(is_pair, "give two files, a table, or a list of (source, target) pairs")
        yield f"pair {number}", pair[0], pair[1]
