"""Finding the server that already runs for a profile, so that a second start opens its page.

A lock shows that it is alive. Whatever else may answer at the port is never sent the key.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import httpx2
import msgspec
from filelock import FileLock, Timeout

from ownword.errors import OwnwordError
from ownword.output import remove, write_atomically


@dataclass(frozen=True)
class Running:
    origin: str
    key: str
    setup: dict[str, str]  # the options that it was started with

    def address(self, token: str) -> str:
        return f"{self.origin}/?token={token}"

    def ticket(self) -> str:
        headers = {"Authorization": f"Bearer {self.key}"}
        try:
            url = f"{self.origin}/page/ticket"
            answer = httpx2.post(url, headers=headers, timeout=60, trust_env=False)
            return str(answer.raise_for_status().json())
        except httpx2.HTTPError as error:
            cause = "ownword is running already, but does not answer"
            raise OwnwordError(cause, "close its window, and start it again") from error

    def note(self, folder: Path, port: int) -> None:
        write_atomically(_files(folder, port)[0], msgspec.json.encode(self))

    @classmethod
    def find(cls, folder: Path, port: int) -> Self | None:
        """It waits for one that is still starting."""
        note, lock = _files(folder, port)
        while os.path.exists(folder) and _is_held(lock):
            with suppress(FileNotFoundError):
                return msgspec.json.decode(note.read_bytes(), type=cls)
            time.sleep(0.1)
        return None


@contextmanager
def claimed(folder: Path, port: int) -> Iterator[None]:
    note, lock = _files(folder, port)
    remove(note)  # of one that was killed
    with lock:
        try:
            yield
        finally:
            remove(note)


def _is_held(lock: FileLock) -> bool:
    with suppress(Timeout), lock.acquire(timeout=0):
        return False
    return True


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"})


def _files(folder: Path, port: int) -> tuple[Path, FileLock]:
    note = folder / f".serving-{port}"
    return note, FileLock(note.with_suffix(".lock"), mode=0o600)
