"""A small JSON object in a file."""

import json
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from ownword.errors import explained
from ownword.output import move, write_atomically

log = logging.getLogger(__name__)


class Notes:
    def __init__(self, path: Path, lock: AbstractContextManager[Any]) -> None:
        self._path, self._lock = path, lock

    def read(self) -> dict[str, Any]:
        with explained(f"read {self._path}", "check its permissions"):
            try:
                return {**json.loads(self._path.read_bytes())} if self._path.exists() else {}
            except ValueError, TypeError:  # the person must still be able to speak
                move(self._path, aside := self._path.with_suffix(".damaged"))
                log.warning("%s was damaged, and has been set aside as %s.", self._path, aside.name)
                return {}

    @contextmanager
    def changing(self) -> Iterator[dict[str, Any]]:
        """The change is on disk, whole, when the block ends."""
        with self._lock:
            yield (notes := self.read())
            write_atomically(self._path, json.dumps(notes, indent=1).encode())
