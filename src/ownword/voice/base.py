"""The recogniser that voices adapt: finding it, fetching it, and keeping it ready to run."""

import logging
import os
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock
from weakref import WeakValueDictionary

from platformdirs import user_cache_path

from ownword.errors import OwnwordError, Template, explained, require, require_extra
from ownword.modelfile import ModelFile
from ownword.output import DRAFTS, remove
from ownword.text.files import PathLike
from ownword.voice.download import Report, download
from ownword.voice.parakeet import FILES, open_checkpoint
from ownword.voice.recogniser import KIND, Recogniser

_CONVERSION = 1  # goes up when the converted file changes, so that it is made afresh

log = logging.getLogger(__name__)
_open: WeakValueDictionary[str, Recogniser] = WeakValueDictionary()
_opening = Lock()


@dataclass(frozen=True)
class Identity:
    name: str
    fingerprint: str


PUBLISHED = Identity("nvidia/parakeet-tdt-0.6b-v3", "f5f3cab14b8a5cf9")
REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"
_DOWNLOAD = f"download-{REVISION}"  # a folder in the cache, until it has been converted


@dataclass(frozen=True)
class BaseRecogniser:
    identity: Identity
    folder: Path | None = None

    @classmethod
    def find(cls, folder: PathLike | None, wanted: Identity | None = None) -> "BaseRecogniser":
        """The one in `folder`; without that, the one that a voice wants, or the published one."""
        if folder is None:
            return cls(wanted or PUBLISHED)
        fingerprint = open_checkpoint(Path(folder)).fingerprint
        if wanted:
            require(
                fingerprint == wanted.fingerprint,
                f"the voice was made for {wanted.name} ({wanted.fingerprint}), and {folder} holds "
                "another recogniser",
                "give that one, or enrol again",
            )
        is_published = fingerprint == PUBLISHED.fingerprint
        name = PUBLISHED.name if is_published else Path(folder).resolve().name
        return cls(Identity(name, fingerprint), Path(folder))

    @cached_property
    def recogniser(self) -> Recogniser:
        """One for all the voices that are open, and for all threads."""
        with _opening:
            recogniser = _open.get(self.identity.fingerprint) or Recogniser(self.read())
            return _open.setdefault(self.identity.fingerprint, recogniser)

    def read(self) -> ModelFile:
        self.prepare()
        try:
            return ModelFile.read(self._path, KIND)
        except OwnwordError:
            log.warning("%s is damaged, so it is being made again.", self._path)
            with explained(f"remove {self._path}", "delete it"):
                remove(self._path)
            self.prepare()
            return ModelFile.read(self._path, KIND)

    def prepare(self, report: Report | None = None) -> None:
        """Download and convert it, unless that has been done. `report` follows the download."""
        if self.is_prepared:
            return
        require_extra("voice", "torch", "huggingface_hub")
        from filelock import FileLock

        cache = self._path.parent
        with (
            explained(f"write in {cache}", "set OWNWORD_CACHE to a writable folder with room"),
            FileLock(cache / ".preparing.lock"),
        ):
            for draft in list(cache.glob(DRAFTS)):  # of a conversion that was cancelled
                remove(draft)
            if not self.is_prepared:  # by another program, meanwhile
                self._convert(report)

    @property
    def is_prepared(self) -> bool:
        return os.path.exists(self._path)

    @property
    def _path(self) -> Path:
        return _cache() / f"recogniser-{self.identity.fingerprint}-{_CONVERSION}.ownword"

    def _convert(self, report: Report | None) -> None:
        require(
            self.folder or self.identity == PUBLISHED,
            f"the voice was made for {self.identity.name}",
            Template("name its folder with {recogniser}"),
        )
        checkpoint = open_checkpoint(folder := self.folder or published_checkpoint(report))
        is_whole = checkpoint.fingerprint == self.identity.fingerprint
        require(is_whole, f"{folder} is damaged", "delete it and try again")
        log.info("Preparing %s for this computer. This happens once.", self.identity.name)

        from ownword.voice.convert import converted

        converted(checkpoint).write(self._path)
        if not self.folder:
            shutil.rmtree(_cache() / _DOWNLOAD, ignore_errors=True)


def published_checkpoint(report: Report | None = None) -> Path:
    log.info("Fetching %s (2.5 GB) from Hugging Face. This happens once.", PUBLISHED.name)
    return download(PUBLISHED.name, REVISION, FILES, _cache() / _DOWNLOAD, report)


def _cache() -> Path:
    return Path(os.environ.get("OWNWORD_CACHE") or user_cache_path("ownword", appauthor=False))
