"""Opening zip files, which Word documents are too."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from ownword.errors import explained, require
from ownword.text.encoding import NotTextError

_MOST_TEXT_MB = 200
# What zipfile and XML readers raise for a missing part, a password or a broken stream.
_DAMAGE = (
    BadZipFile,
    LookupError,
    TypeError,
    AttributeError,
    ValueError,
    SyntaxError,
    RuntimeError,
    EOFError,
    zlib.error,
)


@contextmanager
def open_archive(path: Path, kind: str) -> Iterator[ZipFile]:
    try:
        with explained(f"read {path}", "check the path and its permissions"), ZipFile(path) as file:
            parts = [
                part
                for part in file.infolist()
                if part.filename.endswith((".xml", ".rels", ".txt"))
            ]
            require(
                sum(part.file_size for part in parts) <= _MOST_TEXT_MB << 20,
                f"{path} unpacks to over {_MOST_TEXT_MB} MB of text",
                "give a smaller file",
            )
            yield file
    except _DAMAGE as error:
        raise NotTextError(
            f"{path} is not a {kind} file, or is damaged or has a password", "save it again"
        ) from error
