"""A text of any length, read once and kept in blocks: in memory while it is small, then on disk."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from ownword.errors import explained
from ownword.output import NO_ROOM
from ownword.text.files import blocks_of

SAMPLE = 32_000_000  # characters; a longer text is not held whole
_BLOCK = 1 << 16


class Spool:
    def __init__(self, file: IO[bytes], parts: Iterable[str], folder: Path) -> None:
        self._file, self._starts, self.characters = file, [0], 0
        digest = hashlib.sha256()
        for block in _in_blocks(parts):
            digest.update(content := block.encode())
            with explained(f"keep the text in {folder}", NO_ROOM):
                self._starts.append(self._starts[-1] + file.write(content))
                file.flush()
            self.characters += len(block)
        self.fingerprint = digest.hexdigest()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, block: int) -> str:
        self._file.seek(self._starts[block])
        return self._file.read(self._starts[block + 1] - self._starts[block]).decode()

    @property
    def is_large(self) -> bool:
        return self.characters > SAMPLE

    def sample(self) -> list[str]:
        """Every block of a small text, or some from all over a large one."""
        count = min(len(self), len(self) * SAMPLE // self.characters)
        return [self[block] for block in np.linspace(0, len(self) - 1, count).round().astype(int)]


@contextmanager
def spooled(parts: Iterable[str], folder: Path) -> Iterator[Spool]:
    """Its file has no name, so nothing is left of it however the process ends."""
    with SpooledTemporaryFile(4 * SAMPLE, dir=str(folder)) as file:  # up to 4 bytes a character
        yield Spool(file, parts, folder)


def _in_blocks(parts: Iterable[str]) -> Iterator[str]:
    """The same blocks, however the text was divided into parts."""
    waiting, length = [], 0
    for part in parts:
        waiting.append(part)
        if (length := length + len(part)) > 2 * _BLOCK:
            *blocks, last = blocks_of("".join(waiting), _BLOCK)
            yield from blocks
            waiting, length = [last], len(last)
    yield from blocks_of("".join(waiting), _BLOCK)
