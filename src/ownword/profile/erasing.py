"""Erasing, so that neither a file of the profile nor a model holds what was erased.

Models go first. If the work is cut off, what is left is still listed, and can be erased again.
"""

import json
import logging
from collections.abc import Collection, Iterable
from pathlib import Path

from ownword.errors import OwnwordError, explained
from ownword.language.model import LanguageModel
from ownword.output import DRAFTS, remove
from ownword.profile.bans import Bans
from ownword.profile.filestore import FileStore, Item
from ownword.profile.person import Person
from ownword.profile.store import one_word
from ownword.profile.versions import KINDS, Kind, Version
from ownword.text.words import fold, without_words, words_of

_FEWEST_SPACES = 4  # in a line that two files would not share by chance

log = logging.getLogger(__name__)


def erase_deleted(person: Person) -> None:
    """All that is under Deleted: forgotten words too, with the phrases and recordings of them."""
    with person.lock:
        words = person.profile.bans().words
        phrases, recordings = holding(person, words)
        person.phrases.save(phrases, deleted=True)
        for store, item in recordings:
            store.delete(item.id)
        for kind in KINDS:
            _erase_models(person, kind)
        for store in person.stores.values():
            store.erase_deleted()
        person.profile.erase_deleted()
        _erase_words(person, words)
        _sweep(person, words, person.phrases.texts(deleted=True))
        person.phrases.erase_deleted()


def erase_words(person: Person, texts: Iterable[str]) -> None:
    """At once. With nobody to confirm it, no saved phrase or recording is destroyed."""
    words = frozenset(map(one_word, texts))
    with person.lock:
        _erase_words(person, words)
        _sweep(person, words, [])
        phrases, recordings = holding(person, words)
    if phrases or recordings:
        log.warning(
            f"That is still in {len(phrases)} saved phrases and {len(recordings)} recordings; "
            "to erase those, delete them on the page, under My data."
        )


def holding(
    person: Person, words: frozenset[str]
) -> tuple[list[str], list[tuple[FileStore, Item]]]:
    """The saved phrases and the recordings that have any of these words."""
    bans = Bans(words)

    def holds(text: str) -> bool:
        return bool(bans) and any(word in bans for word in words_of(fold(text)))

    stores = person.recordings, person.bank, person.wake
    recordings = [(store, item) for store in stores for item in store.kept() if holds(item.caption)]
    listed = person.phrases.listed()
    phrases = [each for each in listed if holds(f"{each.text} {each.group} {each.short_form}")]
    return [phrase.text for phrase in phrases], recordings


def copies(person: Person) -> dict[str, list[str]]:
    """For each deleted file of writing, the names of kept ones that share its sentences."""

    def sentences(item: Item) -> set[str]:
        lines = person.writing.path(item.id).read_text("utf-8").split("\n")
        return {line for line in lines if line.count(" ") >= _FEWEST_SPACES}

    with person.lock:
        gone = {item.id: sentences(item) for item in person.writing.items() if item.is_deleted}
        kept = [(item.caption, sentences(item)) for item in person.writing.kept() if gone]
    return {id: [name for name, own in kept if own & lines] for id, lines in gone.items()}


def allowed_pronunciations(ways: dict[str, str], bans: Bans) -> dict[str, str]:
    return {
        word: sounds
        for word, sounds in ways.items()
        if not any(each in bans for each in words_of(fold(f"{word} {sounds}")))
    }


def is_tainted(person: Person, kind: Kind, path: Path, sources: Collection[str]) -> bool:
    """Whether a model that is new here has learnt from anything that has been erased."""
    erased = Bans(digests=person.profile.bans().digests)
    is_there = {*person.sources(kind), *person.sources(kind, deleted=True)}.issuperset(sources)
    return not is_there or (kind == "words" and bool(erased) and _has_learnt(path, erased))


def has_learnt_deleted(person: Person, kind: Kind, version: Version) -> bool:
    """One whose sources are unknown may have learnt from anything."""
    if (sources := person.models.sources_of(version)) is None:
        return bool(person.sources(kind, deleted=True))
    return not sources <= person.sources(kind)


def _erase_models(person: Person, kind: Kind) -> None:
    person.models.erase(
        kind, lambda each: each.is_deleted or has_learnt_deleted(person, kind, each)
    )


def _erase_words(person: Person, words: frozenset[str]) -> None:
    if bans := Bans(words, person.profile.bans().digests):
        models = person.models
        models.erase("words", lambda version: _has_learnt(models.folder / version.file, bans))
        for item in person.writing.items():
            text = without_words(person.writing.path(item.id).read_text("utf-8"), bans)
            person.writing.rewrite(item.id, text.encode(), without_words(item.caption, bans))
        with person.pronunciations.changing() as ways:
            for word in ways.keys() - allowed_pronunciations(ways, bans).keys():
                del ways[word]
        person.profile.erase_words(words)


def _sweep(person: Person, words: frozenset[str], phrases: list[str]) -> None:
    """Remove what a killed program left, and any damaged file that holds what is being erased."""
    person.sweep()
    stored = [json.dumps(fold(text))[1:-1] for text in (*words, *phrases)]
    with explained(f"tidy {person.folder}", "check its permissions"):
        for path in list(person.folder.rglob(DRAFTS)):
            remove(path)
        for path in list(person.folder.glob("*.damaged")):
            if any(text in path.read_text("utf-8", "replace").lower() for text in stored):
                remove(path)


def _has_learnt(path: Path, bans: Bans) -> bool:
    """Whether the person's text, which is a personal model's last history, had any of them."""
    try:
        lexicon = LanguageModel.load(path).known_words()
    except OwnwordError:  # so it is of no use, and might hold anything
        return True
    used = {word for past in lexicon.histories[-1:] for word in past.words.tolist() if word >= 0}
    return any(lexicon.words[word] in bans for word in used)
