"""All that the page keeps for one person. docs/page.md lists the files."""

import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from ownword.errors import OwnwordError, explained, require
from ownword.inputs.secrets import without_secrets
from ownword.inputs.text import one_line
from ownword.inputs.words import WORD, fold, words_of
from ownword.inputs.writing import WritingReader
from ownword.profile.notes import Notes
from ownword.profile.shelf import Shelf
from ownword.profile.store import Profile
from ownword.profile.versions import Versions

LONGEST_PHRASE = 1000  # characters
_UPLOAD = ".upload-"


class Person:
    def __init__(self, name: str) -> None:
        self.name, self.profile = name, Profile(name)
        self.folder = self.profile.path.parent
        self.recordings = Shelf(self.folder / "recordings", ".wav")  # as `enroll` reads them
        self.writing = Shelf(self.folder / "writing", ".lines")
        self.shelves = {"recordings": self.recordings, "writing": self.writing}
        self.models = Versions(self.folder / "models")
        self.settings = Notes(self.folder / "settings.json")
        self._phrases = Notes(self.folder / "phrases.json")  # whether each is deleted
        self._counted: tuple[object, Counter[str]] = None, Counter()

    def phrases(self, *, deleted: bool = False) -> list[str]:
        return [text for text, is_deleted in self._phrases.read().items() if is_deleted == deleted]

    def save_phrases(self, texts: list[str], *, deleted: bool = False) -> None:
        """A deleted phrase is kept until `erase_deleted`."""
        texts = [text for text in map(one_line, texts) if text]
        require(
            max(map(len, texts), default=0) <= LONGEST_PHRASE,
            f"a saved phrase may have {LONGEST_PHRASE:,} characters; shorten it",
        )
        with self._phrases.changing() as phrases:
            phrases |= dict.fromkeys(texts, deleted)

    def erase_deleted(self) -> None:
        for shelf in self.shelves.values():
            shelf.erase_deleted()
        self.profile.erase_banned()
        with self._phrases.changing() as phrases:
            for text in self.phrases(deleted=True):
                del phrases[text]

    def sweep(self) -> None:
        """Remove any upload that was being read when the server was killed."""
        for folder in self.folder.glob(_UPLOAD + "*"):
            shutil.rmtree(folder, ignore_errors=True)

    def add_recording(self, wav: bytes, text: str) -> str:
        """Kept byte for byte. Whether it is fit to learn from is for training to say."""
        require(wav[:4] + wav[8:12] == b"RIFFWAVE", "that is not a WAV file; record it again")
        return self.recordings.add(wav, text)

    def add_writing(self, name: str, content: bytes, author: str | None) -> int:
        """Keeps only the person's own lines, less any secrets, and returns how many words."""
        suffixes = "".join(each for each in Path(name).suffixes[-2:] if each[1:].isalnum())
        with (
            explained(f"read {name}", "free some space"),
            TemporaryDirectory(dir=self.folder, prefix=_UPLOAD) as folder,
        ):
            path = Path(folder, f"file{suffixes[-20:]}")
            path.write_bytes(content)
            try:
                text = without_secrets(WritingReader(author).read(path, None))
            except OwnwordError as error:
                raise OwnwordError(str(error).replace(str(path), name)) from error
        require(WORD.search(text), f"{name} has no words to learn; give another file")
        self.writing.add(text.encode(), name)
        return len(words_of(text))

    def lines(self) -> list[str]:
        """All their writing and then their messages, so the newest comes last."""
        texts = [self.writing.path(item.id).read_text("utf-8") for item in self.writing.kept()]
        written = [line for text in texts for line in text.split("\n") if line]
        return written + self.profile.messages()

    def word_counts(self) -> Counter[str]:
        """Each word that was learnt, as it is most often written."""
        if (revision := (self.profile.revision(), self.writing.kept())) == self._counted[0]:
            return self._counted[1]
        forms, counts = Counter(words_of("\n".join(self.lines()))), Counter[str]()
        usual: dict[str, str] = {}
        forgotten = self.profile.forgotten()
        for form, count in forms.most_common():
            if fold(form) not in forgotten:
                counts[usual.setdefault(fold(form), form)] += count
        self._counted = revision, counts
        return counts
