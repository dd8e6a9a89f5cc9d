"""Writing files so that a failure never damages what was there."""

import os
import tempfile
from pathlib import Path

from ownword.errors import explained, require

_REMEDY = "free some space or choose another path"


def check_writable(path: Path, *, replace: bool) -> None:
    """Fail now, rather than after the work, if `path` cannot or may not be written."""
    with explained(f"write {path}", "choose a path in a folder that exists and is writable"):
        require(not path.is_dir(), f"{path} is a folder; give a file name")
        require(replace or not path.exists(), f"{path} already exists; pass --force to replace it")
        with tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
            probe.write(b"\0")


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, readable by its owner alone."""
    with explained(f"write {path}", _REMEDY):
        descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".ownword-", suffix=".tmp")
        try:
            with open(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
        finally:
            Path(draft).unlink(missing_ok=True)
