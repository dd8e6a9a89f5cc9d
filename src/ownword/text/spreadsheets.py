"""Cutting a table's file into cells, as a spreadsheet or a script saves it."""

import csv
import io
import json
import re
import warnings
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from ownword.errors import OwnwordError, require, require_extra
from ownword.text.archive import open_archive
from ownword.text.encoding import clean
from ownword.text.files import lines_of, read_text, suffix_of

Records = list[tuple[int, list[str]]]  # the cells of each row, with the line that it ends on
# One way to read a file. Given a number, it skims so many rows and overlooks their faults.
Reading = Callable[[int | None], Records]

SUFFIXES = {".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx"}
_DELIMITERS = "\t;|,"  # the likeliest to be part of a text comes last
_EMPTY_FILL = rb"<(\w+:|)fill\s*(?:/>|>\s*</\1fill>)"
_SKIMMED = 100_000  # lines


class Unshown(str):
    """A value that is not what a user sees. That matters only in a column of texts or labels."""

    __slots__ = ()


class AfterSpace(str):
    """A cell after a mark and a space, as a comma is set in prose."""

    __slots__ = ()


def readings_of(path: Path, encoding: str | None) -> dict[str, Reading]:
    """One for each sheet of a workbook, or for each mark that may separate the cells of a text."""
    suffix = suffix_of(path)
    require(
        suffix not in (".xls", ".xlsm", ".xlsb", ".ods", ".numbers"),
        f"cannot read {path}",
        "save it as .xlsx",
    )
    if suffix == ".xlsx":
        return {name: partial(_first, rows) for name, rows in _worksheets(path).items()}
    text = read_text(path, encoding)
    if "json" in suffix:
        return {"": partial(_first, _json_objects(text, path))}
    return {mark: partial(_delimited, text, mark, path) for mark in _DELIMITERS}


def _first(records: Records, count: int | None) -> Records:
    return records[:count]


def _delimited(text: str, delimiter: str, path: Path, count: int | None) -> Records:
    """In skimming, a quote that is never closed swallows the rows after it."""
    records, is_strict = Records(), count is None
    lines = io.StringIO(text).readlines() if is_strict else [*islice(io.StringIO(text), _SKIMMED)]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=is_strict)
    try:
        for cells in islice(reader, count):
            first_line = records[-1][0] if records else 0
            records.append((reader.line_num, _with_spacing(cells, lines[first_line], delimiter)))
            require(
                not (is_strict and _has_swallowed_rows(cells, delimiter)),
                f"{path}, line {reader.line_num}, closes a quotation from an earlier row",
                "mend it, or save the table as .xlsx",
            )
    except csv.Error as error:
        line = records[-1][0] + 1 if records else 1
        require(
            "limit" not in str(error) or not is_strict,
            f"{path}, line {line}, has a cell of over {csv.field_size_limit():,} characters, or a "
            "stray quotation mark",
            "mend it",
        )
        if is_strict and delimiter == "\t":  # only spreadsheets quote between tabs
            return [(number, line.split("\t")) for number, line in enumerate(lines_of(text), 1)]
        require(
            not is_strict, f"{path}, line {line}, has a stray quotation mark ({error})", "mend it"
        )
    return records


def _with_spacing(cells: list[str], line: str, delimiter: str) -> list[str]:
    if delimiter + " " not in line:
        return cells
    return [
        AfterSpace(cell) if at and cell and f"{cells[at - 1]}{delimiter} {cell}" in line else cell
        for at, cell in enumerate(cells)
    ]


def _has_swallowed_rows(cells: list[str], delimiter: str) -> bool:
    """Whether a cell has a row's worth of marks for each line break, set as no prose sets them."""
    mark = re.escape(delimiter)
    return any(
        len(re.findall(rf"(?<!\d){mark}\S|{mark}[^\d\s]", cell))
        >= cell.count("\n") * (len(cells) - 1)
        > 0
        for cell in cells
        if "\n" in cell
    )


def _json_objects(text: str, path: Path) -> Records:
    """One on each line, or all in one list. Numbers stay as they were written."""
    parse = partial(json.loads, parse_float=str, parse_int=str, parse_constant=lambda _: None)
    objects, number, is_list = {}, 1, text.lstrip().startswith("[")
    try:
        items: list[Any] = parse(text) if is_list else lines_of(text)
        for number, item in enumerate(items, start=1):
            objects[number] = {**(item if is_list else parse(item.strip() or "{}"))}
    except (ValueError, TypeError, RecursionError) as error:
        number = getattr(error, "lineno", number) if is_list else number
        raise OwnwordError(f"{path}, line {number}, is not a JSON object", "mend it") from error
    header = list(dict.fromkeys(key for each in objects.values() for key in each))
    return [(0, header)] + [
        (number, [_spelt(each.get(key)) for key in header]) for number, each in objects.items()
    ]


def _spelt(value: object) -> str:
    if isinstance(value, list | dict):
        return Unshown(value)
    return "" if value is None else clean(str(value))


def _worksheets(path: Path) -> dict[str, Records]:
    require_extra("train", "openpyxl")
    import openpyxl

    with open_archive(path, "workbook") as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no cells
        book = openpyxl.load_workbook(_with_whole_fills(archive), read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some writers misstate them
                rows = enumerate(sheet.iter_rows(), start=1)
                sheets[sheet.title] = [(line, list(map(_shown, row))) for line, row in rows]
    return sheets


def _with_whole_fills(archive: ZipFile) -> io.BytesIO:
    """Some programs write an empty fill, which Excel opens and openpyxl does not."""
    with ZipFile(copy := io.BytesIO(), "w") as mended:
        for name in archive.namelist():
            content = archive.read(name) if name.endswith((".xml", ".rels")) else b""
            if name.endswith("styles.xml"):
                content = re.sub(_EMPTY_FILL, rb"<\1fill><\1patternFill/></\1fill>", content)
            mended.writestr(name, content)
    return copy


def _shown(cell: Any) -> str:
    """What the spreadsheet shows, so that the number 7 in the format 000 is 007."""
    value, form = cell.value, cell.number_format
    if value is None or cell.data_type == "e":  # an error, such as #N/A
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return clean(value.replace("_x000D_", ""))  # Excel's \r
    if isinstance(value, int | float) and value % 1 == 0 and re.fullmatch("General|@|0+", form):
        return f"{int(value):0{form.count('0')}}"
    return str(value) if form in ("General", "@") else Unshown(value)
