"""The person's own models: the latest few of each kind, and which is in use."""

import json
import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec

from ownword.errors import OwnwordError, explained, require
from ownword.language.model import LanguageModel
from ownword.modelfile import ModelFile
from ownword.output import make_private_folder, remove, write_atomically
from ownword.profile.notes import Notes
from ownword.voice.evaluation import EnrolmentReport
from ownword.wake.model import WakeWord

Kind = Literal["words", "voice", "wake"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_MOST_KEPT = 5  # of each kind


@dataclass(frozen=True)
class Outcome:
    """In percent: the keys saved, or the word error rate. Before is for the model it began as."""

    before: float
    after: float
    words: int  # held out to judge by
    is_reliable: bool
    # The rest are a voice's.
    clips: int = 0
    corrections: int = 0
    pause_seconds: float = 0.0
    hard_sounds: list[str] = field(default_factory=list)
    previous: float | None = None  # the errors of the voice before it, on the same unseen clips


@dataclass
class Version:
    file: str
    outcome: dict[str, Any]
    date: str = ""  # ISO 8601, in local time, if it is known
    is_deleted: bool = False


@dataclass
class Lineage:
    versions: list[Version] = field(default_factory=list)  # the oldest first
    chosen: str | None = None  # a file; None is the standard model
    is_stale: bool = False  # whether an erasure has taken the model that was in use

    def up_to_chosen(self) -> list[Version]:
        """Those that are not deleted. The last is in use."""
        files = [version.file for version in self.versions]
        end = files.index(self.chosen) + 1 if self.chosen in files else 0
        return [version for version in self.versions[:end] if not version.is_deleted]

    def in_use(self) -> str | None:
        return next((version.file for version in reversed(self.up_to_chosen())), None)

    def newest(self) -> str | None:
        return next((each.file for each in reversed(self.versions) if not each.is_deleted), None)

    def named(self, file: str) -> Version:
        for version in self.versions:
            if version.file == file:
                return version
        raise OwnwordError("that model is no longer there", "reload the page")


class Versions:
    """A model counts only once the notes name it, so a run that is cut off changes nothing."""

    def __init__(self, folder: Path, lock: AbstractContextManager[Any]) -> None:
        make_private_folder(folder)
        self.folder, self._notes = folder, Notes(folder / "in-use.json", lock)

    def of(self, kind: Kind) -> Lineage:
        return _lineage(self._notes.read().get(kind, {}))

    def current(self, kind: Kind) -> Path | None:
        return self.folder / file if (file := self.of(kind).in_use()) else None

    def outcome(self, kind: Kind) -> dict[str, Any]:
        """Of the model in use. It is empty for the standard one."""
        return next((each.outcome for each in reversed(self.of(kind).up_to_chosen())), {})

    def describe(self, kind: Kind) -> dict[str, Any]:
        lineage = self.of(kind)
        return {
            "versions": list(map(asdict, lineage.versions)),
            "in_use": lineage.in_use(),
            "newest": lineage.newest(),
        }

    def new_path(self, kind: Kind) -> Path:
        return self.folder / f"{kind}-{secrets.token_hex(8)}.ownword"

    def adopt(
        self,
        kind: Kind,
        path: Path,
        sources: Collection[str] | None = None,
        previous: float | None = None,
    ) -> None:
        """Put the model at a `new_path` to use. `sources` name what it learnt from, if known."""
        date = datetime.now().isoformat(timespec="seconds")
        version = Version(
            path.name, asdict(replace(_outcome_of(kind, path), previous=previous)), date
        )
        if sources is not None:
            write_atomically(path.with_suffix(".sources"), json.dumps(sorted(sources)).encode())
        with self._changing(kind) as lineage:
            spare = [each for each in lineage.versions if each.file != lineage.in_use()]
            for oldest in spare[: max(len(lineage.versions) + 1 - _MOST_KEPT, 0)]:
                lineage.versions.remove(oldest)
            lineage.versions.append(version)
            lineage.chosen, lineage.is_stale = version.file, False
        self.tidy(kind)

    def sources_of(self, version: Version) -> set[str] | None:
        try:
            return set(
                json.loads((self.folder / version.file).with_suffix(".sources").read_bytes())
            )
        except OSError, ValueError:  # it was imported, or is from an earlier release
            return None

    def swap(self, kind: Kind) -> None:
        """Go back from the newest model to the one before, or from any other to the newest."""
        with self._changing(kind) as lineage:
            require(lineage.newest(), "there is no other model to change to", "train one first")
            earlier = [None, *(version.file for version in lineage.up_to_chosen())]
            lineage.chosen = earlier[-2] if earlier[-1] == lineage.newest() else lineage.newest()

    def use(self, kind: Kind, file: str) -> None:
        with self._changing(kind) as lineage:
            lineage.chosen = lineage.named(file).file

    def set_deleted(self, kind: Kind, file: str, is_deleted: bool) -> None:
        with self._changing(kind) as lineage:
            lineage.named(file).is_deleted = is_deleted

    def set_stale(self, kind: Kind, is_stale: bool) -> None:
        with self._changing(kind) as lineage:
            lineage.is_stale = is_stale

    def erase(self, kind: Kind, goes: Callable[[Version], bool]) -> None:
        """If one is in use, an earlier one stands in until it has been trained again."""
        with self._changing(kind) as lineage:
            in_use, gone = lineage.in_use(), list(filter(goes, lineage.versions))
            for version in gone:
                version.is_deleted = True
            if any(version.file == lineage.chosen for version in gone):
                lineage.chosen = lineage.in_use()
            lineage.is_stale |= lineage.in_use() != in_use
            lineage.versions = [version for version in lineage.versions if version not in gone]
        self.tidy(kind)

    def tidy(self, kind: Kind) -> None:
        """Remove the models that are not listed, and whatever an unfinished run left."""
        listed = {Path(version.file).stem for version in self.of(kind).versions}
        with explained(f"tidy {self.folder}", "check its permissions"):
            for path in self.folder.glob(f"{kind}-*"):
                if path.stem not in listed:
                    remove(path)

    @contextmanager
    def _changing(self, kind: Kind) -> Iterator[Lineage]:
        with self._notes.changing() as notes:
            yield (lineage := _lineage(notes.get(kind, {})))
            notes[kind] = asdict(lineage)


def _lineage(saved: dict[str, Any] | list[dict[str, Any] | None]) -> Lineage:
    if isinstance(saved, list):  # format 1: the one in use and the other, or None for either
        by_age = sorted(filter(None, saved), key=lambda each: each["is_newest"])
        versions = [Version(each["file"], each["outcome"]) for each in by_age]
        return Lineage(versions, saved[0]["file"] if saved[0] else None)
    return msgspec.convert(saved, Lineage)


def _outcome_of(kind: Kind, path: Path) -> Outcome:
    if kind == "voice" and (saved := ModelFile.read(path, kind).description["enrolment"]):
        heard = msgspec.convert(saved, EnrolmentReport)
        return Outcome(
            heard.wer_before,
            heard.wer_after,
            heard.held_out_words,
            heard.is_reliable,
            heard.clips + heard.held_out_clips,
            heard.corrections,
            heard.pause_seconds,
            heard.hard_sounds,
        )
    if kind == "words" and (typed := LanguageModel.load(path).personal):
        before, after = typed.before.keystroke_savings, typed.after.keystroke_savings
        return Outcome(before, after, typed.held_out_words, typed.is_reliable)
    if kind == "wake":
        WakeWord.from_file(ModelFile.read(path, WakeWord.kind))
        return Outcome(0, 0, 0, is_reliable=False)  # its few takes leave none to judge by
    raise OwnwordError("that model was not made for one person", "train it again")
