"""The phrases that a person has saved. Nothing is learnt from them, so they may hold anything."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ownword.errors import require
from ownword.profile.notes import Notes
from ownword.text.files import one_line
from ownword.text.words import WORD, fold

LONGEST_PHRASE, LONGEST_NAME = 1000, 30  # characters


@dataclass(frozen=True)
class Phrase:
    text: str
    group: str = ""
    short_form: str = ""
    is_deleted: bool = False  # then it is kept until it is erased


class SavedPhrases:
    def __init__(self, folder: Path, lock: AbstractContextManager[Any] | None = None) -> None:
        """The lock is needed only to change them."""
        self.path = folder / "phrases.json"
        self._notes = Notes(self.path, lock or nullcontext())

    def listed(self, *, deleted: bool = False) -> list[Phrase]:
        """In the person's order."""
        return [each for each in _parsed(self._notes.read()) if each.is_deleted == deleted]

    def texts(self, *, deleted: bool = False) -> list[str]:
        return [phrase.text for phrase in self.listed(deleted=deleted)]

    def save(self, texts: list[str], *, deleted: bool = False) -> None:
        texts = [text for text in map(one_line, texts) if text]
        require(
            max(map(len, texts), default=0) <= LONGEST_PHRASE,
            f"a saved phrase may have {LONGEST_PHRASE:,} characters",
            "shorten it",
        )
        with self._notes.changing() as stored:
            known = {phrase.text: phrase for phrase in _parsed(stored)}
            for text in texts:
                _put(stored, replace(known.get(text, Phrase(text)), is_deleted=deleted))

    def label(self, text: str, group: str, short_form: str) -> None:
        group, short_form = one_line(group), one_line(short_form)
        require(
            max(len(group), len(short_form)) <= LONGEST_NAME,
            f"a group's name and a short form may have {LONGEST_NAME} characters",
            "shorten it",
        )
        is_one_word = not short_form or WORD.fullmatch(short_form)
        require(is_one_word, "a short form has only letters and digits", "leave out the rest")
        with self._notes.changing() as stored:
            _put(stored, replace(self._kept(text), group=group, short_form=fold(short_form)))

    def move(self, text: str, *, earlier: bool) -> None:
        """Past its neighbour in its group."""
        with self._notes.changing() as stored:
            group = self._kept(text).group
            peers = [each.text for each in self.listed() if each.group == group]
            place = peers.index(text) + (-1 if earlier else 1)
            if 0 <= place < len(peers):
                swap = {text: peers[place], peers[place]: text}
                for each in [swap.get(each, each) for each in stored]:
                    stored[each] = stored.pop(each)

    def erase_deleted(self) -> None:
        with self._notes.changing() as stored:
            for text in self.texts(deleted=True):
                del stored[text]

    def _kept(self, text: str) -> Phrase:
        found = [phrase for phrase in self.listed() if phrase.text == text]
        require(found, "that phrase is no longer saved", "save it again")
        return found[0]


def _parsed(stored: dict[str, Any]) -> list[Phrase]:
    """Profile format 1 noted only whether each was deleted."""
    notes = (each if isinstance(each, dict) else {"is_deleted": each} for each in stored.values())
    return [
        Phrase(
            text,
            str(its.get("group", "")),
            str(its.get("short_form", "")),
            bool(its.get("is_deleted")),
        )
        for text, its in zip(stored, notes, strict=True)
    ]


def _put(stored: dict[str, Any], phrase: Phrase) -> None:
    notes = asdict(phrase)
    stored[notes.pop("text")] = notes
