"""A published model's converted copy on this computer."""

import logging
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from platformdirs import user_cache_path

from ownword.errors import OwnwordError, explained, require
from ownword.modelfile import ModelFile
from ownword.output import DRAFTS, remove
from ownword.pretrained.checkpoint import SavedModel
from ownword.pretrained.download import Release, Report, download

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    name: str
    fingerprint: str


@dataclass(frozen=True)
class Pretrained[Checkpoint: SavedModel](ABC):
    identity: Identity
    folder: Path | None = None  # with its files, in place of a download

    kind: ClassVar[str]  # as the converted file names it
    conversion: ClassVar[int]  # goes up when that file changes, so that it is made afresh
    release: ClassVar[Release]

    @abstractmethod
    def _open(self, folder: Path) -> Checkpoint: ...

    @abstractmethod
    def _converted(self, checkpoint: Checkpoint) -> ModelFile: ...

    def __reduce__(self) -> tuple[type[Self], tuple[Identity, Path | None]]:
        """Another process opens its own from the cache."""
        return type(self), (self.identity, self.folder)

    def read(self) -> ModelFile:
        self.prepare()
        try:
            return ModelFile.read(self._path, self.kind)
        except OwnwordError:
            log.warning("%s is damaged, so it is being made again.", self._path)
            with explained(f"remove {self._path}", "delete it"):
                remove(self._path)
            self.prepare()
            return ModelFile.read(self._path, self.kind)

    def check(self) -> None:
        try:
            ModelFile.read(self._path, self.kind)
        except OwnwordError as error:
            raise OwnwordError(
                f"{self._path} is damaged", "delete it, and download again"
            ) from error

    def prepare(self, report: Report | None = None) -> None:
        """Download and convert it, unless that has been done. `report` follows the download."""
        if self.is_prepared:
            return
        self._require_convertible()
        with preparing():
            for draft in list(cache_folder().glob(DRAFTS)):  # of a conversion that was cancelled
                remove(draft)
            if not self.is_prepared:  # by another program, meanwhile
                self._convert(report)

    @property
    def is_prepared(self) -> bool:
        return os.path.exists(self._path)

    @classmethod
    def fetch(cls, report: Report | None = None) -> Path:
        """The folder with the published files."""
        release = cls.release
        log.info(f"Fetching {release.name} ({release.size}) from Hugging Face. This happens once.")
        return download(release, cls._downloads(), report)

    def _require_convertible(self) -> None:  # noqa: B027
        """Refuse before the download what would fail after it."""

    def _convert(self, report: Report | None) -> None:
        checkpoint = self._open(folder := self.folder or self.fetch(report))
        require(
            checkpoint.fingerprint == self.identity.fingerprint,
            f"{folder} does not hold {self.identity.name}, or is damaged",
            "give a fresh copy" if self.folder else "delete it and try again",
        )
        log.info("Preparing %s for this computer. This happens once.", self.identity.name)
        self._converted(checkpoint).write(self._path)
        if not self.folder:
            shutil.rmtree(self._downloads(), ignore_errors=True)

    @property
    def _path(self) -> Path:
        name = (
            f"{self.kind.removeprefix('converted ')}-{self.identity.fingerprint}-{self.conversion}"
        )
        return cache_folder() / f"{name}.ownword"

    @classmethod
    def _downloads(cls) -> Path:
        return cache_folder() / f"download-{cls.release.revision}"


@contextmanager
def preparing() -> Iterator[None]:
    """One program at a time adds to the cache."""
    from filelock import FileLock

    cache = cache_folder()
    with (
        explained(f"write in {cache}", "set OWNWORD_CACHE to a writable folder with room"),
        FileLock(cache / ".preparing.lock"),
    ):
        yield


def cache_folder() -> Path:
    return Path(os.environ.get("OWNWORD_CACHE") or user_cache_path("ownword", appauthor=False))
