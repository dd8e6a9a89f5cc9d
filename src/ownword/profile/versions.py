"""The person's own models: of each kind, the one in use and the one before it."""

import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from ownword.errors import OwnwordError, explained, require
from ownword.language.model import LanguageModel
from ownword.modelfile import ModelFile
from ownword.output import make_private_folder
from ownword.profile.notes import Notes
from ownword.voice.report import EnrolmentReport

Kind = Literal["words", "voice"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Outcome:
    """In percent: the keys saved, or the word error rate. Before is for the model it began as."""

    before: float
    after: float
    words: int  # held out to judge by
    is_reliable: bool


class Versions:
    """A model counts only once the notes name it, so a run that is cut off changes nothing.

    For each kind they list the one in use and then the other. None is the standard model.
    """

    def __init__(self, folder: Path) -> None:
        make_private_folder(folder)
        self._folder, self._notes = folder, Notes(folder / "in-use.json")

    def current(self, kind: Kind) -> Path | None:
        version = self._of(kind)[0]
        return self._folder / version["file"] if version else None

    def describe(self, kind: Kind) -> dict[str, Any]:
        current, *other = self._of(kind)
        return {
            "outcome": current and current["outcome"],
            "can_swap": bool(other),
            "has_gone_back": bool(other and other[0] and other[0]["is_newest"]),
        }

    def new_path(self, kind: Kind) -> Path:
        return self._folder / f"{kind}-{secrets.token_hex(8)}.ownword"

    def adopt(self, kind: Kind, path: Path) -> None:
        """Put the model at a `new_path` to use."""
        version = {"file": path.name, "outcome": asdict(_outcome_of(kind, path)), "is_newest": True}
        with self._notes.changing() as notes:
            earlier = self._of(kind)[0]
            notes[kind] = [version, earlier and earlier | {"is_newest": False}]
        self.tidy(kind)

    def swap(self, kind: Kind) -> None:
        """Go back to the previous model, or forward again."""
        with self._notes.changing() as notes:
            require(kind in notes, "there is no other model to change to; train one first")
            notes[kind].reverse()

    def tidy(self, kind: Kind) -> None:
        """Remove older models, and whatever an unfinished run left."""
        wanted = {version["file"] for version in self._of(kind) if version}
        with explained(f"tidy {self._folder}", "check its permissions"):
            for path in self._folder.glob(f"{kind}-*"):
                if path.name not in wanted:
                    path.unlink(missing_ok=True)

    def _of(self, kind: Kind) -> list[dict[str, Any] | None]:
        return list(self._notes.read().get(kind, [None]))


def _outcome_of(kind: Kind, path: Path) -> Outcome:
    if kind == "voice" and (saved := ModelFile.read(path, kind).description["enrolment"]):
        heard = EnrolmentReport.from_json(saved)
        return Outcome(heard.wer_before, heard.wer_after, heard.held_out_words, heard.is_reliable)
    if kind == "words" and (typed := LanguageModel.load(path).personal):
        before, after = typed.before.keystroke_savings, typed.after.keystroke_savings
        return Outcome(before, after, typed.held_out_words, typed.is_reliable)
    raise OwnwordError("that model was not made for one person; train it again")
