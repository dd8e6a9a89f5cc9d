"""All that the page keeps for one person. docs/page.md lists the files."""

import secrets
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

from filelock import BaseFileLock, FileLock, Timeout

from ownword.audio.recordings import Clip
from ownword.errors import OwnwordError, explained, require
from ownword.output import write_atomically
from ownword.profile.filestore import FileStore
from ownword.profile.learning import storable
from ownword.profile.notes import Notes
from ownword.profile.phrases import SavedPhrases
from ownword.profile.store import Profile
from ownword.profile.versions import Kind, Versions
from ownword.text.authorship import Authorship, Learnt
from ownword.text.words import WORD, fold, spoken, without_words, words_of
from ownword.text.writing import Repeats, read_writing
from ownword.voice.prompts import Prompt, prompts

Store = Literal["recordings", "writing", "bank", "wake"]

_UPLOAD = ".upload-"
_CHANGING = ["words.sqlite", "settings.json", "phrases.json", "models", "recordings", "writing"]
_CHANGING += ["bank", "wake", "pronunciations.json"]


def lock_on(folder: Path, job: str = "change") -> BaseFileLock:
    """Shared with every program. Its thread may take it again, and a kill frees it."""
    return FileLock(folder / f".{job}.lock", mode=0o600, is_singleton=True, poll_interval=0.005)


class Person:
    def __init__(self, name: str) -> None:
        self.name, self.profile = name, Profile(name)
        self.folder = folder = self.profile.path.parent
        self.lock = lock = lock_on(folder)
        self.recordings = FileStore(folder / "recordings", ".wav", lock)  # as `enroll` reads them
        self.writing = FileStore(folder / "writing", ".lines", lock)
        self.bank = FileStore(folder / "bank", ".wav", lock)  # played in place of a voice
        self.wake = FileStore(folder / "wake", ".wav", lock)  # takes of the wake word
        self.stores: dict[str, FileStore] = {name: getattr(self, name) for name in get_args(Store)}
        self.pronunciations = Notes(folder / "pronunciations.json", lock)
        self.models = Versions(folder / "models", lock)
        self.settings = Notes(folder / "settings.json", lock)
        self.phrases = SavedPhrases(folder, lock)
        self._counted: tuple[object, Counter[str]] = None, Counter()

    def key(self) -> str:
        """What lets its owner in, who alone can read it."""
        path = self.folder / "key"
        with self.lock, explained(f"read {path}", "check its permissions"):
            if not (path.exists() and path.read_bytes().strip()):
                write_atomically(path, secrets.token_urlsafe(24).encode())
            return path.read_text("utf-8").strip()

    def revision(self) -> str:
        """Differs soon after any change, whoever made it. It never waits for a lock."""
        paths = (self.folder / name for name in _CHANGING)
        return " ".join(str(path.exists() and path.stat().st_mtime_ns) for path in paths)

    def sweep(self) -> None:
        """Remove any upload that was being read when a server was killed."""
        # It must not wait: an upload that is being read now may be waiting for the caller's lock.
        with suppress(Timeout), lock_on(self.folder, "upload").acquire(timeout=0):
            for folder in self.folder.glob(_UPLOAD + "*"):
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def uploading(self, name: str) -> Iterator[Path]:
        """A private folder, for as long as it takes to read what was sent."""
        with (
            lock_on(self.folder, "upload"),
            explained(f"read {name}", "free some space"),
            TemporaryDirectory(dir=self.folder, prefix=_UPLOAD) as folder,
        ):
            yield Path(folder)

    def add_writing(self, name: str, content: bytes, authorship: Authorship) -> Learnt:
        """Keeps only the person's own lines, less any secrets."""
        text = storable(self._read(name, content, authorship), self.profile.bans(), authorship)
        require(WORD.search(text), f"{name} has no words to learn. {authorship.learnt(text)}")
        repeats = Repeats()
        with self.lock:
            self._written(repeats)
            self.writing.add(text.encode(), name)
        return authorship.learnt(repeats.new_in(text, authorship.left_out))

    def lines(self) -> list[str]:
        """All their writing and then their messages, so the newest comes last."""
        with self.lock:
            texts = [*self._written(Repeats()), *self.profile.texts()]
        return [line for text in texts for line in text.split("\n") if line]

    def clips(self, kind: Kind = "voice") -> list[Clip]:
        """Those of a wake word are the takes of the phrase that was recorded last."""
        with self.lock:
            store = self._store_for(kind)
            items = store.kept()
            if kind == "wake":
                items = [
                    each for each in items if spoken(each.caption) == spoken(items[-1].caption)
                ]
            kept = [(store.path(item.id), item) for item in items]
        return [
            Clip(str(path), path, item.caption, datetime.fromisoformat(item.date))
            for path, item in kept
        ]

    def prompts(self) -> list[Prompt]:
        """What is most worth recording next."""
        recorded, bans = [item.caption for item in self.recordings.kept()], self.profile.bans()
        lines = [without_words(line, bans) for line in self.lines()]
        return prompts(recorded, self.models.outcome("voice").get("hard_sounds", []), lines)

    def phrases_by_name(self) -> dict[str, str]:
        """Each saved phrase and banked message, under its text and under any short form."""
        saved = self.phrases.listed()
        texts = [*(item.caption for item in self.bank.kept()), *(each.text for each in saved)]
        return {each.short_form: each.text for each in saved if each.short_form} | {
            text: text for text in texts
        }

    def sources(self, kind: Kind, *, deleted: bool = False) -> set[str]:
        """Names for all that a model of this kind learns from."""
        store = self._store_for(kind)
        messages = self.profile.messages() if kind == "words" else []
        keys = {message.key for message in messages if message.is_deleted == deleted}
        return keys | {item.id for item in store.items() if item.is_deleted == deleted}

    def word_counts(self) -> Counter[str]:
        """Each word that was learnt, as it is most often written."""
        if (revision := (self.profile.revision(), self.writing.kept())) == self._counted[0]:
            return self._counted[1]
        forms, counts = Counter(words_of("\n".join(self.lines()))), Counter[str]()
        usual: dict[str, str] = {}
        bans = self.profile.bans()
        for form, count in forms.most_common():
            if fold(form) not in bans:
                counts[usual.setdefault(fold(form), form)] += count
        self._counted = revision, counts
        return counts

    def _store_for(self, kind: Kind) -> FileStore:
        return {"words": self.writing, "voice": self.recordings, "wake": self.wake}[kind]

    def _written(self, repeats: Repeats) -> list[str]:
        paths = (self.writing.path(item.id) for item in self.writing.kept())
        return [repeats.new_in(path.read_text("utf-8")) for path in paths]

    def _read(self, name: str, content: bytes, authorship: Authorship) -> str:
        suffixes = "".join(each for each in Path(name).suffixes[-2:] if each[1:].isalnum())
        with self.uploading(name) as folder:
            path = folder / f"file{suffixes[-20:]}"
            path.write_bytes(content)
            try:
                return read_writing(path, None, authorship)
            except OwnwordError as error:
                error.cause = error.cause.replace(str(path), name)
                raise
