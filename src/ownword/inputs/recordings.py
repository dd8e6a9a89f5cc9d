"""Recordings with their texts, in the layouts that people keep them in."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from ownword.errors import require
from ownword.inputs.audio import SUFFIXES, Audio, is_recording, recordings_within
from ownword.inputs.dates import date_in, dates_of
from ownword.inputs.table import read_table
from ownword.inputs.text import NotTextError, clean, files_within, read_text

# A folder or its table; or each recording with its text and, if known, its date.
Recordings = str | PathLike[str] | Iterable[tuple[Audio, str] | tuple[Audio, str, datetime]]
Choice = str | Iterable[str] | None  # the values of a column whose rows are wanted

_TABLES = ["metadata.csv", "metadata.tsv", "metadata.jsonl"]
_REQUIRED = {
    "file_name": ["file_name", "filename"],
    "text": ["text", "transcription", "transcript", "sentence"],
}
_OPTIONAL = {"speaker": ["speaker"], "split": ["split"], "date": ["date"]}

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    audio: Audio
    text: str
    date: datetime | None = None
    text_file: Path | None = None


def find_clips(
    recordings: Recordings, speaker: Choice = None, split: Choice = None, *, dated: bool = False
) -> list[Clip]:
    """Nothing is decoded yet. A recording without a text is named and left out.

    A table's dates are read only if they are wanted, as an unclear one is refused.
    """
    choices = {
        column: [value] if isinstance(value, str) else list(value)
        for column, value in [("speaker", speaker), ("split", split)]
        if value is not None
    }
    path = Path(recordings) if isinstance(recordings, str | PathLike) else None
    if path and (table := _table_of(path)):
        found = _listed(table, choices, dated)
    else:
        require(not choices, f"--{next(iter(choices), '')} needs a metadata.csv with that column")
        found = _beside(path) if path else _given(recordings)
    clips = []
    for clip in found:
        if clip.text:
            clips.append(clip)
        else:
            log.warning("Skipped: %s has no text", clip.name)
    require(
        clips,
        "found no recordings with texts; give a folder with a metadata.csv of file_name and text, "
        "or with a .txt beside each recording",
    )
    return clips


def holds_recordings(path: Path) -> bool:
    """With texts. A stray recording among documents does not count."""
    if not os.path.isdir(path):
        return path.name.lower() in _TABLES
    pairs = _with_text_files(path)
    return bool(pairs and (_table_of(path) or any(pairs.values())))


def _table_of(path: Path) -> Path | None:
    require(os.path.exists(path), f"{path} does not exist; give a folder of recordings")
    if not path.is_dir():
        require(not is_recording(path), f"{path} is one recording; give its folder")
        return path
    tables = [file for file in sorted(path.iterdir()) if file.name.lower() in _TABLES]
    require(len(tables) <= 1, f"{path} has several metadata files; give the path of one")
    return tables[0] if tables else None


def _listed(table: Path, choices: dict[str, list[str]], dated: bool) -> Iterator[Clip]:
    rows = read_table(table, _REQUIRED, _OPTIONAL)
    require(rows, f"{table} has no rows below its headings; add one for each recording")
    for column, wanted in choices.items():
        values = dict.fromkeys(row.cells[column] for row in rows if column in row.cells)
        require(values, f"{table} has no {column} column; leave out --{column}")
        for value in wanted:
            require(
                str(value).casefold() in map(str.casefold, values),
                f"no row of {table} has the {column} {value}; choose from {', '.join(values)}",
            )
        folded = {str(value).casefold() for value in wanted}
        rows = [row for row in rows if row.cells[column].casefold() in folded]
    # Windows and macOS overlook case and how accents are composed, so tables made there may too.
    on_disk = cache(lambda: {_folded(path): path for path in recordings_within(table.parent)})
    dates = dates_of([row.cells.get("date", "") if dated else "" for row in rows], str(table))
    for row, date in zip(rows, dates, strict=True):
        name, text = row.cells["file_name"].replace("\\", "/"), row.cells["text"]
        place, path = f"{table}, line {row.line}", table.parent / name
        has_swallowed_rows = any(suffix in text.partition("\n")[2].lower() for suffix in SUFFIXES)
        require(not has_swallowed_rows, f"{place}, closes a quotation from an earlier row; mend it")
        path = path if os.path.exists(path) else on_disk().get(_folded(path), path)
        yield Clip(
            str(path) if name else place, path, _one_line(text), date or date_in(name), table
        )


def _with_text_files(folder: Path) -> dict[Path, Path | None]:
    found = files_within(folder)
    files, pairs = {_folded(path): path for path in found}, {}
    for path in filter(is_recording, found):
        names = [f"{path.stem}.txt", f"{path.name}.txt"]
        names += ["phrase.txt"] * (path.stem == "recording")  # from Project Euphonia's app
        nearby = (files.get(_folded(path.with_name(name))) for name in names)
        pairs[path] = next(filter(None, nearby), None)
    return pairs


def _beside(folder: Path) -> Iterator[Clip]:
    for path, file in _with_text_files(folder).items():
        try:
            text = _one_line(read_text(file)) if file else ""
        except NotTextError as error:
            log.warning("Skipped: %s", error)
            continue
        yield Clip(str(path), path, text, date_in(path.relative_to(folder).as_posix()), file)


def _given(recordings: Any) -> Iterator[Clip]:
    for number, item in enumerate(recordings, start=1):
        is_pair = isinstance(item, tuple | list) and len(item) in (2, 3)
        require(is_pair, "give a folder, or pairs of a recording and its text")
        audio, text, *date = item
        name = str(audio) if isinstance(audio, str | PathLike) else f"recording {number}"
        (when,) = dates_of([str(date[0] or "") if date else ""], name)
        yield Clip(name, audio, _one_line(clean(text)), when)


def _folded(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def _one_line(text: str) -> str:
    return " ".join(text.split())
