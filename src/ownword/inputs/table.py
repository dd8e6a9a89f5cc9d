"""Reading a table as a spreadsheet or a script saves it."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ownword.errors import OwnwordError, require
from ownword.inputs.text import lines_of, read_text

Columns = Mapping[str, Sequence[str]]  # each column's name, and the headings that it goes by
Records = list[tuple[int, list[str]]]  # the cells of each row, with the line that it ends on

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # of those columns that the table has


def read_table(path: Path, required: Columns, optional: Columns) -> list[Row]:
    """Headings may be in any order and case, and below a title. Empty rows are left out."""
    text = read_text(path)
    if path.suffix.lower() == ".jsonl":
        records = _json_lines(text, path)
    else:
        fitting = (
            mark for mark in _DELIMITERS if _from_header(_delimited(text, mark, path), required)
        )
        records = _delimited(text, next(fitting, ","), path, strict=True)
    records = _from_header(records, required)
    require(records, f"{path} needs a row of headings with {' and '.join(required)}; add one")
    header = records[0][1]
    places = _places(_headings(header), {**required, **optional}, path)
    return _rows(records[1:], places, header, path)


def _from_header(records: Records, required: Columns) -> Records:
    for index, (_, cells) in enumerate(records[:_MOST_TITLE_ROWS]):
        if all(set(names) & set(_headings(cells)) for names in required.values()):
            return records[index:]
    return []


def _headings(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]


def _delimited(text: str, delimiter: str, path: Path, *, strict: bool = False) -> Records:
    """Unless strict, a quote that is never closed swallows the rows after it."""
    lines, records = io.StringIO(text), Records()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for cells in islice(reader, None if strict else _MOST_TITLE_ROWS):
            records.append((reader.line_num, cells))
    except csv.Error as error:
        if strict and delimiter == "\t":  # only spreadsheets quote between tabs
            return [(number, line.split("\t")) for number, line in enumerate(lines_of(text), 1)]
        line = records[-1][0] + 1 if records else 1
        require(not strict, f"{path}, line {line}, has a stray quotation mark ({error}); mend it")
    return records


def _json_lines(text: str, path: Path) -> Records:
    objects = {}
    for number, line in enumerate(lines_of(text), start=1):
        try:
            objects[number] = {**json.loads(line.strip() or "{}")}
        except (ValueError, TypeError) as error:
            raise OwnwordError(f"{path}, line {number}, is not a JSON object; mend it") from error
    header = list(dict.fromkeys(key for each in objects.values() for key in each))
    return [(0, header)] + [
        (number, ["" if each.get(key) is None else str(each[key]) for key in header])
        for number, each in objects.items()
    ]


def _places(headings: list[str], columns: Columns, path: Path) -> dict[str, int]:
    places: dict[str, int] = {}
    for column, names in columns.items():
        found = [place for place, heading in enumerate(headings) if heading in names]
        rivals = " and ".join(headings[place] for place in found)
        require(len(found) <= 1, f"{path} has columns {rivals}; keep one and rename the other")
        if found:
            places[column] = found[0]
    return places


def _rows(records: Records, places: dict[str, int], header: list[str], path: Path) -> list[Row]:
    rows = []
    for line, cells in records:
        require(
            not "".join(cells[len(header) :]).strip(),
            f"{path}, line {line}, has more cells than headings; put quotes around its text",
        )
        if "".join(cells).strip() and cells != header:
            padded = cells + [""] * len(header)
            rows.append(Row(line, {name: padded[at].strip() for name, at in places.items()}))
    return rows
