"""Finding the columns of a table. They may be in any order and case, and below a title."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, TypedDict

from ownword.errors import OwnwordError, Template, option, require
from ownword.text.files import gather, lines_of, suffix_of
from ownword.text.spreadsheets import SUFFIXES, AfterSpace, Records, Unshown, readings_of

Choice = str | Iterable[str] | None  # the values of a column whose rows are wanted

_MOST_TITLE_ROWS = 50
_UNSHOWN = {  # by whether it is a workbook
    True: ("a formatted number or date", "save the sheet as CSV, which keeps what is shown"),
    False: ("a list or an object where text belongs", "save one object for each row"),
}

log = logging.getLogger(__name__)


class TableOptions(TypedDict, total=False):
    sheet: str | None
    encoding: str | None


class RowOptions(TableOptions, total=False):
    speaker: Choice
    split: Choice


@dataclass(frozen=True)
class Column:
    name: str
    headings: Sequence[str]  # that it goes by
    option: str = ""  # with which a user can say where it is
    number: int = 0  # from 1, if they gave that and not a heading

    def chosen(self, choice: str | int | None) -> Self:
        if choice is None:
            return self
        if str(choice).isdecimal():
            require(int(choice) > 0, Template("{} counts columns from 1", option(self.option)))
            return replace(self, number=int(choice))
        return replace(self, headings=_headings([str(choice)]))

    def places(self, cells: list[str]) -> list[int]:
        """Where it might be, if this row is the first of the table."""
        if self.number:
            return [self.number - 1] if "".join(cells[self.number - 1 :]).strip() else []
        return [at for at, heading in enumerate(_headings(cells)) if heading in self.headings]


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # of those columns that the table has


def read_column(path: Path, column: Column, options: Mapping[str, Any]) -> list[str]:
    """A table's column, or the lines of any other file."""
    if suffix_of(path) not in SUFFIXES and options.keys() <= {"encoding"}:
        return lines_of(gather(path, None, options.get("encoding")))
    return [
        row.cells[column.name]
        for row in Table(path, options).rows(column.chosen(options.get(column.option)))
    ]


def refuse_table_options(options: Mapping[str, Any], *, but: str = "") -> None:
    for name, value in options.items():
        require(
            value is None or name == but,
            Template("{} goes with a table, such as a metadata.csv", option(name)),
            "leave it out",
        )


class Table:
    def __init__(self, path: Path, options: Mapping[str, Any]) -> None:
        """`options` are `RowOptions`."""
        self.path, self._readings = path, readings_of(path, options.get("encoding"))
        self._filters = {
            column: [value] if isinstance(value, str) else list(map(str, value))
            for column in ("speaker", "split")
            if (value := options.get(column)) is not None
        }
        self._is_workbook = suffix_of(path) == ".xlsx"
        self.has_keys = "json" in suffix_of(path)  # so its first row is headings for certain
        if (sheet := options.get("sheet")) is not None:
            require(self._is_workbook, f"{path} has no sheets", Template("leave out {sheet}"))
            sheets = ", ".join(self._readings)
            require(
                sheet in self._readings, f"{path} has no sheet {sheet}", f"choose from {sheets}"
            )
            self._readings = {sheet: self._readings[sheet]}
        self._tops = {name: read(_MOST_TITLE_ROWS) for name, read in self._readings.items()}

    def has(self, *columns: Column) -> bool:
        return any(_from_first_row(top, columns) for top in self._tops.values())

    def first_row(self, *columns: Column) -> list[str]:
        return _from_first_row(self._tops[self._fitting(columns)], columns)[0][1]

    def filled_columns(self) -> list[int]:
        """The numbers of those that most rows use, for a table whose headings are unknown."""
        top = max(self._tops.values(), key=_usual_width, default=[])
        used = Counter(at for _, cells in top for at, cell in enumerate(cells, 1) if cell.strip())
        return sorted(at for at, _ in used.most_common(_usual_width(top)[1]))

    def rows(self, *required: Column, optional: Sequence[Column] = ()) -> list[Row]:
        """Empty rows are left out. So are those of another speaker or split, if one was chosen."""
        everything = self._readings[self._fitting(required)](None)
        records = _from_first_row(everything, required)
        require(records, *self._lacking(required))
        start, first = records[0]
        filters = [Column(name, [name]) for name in self._filters]
        places, headings = self._places(first, [*required, *optional, *filters]), _headings(first)
        has_header = self.has_keys or any(headings[places[c.name]] in c.headings for c in required)
        if not has_header:
            log.info(f"{self.path} is read from line {start}; if that has headings, name them.")
        elif _usual_width(everything[: -len(records)])[1] >= _usual_width(records[:1])[1] > 0:
            log.warning(f"{self.path} has headings on line {start}; the rows above are left out.")
        if not (self._is_workbook or self.has_keys):
            self._require_no_spill(records[has_header:], max(places[c.name] for c in required))
        rows, own_headings = [], [headings[at] for at in places.values()]
        for line, cells in records:
            require(
                self._is_workbook or not "".join(cells[len(first) :]).strip(),
                f"{self.path}, line {line}, has more cells than "
                f"{'headings' if has_header else 'the first row'}",
                "put quotes around its text",
            )
            padded = cells + [""] * len(first)
            wanted = [padded[places[column.name]] for column in required]
            if any(isinstance(cell, Unshown) for cell in wanted):
                what, remedy = _UNSHOWN[self._is_workbook]
                raise OwnwordError(f"{self.path}, line {line}, has {what}", remedy)
            said = _headings([padded[at] for at in places.values()])
            is_heading = has_header and sorted(said) == sorted(own_headings)
            if is_heading and said != own_headings:
                raise OwnwordError(f"{self.path}, line {line}, swaps the columns", "keep one order")
            if "".join(cells).strip() and not is_heading:
                rows.append(Row(line, {name: padded[at].strip() for name, at in places.items()}))
        require(rows, f"{self.path} has no rows below its headings", "add some")
        for name, wanted in self._filters.items():
            rows = self._with_values(rows, name, wanted)
        return rows

    def _require_no_spill(self, records: Records, last: int) -> None:
        """An unquoted comma pushes a row's cells along, and a spare column can hide that.

        Such a row is longer than the shortest. It has a cell that begins as prose goes on, or else
        the cell after the `last` that is wanted holds what other rows have in that one.
        """
        filled = [(line, cells) for line, cells in records if len(cells) > last and any(cells)]
        shortest = min((len(cells) for _, cells in filled), default=0)
        values = Counter(cells[last] for _, cells in filled)
        for line, cells in filled:
            if len(cells) > shortest:
                is_prose = any(isinstance(cell, AfterSpace) for cell in cells[: last + 2])
                is_moved = cells[last + 1] and values[cells[last + 1]] >= values[cells[last]] == 1
                require(
                    not (is_prose or (is_moved and cells[last + 1] != cells[last])),
                    f"{self.path}, line {line}, has more cells than other rows, so its text may "
                    "have been split",
                    "put quotes around it",
                )

    def _fitting(self, columns: Sequence[Column]) -> str:
        fitting = [name for name, top in self._tops.items() if _from_first_row(top, columns)]
        require(fitting, *self._lacking(columns))
        require(
            len(fitting) == 1 or not self._is_workbook,
            f"{self.path} has the sheets {' and '.join(fitting)}",
            Template("name one with {sheet}"),
            "delete the others",
        )

        def evenness(name: str) -> tuple[bool, int]:
            top = _from_first_row(self._tops[name], columns)
            is_one_column = len(top[0][1]) == 1
            spills = is_one_column and any(len(cells) > 1 for _, cells in top)
            return not spills, _usual_width(top)[0]

        return max(fitting, key=evenness)

    def _lacking(self, columns: Sequence[Column]) -> list[str]:
        """The cause, and the remedies."""
        names = [f"column {each.number}" if each.number else each.headings[0] for each in columns]
        advice = [f"{self.path} needs a row of headings with {' and '.join(names)}", "add one"]
        options = " and ".join("{" + each.option + "}" for each in columns if each.option)
        if options:
            advice.append(
                Template(f"say which columns to use with {options}, by heading or number")
            )
        return advice

    def _places(self, first: list[str], columns: Sequence[Column]) -> dict[str, int]:
        places: dict[str, int] = {}
        for column in columns:
            found = column.places(first)
            rivals = " and ".join(first[at].strip() for at in found)
            choose = (
                [Template("choose one with {}", option(column.option))] if column.option else []
            )
            require(
                len(found) <= 1, f"{self.path} has columns {rivals}", *choose, "rename all but one"
            )
            if found:
                is_taken = column.option and found[0] in places.values()
                require(not is_taken, "one column cannot be both", *choose)
                places[column.name] = found[0]
        return places

    def _with_values(self, rows: list[Row], name: str, wanted: list[str]) -> list[Row]:
        require(
            name in rows[0].cells,
            f"{self.path} has no {name} column",
            Template("leave out {}", option(name)),
        )
        values = dict.fromkeys(row.cells[name] for row in rows)
        for value in wanted:
            require(
                value.casefold() in map(str.casefold, values),
                f"no row of {self.path} has the {name} {value}",
                f"choose from {', '.join(values)}",
            )
        folded = {value.casefold() for value in wanted}
        return [row for row in rows if row.cells[name].casefold() in folded]


def _from_first_row(records: Records, columns: Sequence[Column]) -> Records:
    for index, (_, cells) in enumerate(records[:_MOST_TITLE_ROWS]):
        if all(column.places(cells) for column in columns):
            return records[index:]
    return []


def _usual_width(records: Records) -> tuple[int, int]:
    """How many rows have the commonest number of cells above one, and that number."""
    widths = Counter(sum(bool(cell.strip()) for cell in cells) for _, cells in records)
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))


def _headings(cells: list[str]) -> list[str]:
    return ["_".join(cell.strip("\ufeff").lower().replace("-", " ").split()) for cell in cells]
