"""Token ids on disk, for a text that would not fit in memory."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ownword.errors import Template, explained
from ownword.output import NO_ROOM, create_privately
from ownword.text.tokenizers import Ids

_AT_ONCE = 1 << 22  # tokens


class TokenFile:
    """Sliced like an array. Each slice is mapped alone, so what was read does not stay resident."""

    def __init__(self, path: Path, vocabulary: int) -> None:
        self.path, self._type = path, _id_type(vocabulary)
        self._length = path.stat().st_size // self._type.itemsize

    @classmethod
    def write(cls, path: Path, vocabulary: int, parts: Iterable[Ids]) -> Self:
        with explained(f"write {path}", NO_ROOM), create_privately(path, "wb") as file:
            file.writelines(ids.astype(_id_type(vocabulary)).data for ids in parts)
        return cls(path, vocabulary)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, span: slice) -> Ids:
        start, stop, _ = span.indices(self._length)
        with explained(f"read {self.path}", Template("run it again with {resume=True}")):
            mapped = np.memmap(
                self.path, self._type, "r", start * self._type.itemsize, stop - start
            )
        return np.array(mapped, np.int32)

    def checksum(self) -> int:
        checksum = 0
        for ids in _in_parts(self):
            checksum = zlib.crc32(ids.data, checksum)
        return checksum


Tokens = Ids | TokenFile


def counts_of(tokens: Tokens, vocabulary: int) -> NDArray[np.int64]:
    counts = np.zeros(vocabulary, np.int64)
    for ids in _in_parts(tokens):
        counts += np.bincount(ids, minlength=vocabulary)
    return counts


def _id_type(vocabulary: int) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(vocabulary - 1)


def _in_parts(tokens: Tokens) -> Iterator[Ids]:
    return (tokens[start : start + _AT_ONCE] for start in range(0, len(tokens), _AT_ONCE))
