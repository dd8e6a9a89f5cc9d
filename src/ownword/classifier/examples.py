"""Texts, recordings or sequences of vectors, each with its label."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Unpack

import numpy as np

from ownword.audio.files import is_recording
from ownword.audio.recordings import (
    ANY_FILE,
    FILE_NAME,
    TRANSCRIPT,
    find_clips,
    listed_clips,
    table_of,
    with_text_files,
)
from ownword.classifier.slots.markup import Slot, require_no_broken_mark, unmarked
from ownword.errors import Advice, Template, require, require_known
from ownword.text.files import PathLike, one_line
from ownword.text.table import Column, Row, RowOptions, Table, read_column, refuse_table_options

InputKind = Literal["text", "sound", "vectors"]
# A table; a folder of recordings; or each input with its label.
Labelled = PathLike | Iterable[tuple[Any, Any]]

TEXT = Column(
    "input", ["text", "sentence", "utterance", "query", "request", "message"], "input_column"
)
_RECORDING = replace(TEXT, headings=ANY_FILE.headings)
_LABEL = Column("label", ["label", "intent", "class", "category", "command"], "label_column")
_SPLITS = {"train", "training", "valid", "validation", "val", "dev", "test", "testing"}
_MOST_NAMED = 10

log = logging.getLogger(__name__)


class ExampleOptions(RowOptions, total=False):
    input_column: str | int
    label_column: str | int


@dataclass(frozen=True, eq=False)
class Example:
    name: str  # for messages
    input: Any  # a recording is a path, bytes or samples, and never a string
    label: str
    slots: Sequence[Slot] = ()


def kind_of_input(given: object) -> InputKind:
    if isinstance(given, str):
        return "text"
    is_samples = isinstance(given, np.ndarray) and given.ndim == 1
    return "sound" if is_samples or isinstance(given, os.PathLike | bytes) else "vectors"


def label_of(given: object) -> str:
    is_missing = given is None or given != given  # as NaN is
    return "" if is_missing else one_line(str(given))


def read_examples(labelled: Labelled, **options: Unpack[ExampleOptions]) -> list[Example]:
    """One that lacks its input or its label is named and left out. Nothing is decoded yet."""
    require_known(options, ExampleOptions.__annotations__)
    path = Path(labelled) if isinstance(labelled, str | os.PathLike) else None
    if path and (table := table_of(path) if path.is_dir() else path):
        found = _listed(table, options)
    else:
        refuse_table_options(options)
        found = _in_folder(path) if path else _given(labelled)
    examples = []
    for example in found:
        has_input = not isinstance(example.input, str) or example.input
        if has_input and example.label:
            examples.append(example)
        else:
            log.warning("Skipped: %s has no %s", example.name, "label" if has_input else "input")
    require(examples, "found no examples", "give some inputs, each with its label")
    kinds = sorted({kind_of_input(example.input) for example in examples})
    require(len(kinds) == 1, f"the examples mix {' and '.join(kinds)}", "give one kind")
    _require_files(example.input for example in examples if isinstance(example.input, Path))
    return _with_slots(examples) if kinds == ["text"] else examples


def read_texts(path: Path, **options: Unpack[ExampleOptions]) -> list[str]:
    return read_column(path, TEXT, options)


def _with_slots(examples: list[Example]) -> list[Example]:
    parsed = [unmarked(example.input) for example in examples]
    if not any(slots for _, slots in parsed):
        return examples
    for example, (text, _) in zip(examples, parsed, strict=True):
        require_no_broken_mark(text, example.name)
    return [
        replace(example, input=text, slots=slots)
        for example, (text, slots) in zip(examples, parsed, strict=True)
    ]


def _listed(path: Path, options: ExampleOptions) -> Iterator[Example]:
    table = Table(path, options)
    given = TEXT.chosen(options.get("input_column"))
    label = _LABEL.chosen(options.get("label_column"))
    if label == _LABEL and not table.has(label) and table.has(FILE_NAME, TRANSCRIPT):
        label = replace(label, headings=TRANSCRIPT.headings)  # a table made for `enroll`
    may_be_spoken = given == TEXT and table.has(_RECORDING, label)
    rows = table.rows(_RECORDING, label) if may_be_spoken else []
    if not _names_recordings(rows):
        rows = table.rows(given, label)
    elif label == _LABEL and table.has(TEXT, label):
        log.info(
            Advice(
                f"{path} has recordings and texts",
                Template("{input_column} would choose the texts."),
            )
        )
    if _names_recordings(rows):
        named = [Row(r.line, {"file_name": r.cells["input"], "text": ""}) for r in rows]
        inputs = [clip.audio for clip in listed_clips(path, named)]
    else:
        inputs = [row.cells["input"] for row in rows]
    for row, each in zip(rows, inputs, strict=True):
        is_whole_clip = isinstance(each, Path) and all(row.cells.values())
        name = str(each) if is_whole_clip else f"{path}, line {row.line},"
        yield Example(name, row.cells["input"] and each, one_line(row.cells["label"]))


def _names_recordings(rows: list[Row]) -> bool:
    return 2 * sum(is_recording(row.cells["input"]) for row in rows) > len(rows)


def _in_folder(folder: Path) -> Iterator[Example]:
    """Labels are the texts beside the recordings, if most have one, or their folders' names."""
    texts = with_text_files(folder)
    if 2 * sum(map(bool, texts.values())) > len(texts):
        yield from (Example(clip.name, clip.audio, clip.text) for clip in find_clips(folder))
        return
    places = {path: path.relative_to(folder).parts for path in texts}
    tops = {parts[0].lower() for parts in places.values()}
    require(
        not tops or not tops <= _SPLITS,
        f"{folder} is divided into splits",
        "give the folder of one",
    )
    for path, parts in places.items():
        yield Example(str(path), path, one_line(parts[0]) if len(parts) > 1 else "")


def _given(pairs: Any) -> Iterator[Example]:
    pairs = list(pairs)
    are_pairs = all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs)
    require(are_pairs, "give a table, a folder of recordings, or a list of (input, label) pairs")
    are_files = all(isinstance(given, str) and is_recording(given) for given, _ in pairs)
    for number, (given, label) in enumerate(pairs, start=1):
        if are_files or isinstance(given, os.PathLike):
            given = Path(given)
        elif given is None or isinstance(given, float):  # as pandas marks a missing text
            given = ""
        yield Example(f"example {number}", given, label_of(label))


def _require_files(paths: Iterable[Path]) -> None:
    missing = [str(path) for path in paths if not os.path.isfile(path)]
    more = f" and {len(missing) - _MOST_NAMED:,} more" * (len(missing) > _MOST_NAMED)
    names = ", ".join(missing[:_MOST_NAMED])
    require(not missing, f"cannot find {names}{more}", "mend the names, or remove those rows")
