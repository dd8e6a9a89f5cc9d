"""Recordings with their texts, in the layouts that people keep them in."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from ownword.errors import OwnwordError, require
from ownword.inputs.audio import SUFFIXES, Audio, recordings_within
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
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    audio: Audio
    text: str
    date: datetime | None = None
    text_file: Path | None = None


def find_clips(recordings: Recordings, speaker: Choice = None, split: Choice = None) -> list[Clip]:
    """Nothing is decoded yet. A recording without a text is named and left out."""
    choices = {
        column: [value] if isinstance(value, str) else list(value)
        for column, value in [("speaker", speaker), ("split", split)]
        if value is not None
    }
    path = Path(recordings) if isinstance(recordings, str | PathLike) else None
    if path and (table := _table_of(path)):
        found = _listed(table, choices)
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
    return bool(recordings_within(path)) if path.is_dir() else path.name.lower() in _TABLES


def _table_of(path: Path) -> Path | None:
    require(path.exists(), f"{path} does not exist; give a folder of recordings")
    if not path.is_dir():
        require(path.suffix.lower() not in SUFFIXES, f"{path} is one recording; give its folder")
        return path
    tables = [file for file in sorted(path.iterdir()) if file.name.lower() in _TABLES]
    require(len(tables) <= 1, f"{path} has several metadata files; give the path of one")
    return tables[0] if tables else None


def _listed(table: Path, choices: dict[str, list[str]]) -> Iterator[Clip]:
    rows = read_table(table, _REQUIRED, _OPTIONAL)
    for column, wanted in choices.items():
        values = Counter(row.cells[column] for row in rows if column in row.cells)
        require(values, f"{table} has no {column} column; leave out --{column}")
        for value in wanted:
            require(
                str(value).casefold() in map(str.casefold, values),
                f"no row of {table} has the {column} {value}; choose from {', '.join(values)}",
            )
        folded = {str(value).casefold() for value in wanted}
        rows = [row for row in rows if row.cells[column].casefold() in folded]
    # Windows and macOS overlook case and how accents are composed, so tables made there may too.
    on_disk = {_folded(path): path for path in recordings_within(table.parent)}
    for row in rows:
        name, date = row.cells["file_name"].replace("\\", "/"), row.cells.get("date")
        place, path = f"{table}, line {row.line}", table.parent / name
        path = path if path.exists() else on_disk.get(_folded(path), path)
        when = _date(date, place) if date else _date_in(name)
        yield Clip(str(path) if name else place, path, _one_line(row.cells["text"]), when, table)


def _beside(folder: Path) -> Iterator[Clip]:
    texts = {_folded(path): path for path in files_within(folder)}
    for path in recordings_within(folder):
        names = [f"{path.stem}.txt", f"{path.name}.txt"]
        names += ["phrase.txt"] * (path.stem == "recording")  # from Project Euphonia's app
        nearby = (texts.get(_folded(path.with_name(name))) for name in names)
        file = next(filter(None, nearby), None)
        try:
            text = _one_line(read_text(file)) if file else ""
        except NotTextError as error:
            log.warning("Skipped: %s", error)
            continue
        yield Clip(str(path), path, text, _date_in(path.relative_to(folder).as_posix()), file)


def _given(recordings: Any) -> Iterator[Clip]:
    for number, item in enumerate(recordings, start=1):
        is_pair = isinstance(item, tuple | list) and len(item) in (2, 3)
        require(is_pair, "give a folder, or pairs of a recording and its text")
        audio, text, *date = item
        name = str(audio) if isinstance(audio, str | PathLike) else f"recording {number}"
        when = _date(str(date[0]), name) if date and date[0] else None
        yield Clip(name, audio, _one_line(clean(text)), when)


def _date(written: str, place: str) -> datetime:
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        if not (day := _date_in(written)):
            raise OwnwordError(
                f"{place}: the date {written!r} is unclear; write it as YYYY-MM-DD"
            ) from None
        return day
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _date_in(name: str) -> datetime | None:
    """Only with the year first, as day and month cannot otherwise be told apart."""
    for year, month, day in reversed(_DATE.findall(name)):
        try:
            return datetime(int(year), int(month), int(day), tzinfo=UTC)
        except ValueError:
            continue
    return None


def _folded(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix()).casefold()


def _one_line(text: str) -> str:
    return " ".join(text.split())
