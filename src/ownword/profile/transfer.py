"""Everything of one person's in one zip file, and merging such a file into a profile."""

import json
import logging
import re
import zlib
from dataclasses import asdict, dataclass, replace
from shutil import disk_usage
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from ownword.errors import OwnwordError, require
from ownword.output import write_atomically
from ownword.profile.bans import Bans
from ownword.profile.erasing import allowed_pronunciations, has_learnt_deleted, is_tainted
from ownword.profile.filestore import ID, MOST_CAPTION, Item
from ownword.profile.person import Person
from ownword.profile.versions import KINDS, Kind
from ownword.text.words import without_words

FORMAT_VERSION = 4
_INDEX = "ownword.json"
_MOST_MB = 200  # in any one part, as each is read into memory
_DAMAGE = (
    BadZipFile,
    KeyError,
    TypeError,
    ValueError,
    AttributeError,
    RuntimeError,
    EOFError,
    zlib.error,
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Merged:
    """How much was new."""

    recordings: int
    writing: int
    bank: int
    messages: int
    models: int
    wake: int = 0  # takes of the wake word


def export_to(file: IO[bytes], person: Person) -> None:
    """Unpacked, its recordings folder is one that `enroll` takes."""
    with person.lock, ZipFile(file, "w", strict_timestamps=False) as archive:
        bans = person.profile.bans()
        index: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "messages": person.profile.texts(),
            "forgotten": sorted(bans.words),
            "erased": sorted(bans.digests),
            "phrases": person.phrases.texts(),
            "phrase_labels": {
                each.text: [each.group, each.short_form] for each in person.phrases.listed()
            },
            "settings": person.settings.read(),
            "pronunciations": person.pronunciations.read(),
        }
        for name, store in person.stores.items():
            items = store.items()
            index[name] = [asdict(item) for item in items]
            for item in items:
                archive.write(store.path(item.id), _place(name, item, store.suffix))
                archive.writestr(_place(name, item, ".txt"), item.caption)
        for kind in KINDS:
            if (path := person.models.current(kind)) and _may_leave(person, kind, path.name):
                archive.write(path, f"models/{kind}.ownword")
        archive.writestr(_INDEX, json.dumps(index, indent=1))


def import_from(file: IO[bytes], person: Person) -> Merged:
    """Nothing here is replaced, and importing twice adds nothing. It is all checked first."""
    try:
        with person.lock, ZipFile(file) as archive:
            index = _checked_index(archive, person)
            erased = Bans(digests=person.profile.bans().digests)  # an older export may hold them
            items = {
                name: _merge_items(archive, person, name, index[name], erased)
                for name in person.stores
            }
            bans = Bans(frozenset(index["forgotten"]), frozenset(index["erased"]))
            messages = person.profile.merge(index["messages"], bans)
            _merge_phrases(person, index["phrases"], index["phrase_labels"], erased)
            with person.settings.changing() as settings:
                settings |= index["settings"] | settings
            with person.pronunciations.changing() as ways:
                ways |= allowed_pronunciations(index["pronunciations"], erased) | ways
            return Merged(**items, messages=messages, models=_adopt_models(archive, person))
    except _DAMAGE as error:
        raise OwnwordError(
            "that is not a file that ownword exported, or it is damaged", "export it again"
        ) from error


def _may_leave(person: Person, kind: Kind, file: str) -> bool:
    """Deleted messages stay behind, and so does a model that would give them away."""
    if kind != "words" or not any(each.is_deleted for each in person.profile.messages()):
        return True
    return not has_learnt_deleted(person, kind, person.models.of(kind).named(file))


def _checked_index(archive: ZipFile, person: Person) -> dict[str, Any]:
    sizes = [part.file_size for part in archive.infolist()]
    require(max(sizes, default=0) <= _MOST_MB << 20, f"a part of that file is over {_MOST_MB} MB")
    require(
        sum(sizes) < disk_usage(person.folder).free, "there is no room for it", "free some space"
    )
    index: dict[str, Any] = {"erased": [], "phrase_labels": {}}  # which format 1 lacks
    index |= {"bank": [], "pronunciations": {}}  # and format 2
    index |= {"wake": []}  # and format 3
    index |= json.loads(archive.read(_INDEX))
    require(
        index["format_version"] <= FORMAT_VERSION,
        "that file is from a later ownword",
        "upgrade this",
    )
    texts = [*index["messages"], *index["forgotten"], *index["erased"], *index["phrases"]]
    texts += index["settings"].keys()
    texts += (group + short_form for group, short_form in index["phrase_labels"].values())
    texts += (word + sounds for word, sounds in index["pronunciations"].items())
    for name, store in person.stores.items():
        index[name] = [Item(**item) for item in index[name]]
        for item in index[name]:
            texts.append(item.caption)
            archive.getinfo(_place(name, item, store.suffix))
            if not (re.fullmatch(ID, item.id) and 0 < len(item.caption.strip()) <= MOST_CAPTION):
                raise ValueError(item.id)
    "".join(texts).encode()  # fails on anything but whole text
    if damaged := archive.testzip():
        raise BadZipFile(damaged)
    return index


def _merge_items(
    archive: ZipFile, person: Person, name: str, items: list[Item], erased: Bans
) -> int:
    store, added = person.stores[name], 0
    for item in items:
        content = archive.read(_place(name, item, store.suffix))
        if store is person.writing:
            content = without_words(content.decode(), erased).encode()
            item = replace(item, caption=without_words(item.caption, erased))
        added += store.merge(item, content)
    return added


def _merge_phrases(
    person: Person, texts: list[str], labels: dict[str, list[str]], erased: Bans
) -> None:
    known = {*person.phrases.texts(), *person.phrases.texts(deleted=True)}
    new = [text for text in texts if text not in known and without_words(text, erased) == text]
    person.phrases.save(new)
    for text in new:
        if any(its := labels.get(text, [])):
            person.phrases.label(
                text, *(each * (without_words(each, erased) == each) for each in its)
            )


def _adopt_models(archive: ZipFile, person: Person) -> int:
    """Only of a kind that the person has none of here. Training again learns from both."""
    adopted = 0
    for kind in KINDS:
        name = f"models/{kind}.ownword"
        if name in archive.namelist() and not person.models.of(kind).versions:
            write_atomically(path := person.models.new_path(kind), archive.read(name))
            try:
                require(not is_tainted(person, kind, path, []), "it holds a word that was erased")
                person.models.adopt(kind, path)
                adopted += 1
            except OwnwordError as error:  # it can be trained again, unlike the rest
                log.warning("The imported model of %s is left out: %s", kind, error)
                person.models.tidy(kind)
    return adopted


def _place(store: str, item: Item, suffix: str) -> str:
    return f"{'deleted/' if item.is_deleted else ''}{store}/{item.id}{suffix}"
