"""The recogniser that voices adapt: finding it, fetching it, and keeping it ready to run."""

from functools import cached_property
from pathlib import Path
from threading import Lock
from weakref import WeakValueDictionary

from ownword.errors import Template, require
from ownword.modelfile import ModelFile
from ownword.pretrained.cache import Identity, Pretrained
from ownword.pretrained.download import Release
from ownword.text.files import PathLike
from ownword.voice.convert import converted
from ownword.voice.parakeet import Checkpoint
from ownword.voice.recogniser import KIND, Recogniser

PUBLISHED = Identity("nvidia/parakeet-tdt-0.6b-v3", "f5f3cab14b8a5cf9")
REVISION = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b"

_open: WeakValueDictionary[str, Recogniser] = WeakValueDictionary()
_opening = Lock()


class BaseRecogniser(Pretrained[Checkpoint]):
    kind, conversion = KIND, 1
    release = Release(PUBLISHED.name, REVISION, "2.5 GB", "recogniser")

    @classmethod
    def find(cls, folder: PathLike | None, wanted: Identity | None = None) -> BaseRecogniser:
        """The one in `folder`; without that, the one that a voice wants, or the published one."""
        if folder is None:
            return cls(wanted or PUBLISHED)
        fingerprint = Checkpoint.open(Path(folder)).fingerprint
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

    def _require_convertible(self) -> None:
        require(
            self.folder or self.identity == PUBLISHED,
            f"the voice was made for {self.identity.name}",
            Template("name its folder with {recogniser}"),
        )

    def _open(self, folder: Path) -> Checkpoint:
        return Checkpoint.open(folder)

    def _converted(self, checkpoint: Checkpoint) -> ModelFile:
        return converted(checkpoint)
