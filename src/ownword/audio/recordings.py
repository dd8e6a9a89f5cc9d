"""Recordings with their texts, in the layouts that people keep them in."""

import logging
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from ownword.audio.dates import dates_of
from ownword.audio.files import Audio, is_recording, recordings_within
from ownword.errors import OwnwordError, require, require_known
from ownword.text.encoding import NotTextError
from ownword.text.files import files_within, one_line, read_text, suffix_of
from ownword.text.spreadsheets import SUFFIXES
from ownword.text.table import Column, Row, RowOptions, Table, refuse_table_options

FILE_NAME = Column("file_name", ["file_name", "filename"])
TRANSCRIPT = Column("text", ["text", "transcription", "transcript", "sentence"])
ANY_FILE = Column("file_name", [*FILE_NAME.headings, "file", "path", "audio", "recording"])
_DATE = Column("date", ["date"])
_TABLES = ["metadata.csv", "metadata.tsv", "metadata.jsonl", "metadata.xlsx"]
_AUDACITY_TIMES = re.compile(r"^\d+[.,]\d{6}\t\d+[.,]\d{6}\t", re.MULTILINE)  # before each label

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    audio: Audio
    text: str
    date: datetime | None = None
    text_file: Path | None = None


# A folder or its table; or each recording with its text and, if known, its date.
Recordings = str | PathLike[str] | Iterable[Clip | tuple[Audio, str] | tuple[Audio, str, datetime]]


def find_clips(
    recordings: Recordings, *, dated: bool = False, **options: Unpack[RowOptions]
) -> list[Clip]:
    """Nothing is decoded yet. A recording without a text is named and left out.

    A table's dates are read only if they are wanted, as an unclear one is refused.
    """
    require_known(options, RowOptions.__annotations__)
    path = Path(recordings) if isinstance(recordings, str | PathLike) else None
    if path and (table := table_of(path)):
        opened = Table(table, options)
        files = FILE_NAME if opened.has(FILE_NAME, TRANSCRIPT) else ANY_FILE
        rows = opened.rows(files, TRANSCRIPT, optional=[_DATE])
        found: Iterable[Clip] = list(listed_clips(table, rows, dated=dated))
        if path != table and not (options.get("speaker") or options.get("split")):
            _warn_of_unlisted(table, found)
    else:
        refuse_table_options(options, but="encoding")
        found = clips_beside(path, options.get("encoding")) if path else _given(recordings)
    clips = []
    for clip in found:
        if clip.text:
            clips.append(clip)
        else:
            log.warning("Skipped: %s has no text", clip.name)
    require(
        clips,
        "found no recordings with texts",
        "give a folder with a metadata.csv of file_name and text, or with a .txt beside each "
        "recording",
    )
    return clips


def holds_recordings(path: Path) -> bool:
    """With texts. A stray recording among documents does not count."""
    if not os.path.isdir(path):
        is_table = suffix_of(path) in SUFFIXES and os.path.isfile(path)
        return path.name.lower() in _TABLES or (is_table and _lists_recordings(path))
    pairs = with_text_files(path)
    return bool(pairs and (table_of(path) or any(pairs.values())))


def _warn_of_unlisted(table: Path, clips: Iterable[Clip]) -> None:
    listed = {_folded(Path(os.path.abspath(clip.name))) for clip in clips}
    found = recordings_within(table.parent)
    if others := [path for path in found if _folded(Path(os.path.abspath(path))) not in listed]:
        log.warning(f"Skipped: {len(others):,} not in {table.name}, such as {others[0]}")


def _lists_recordings(path: Path) -> bool:
    try:
        return all(is_recording(clip.name) for clip in find_clips(path))
    except OwnwordError:
        return False


def table_of(path: Path) -> Path | None:
    """A folder's metadata file, if it has one; or the table that was named."""
    require(os.path.exists(path), f"{path} does not exist", "give a folder of recordings")
    if not path.is_dir():
        require(not is_recording(path), f"{path} is one recording", "give its folder")
        return path
    tables = [file for file in sorted(path.iterdir()) if file.name.lower() in _TABLES]
    require(len(tables) <= 1, f"{path} has several metadata files", "give the path of one")
    return tables[0] if tables else None


def listed_clips(table: Path, rows: list[Row], *, dated: bool = False) -> Iterator[Clip]:
    """From rows with a file_name, relative to their table, and a text."""
    names = [row.cells["file_name"].strip('"').replace("\\", "/") for row in rows]
    dates = dates_of([row.cells.get("date", "") if dated else "" for row in rows], str(table))
    for row, name, path, date in zip(rows, names, _paths(table.parent, names), dates, strict=True):
        place, text = f"{table}, line {row.line}", one_line(row.cells["text"])
        yield Clip(str(path) if name else place, path, text, date, table)


def _paths(folder: Path, names: list[str]) -> list[Path]:
    paths = [folder / name for name in names]
    if all(map(os.path.exists, paths)):
        return paths
    # Windows and macOS overlook case and how accents are composed, so tables made there may too.
    found = {_folded(path): path for path in recordings_within(folder)}
    paths = [path if os.path.exists(path) else found.get(_folded(path), path) for path in paths]
    if any(map(os.path.isfile, paths)):
        return paths
    return _by_name(paths, folder, found.values())


def _by_name(paths: list[Path], folder: Path, recordings: Iterable[Path]) -> list[Path]:
    """For a table that leaves out the folder or the suffix, or has another computer's paths."""
    namesakes = defaultdict(list)
    for recording in recordings:
        for name in (recording.name, recording.stem):
            namesakes[_folded(Path(name))].append(recording)

    def meant_by(path: Path) -> Path:
        fitting = [
            each
            for each in namesakes[_folded(Path(path.name))]
            if folder in (path.parent, each.parent) or each.parent.name == path.parent.name
        ]
        return fitting[0] if len(fitting) == 1 else path

    are_distinct = len({path.name for path in paths}) == len(set(paths))
    return list(map(meant_by, paths)) if are_distinct else paths


def with_text_files(folder: Path) -> dict[Path, Path | None]:
    found = files_within(folder)
    files, pairs = {_folded(path): path for path in found}, {}
    for path in filter(is_recording, found):
        names = [f"{path.stem}.txt", f"{path.name}.txt"]
        names += ["phrase.txt"] * (path.stem == "recording")  # from Project Euphonia's app
        nearby = (files.get(_folded(path.with_name(name))) for name in names)
        pairs[path] = next(filter(None, nearby), None)
    return pairs


def clips_beside(folder: Path, encoding: str | None = None) -> Iterator[Clip]:
    """Every recording, with the text of any file that goes with it."""
    for path, file in with_text_files(folder).items():
        try:
            text = one_line(_AUDACITY_TIMES.sub("", read_text(file, encoding))) if file else ""
        except NotTextError as error:
            log.warning("Skipped: %s", error)
            continue
        yield Clip(str(path), path, text, None, file)


def _given(recordings: Any) -> Iterator[Clip]:
    for number, item in enumerate(recordings, start=1):
        if isinstance(item, Clip):
            yield item
            continue
        is_pair = isinstance(item, tuple | list) and len(item) in (2, 3)
        require(is_pair, "give a folder, or pairs of a recording and its text")
        audio, text, *date = item
        name = str(audio) if isinstance(audio, str | PathLike) else f"recording {number}"
        (when,) = dates_of([str(date[0] or "") if date else ""], name)
        yield Clip(name, audio, one_line(text), when)


def _folded(path: Path) -> str:
    return unicodedata.normalize("NFC", path.as_posix()).casefold()
