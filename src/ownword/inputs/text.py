"""Reading users' text files, however they were saved."""

import gzip
import logging
import os
import sys
import unicodedata
import zlib
from collections.abc import Callable, Iterable
from glob import glob
from pathlib import Path

from ownword.errors import OwnwordError, explained, require

PathLike = str | os.PathLike[str]
Read = Callable[[Path, str | None], str]  # a file and its encoding -> its text
STANDARD_INPUT = Path("-")

# Older code pages cannot be told apart reliably, and a wrong guess would garble silently.
_DETECTED_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]

log = logging.getLogger(__name__)


class NotTextError(OwnwordError):
    """A file holds something other than text."""


def as_paths(files: PathLike | Iterable[PathLike]) -> list[Path]:
    paths = [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    require(
        not any("\n" in str(path) for path in paths),
        "got text where a file name belongs; pass text in memory as text=...",
    )
    return paths


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def paths_matching(name: str) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    matches = [] if os.path.exists(name) else sorted(glob(name))
    return [Path(match) for match in matches or [name]]


def clean(text: str) -> str:
    """Compose accents (NFC) and make every line end a newline."""
    require(isinstance(text, str), f"got {type(text).__name__} where text belongs; give a string")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise OwnwordError("the text holds half a character; save it as UTF-8") from error
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")


def one_line(text: str) -> str:
    """Clean, and with single spaces for all white space."""
    return " ".join(clean(text).split())


def lines_of(text: str) -> list[str]:
    """Split on newlines alone: `str.splitlines` also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n") if text else []


def gather(
    files: PathLike | Iterable[PathLike] | None,
    text: str | Iterable[str] | None,
    encoding: str | None = None,
    *,
    excluding: Iterable[Path] = (),
    read: Read | None = None,
) -> str:
    """One clean text that ends in a newline, from files and folders or from memory."""
    require((files is None) != (text is None), "give either files or text=..., and not both")
    if files is not None:
        read = read or read_text
        excluded = {path.resolve() for path in excluding}
        paths = [path for path in as_paths(files) if not _is_within(path, excluded)]
        require(paths, "no files are left to read; give some apart from the validation text")
        parts = [
            part
            for path in paths
            for part in (
                _read_folder(path, encoding, excluded, read)
                if os.path.isdir(path)
                else [read(path, encoding)]
            )
        ]
    else:
        parts = [clean(part) for part in ([text] if isinstance(text, str) else text or ())]
    whole = "".join(part.removesuffix("\n") + "\n" for part in parts)
    require(whole.strip(), "the text is empty; give some text")
    return whole


def files_within(folder: Path) -> list[Path]:
    """At any depth, in order of name, apart from hidden ones."""
    return [
        path
        for path in sorted(folder.rglob("*"), key=Path.as_posix)
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def read_text(path: Path, encoding: str | None = None) -> str:
    """The clean text of one file, which may be gzipped; `-` is standard input."""
    with explained(f"read {path}", "check the path and its permissions"):
        raw = sys.stdin.buffer.read() if path == STANDARD_INPUT else path.read_bytes()
    if path.suffix.lower() == ".gz":
        try:
            raw = gzip.decompress(raw)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise OwnwordError(f"{path} is not a whole gzip file; copy it again") from error
    return decode_text(raw, path, encoding)


def decode_text(raw: bytes, path: Path, encoding: str | None) -> str:
    text = _decode(raw, path, encoding).removeprefix("\ufeff")
    if "\0" in text:
        raise _not_text(path)
    if not text.strip():
        raise NotTextError(
            f"{'the input' if path == STANDARD_INPUT else path} is empty; give some text"
        )
    return clean(text)


def _decode(raw: bytes, path: Path, encoding: str | None) -> str:
    if encoding:
        try:
            return raw.decode(encoding)
        except LookupError as error:
            raise OwnwordError(f"unknown encoding {encoding!r}; try utf-8 or cp1252") from error
        except UnicodeError as error:
            raise NotTextError(f"{path} is not {encoding} text; try another --encoding") from error

    from charset_normalizer import from_bytes  # slow to import, and generating never needs it

    match = from_bytes(
        raw, cp_isolation=_DETECTED_ENCODINGS, threshold=0.5, preemptive_behaviour=False
    ).best()
    if match is None or match.encoding == "cp1252":
        _refuse_damaged_utf8(raw, path)
    if match is None:
        raise _not_text(path)
    if match.encoding != "utf_8":
        log.info("Reading %s as %s; --encoding overrides this.", path, match.encoding)
    return str(match)


def _refuse_damaged_utf8(raw: bytes, path: Path) -> None:
    """One stray byte makes a UTF-8 file valid only as Windows-1252, which garbles the rest."""
    text = raw.decode(errors="replace")
    non_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    if non_ascii > 2 * text.count("\ufffd"):
        line = text.partition("\ufffd")[0].count("\n") + 1
        raise NotTextError(f"{path} is UTF-8 with a stray byte on line {line}; mend that line")


def _not_text(path: Path) -> NotTextError:
    return NotTextError(
        f"{path} is binary, or text in an unusual encoding; save it as plain UTF-8 text "
        "or name its --encoding"
    )


def _is_within(path: Path, places: set[Path]) -> bool:
    return any(map(path.resolve().is_relative_to, places))


def _read_folder(folder: Path, encoding: str | None, excluded: set[Path], read: Read) -> list[str]:
    texts = []
    for path in files_within(folder):
        if not _is_within(path, excluded):
            try:
                texts.append(read(path, encoding))
            except NotTextError as error:
                log.warning("Skipped: %s", error)
    require(texts, f"{folder} holds no text files; give a folder that does")
    return texts
