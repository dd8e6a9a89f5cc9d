"""Stored recordings and documents: ordinary files, each with a caption beside it."""

import hashlib
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ownword.errors import OwnwordError, explained, require
from ownword.output import make_private_folder, move, remove, write_atomically
from ownword.text.files import one_line

ID = r"[0-9]{8}_[0-9]{6}_[a-p]{16}"  # when it was added, and a hash of its content
MOST_CAPTION = 1000  # characters
_STAMP = "%Y%m%d_%H%M%S"


@dataclass(frozen=True)
class Item:
    id: str
    caption: str
    date: str  # ISO 8601, in the local time of when it was added
    is_deleted: bool


class FileStore:
    """The caption is written first, so an item is there whole or not at all.

    Deleting only moves an item to a hidden folder, where training does not look.
    """

    def __init__(self, folder: Path, suffix: str, lock: AbstractContextManager[Any]) -> None:
        self.folder, self.suffix = folder, suffix
        self._bin, self._lock = folder / ".deleted", lock
        make_private_folder(self._bin)

    def items(self) -> list[Item]:
        """The oldest first, deleted ones included."""
        with self._lock:
            return [self._item(path) for path in sorted(self._paths(), key=lambda path: path.name)]

    def kept(self) -> list[Item]:
        return [item for item in self.items() if not item.is_deleted]

    def add(self, content: bytes, caption: str) -> str:
        """Its id. Adding the same content again only sets its caption, and undoes any deletion."""
        with self._lock:
            id = self._id_of(content) or f"{datetime.now():{_STAMP}}_{_hash(content)}"
            self._write(id, content, caption)
            self.restore(id)
            self.rewrite(id, content, one_line(caption))  # in case a word was erased from it
        return id

    def merge(self, item: Item, content: bytes) -> bool:
        """Take an item from another store, and say whether it was new to this one."""
        with self._lock:
            if self._id_of(content) or self._find(item.id):
                return False
            self._write(item.id, content, item.caption, is_deleted=item.is_deleted)
        return True

    def rewrite(self, id: str, content: bytes, caption: str) -> None:
        with self._lock:
            for path, new in [(self.path(id), content), (self._caption_file(id), caption.encode())]:
                if not path.exists() or path.read_bytes() != new:
                    write_atomically(path, new)

    def path(self, id: str) -> Path:
        with self._lock:
            if found := self._find(id):
                return found
        raise OwnwordError("that item is no longer there", "reload the page")

    def delete(self, id: str) -> None:
        self._move(id, self._bin)

    def restore(self, id: str) -> None:
        self._move(id, self.folder)

    def erase_deleted(self) -> None:
        with self._lock, explained(f"empty {self._bin}", "check its permissions"):
            for path in self._paths():
                if path.parent == self._bin:
                    remove(path)
            for file in self.folder.glob("*.txt"):
                if re.fullmatch(ID, file.stem) and not self._find(file.stem):
                    remove(file)

    def _write(self, id: str, content: bytes, caption: str, *, is_deleted: bool = False) -> None:
        caption = one_line(caption)
        require(re.fullmatch(ID, id), f"{id!r} cannot name an item")
        require(
            0 < len(caption) <= MOST_CAPTION, f"give a text of 1 to {MOST_CAPTION:,} characters"
        )
        write_atomically(self._caption_file(id), caption.encode())
        if not self._find(id):
            folder = self._bin if is_deleted else self.folder
            write_atomically(folder / (id + self.suffix), content)

    def _move(self, id: str, folder: Path) -> None:
        with self._lock, explained(f"change {self.folder}", "check its permissions"):
            path = self.path(id)
            move(path, folder / path.name)

    def _find(self, id: str) -> Path | None:
        places = (folder / (id + self.suffix) for folder in (self.folder, self._bin))
        return next(filter(Path.is_file, places), None) if re.fullmatch(ID, id) else None

    def _id_of(self, content: bytes) -> str | None:
        ending = _hash(content)
        return next((path.stem for path in self._paths() if path.stem.endswith(ending)), None)

    def _paths(self) -> list[Path]:
        found = (path for folder in (self.folder, self._bin) for path in folder.iterdir())
        return [path for path in found if re.fullmatch(ID + re.escape(self.suffix), path.name)]

    def _item(self, path: Path) -> Item:
        file = self._caption_file(path.stem)
        caption = file.read_text("utf-8-sig", "replace").strip() if file.exists() else ""
        caption = caption[:MOST_CAPTION] or "(no text)"
        date = re.sub(r"(....)(..)(..)_(..)(..)(..).*", r"\1-\2-\3T\4:\5:\6", path.stem)
        return Item(path.stem, caption, date, path.parent == self._bin)

    def _caption_file(self, id: str) -> Path:
        return self.folder / f"{id}.txt"


def _hash(content: bytes) -> str:
    """In letters, as digits might be taken for a date."""
    return "".join(chr(ord("a") + byte % 16) for byte in hashlib.sha256(content).digest()[:16])
