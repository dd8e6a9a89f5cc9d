"""Reading a table as a spreadsheet or a script saves it."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ownword.errors import OwnwordError, require
from ownword.inputs.text import lines_of, read_text

Columns = Mapping[str, Sequence[str]]  # each column's name, and the headings that it goes by

_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # of those columns that the table has


def read_table(path: Path, required: Columns, optional: Columns) -> list[Row]:
    """Headings may be in any order and case, and below a title. Empty rows are left out."""
    text, columns = read_text(path), {**required, **optional}
    readings = [_json_lines(text, path)] if path.suffix.lower() == ".jsonl" else []
    for records in readings or (_delimited(text, mark, path) for mark in _DELIMITERS):
        for index, (_, header) in enumerate(records):
            headings = ["_".join(cell.lower().split()) for cell in header]
            if all(set(names) & set(headings) for names in required.values()):
                return _rows(records[index + 1 :], _places(headings, columns, path), header, path)
    raise OwnwordError(f"{path} needs a row of headings with {' and '.join(required)}; add one")


Records = list[tuple[int, list[str]]]  # each with the line that it ends on


def _delimited(text: str, delimiter: str, path: Path) -> Records:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise OwnwordError(f"{path}, line {reader.line_num}: {error}; mend it") from error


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
