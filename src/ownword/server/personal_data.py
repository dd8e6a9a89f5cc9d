"""The page's routes for what the person keeps: listing, deleting, erasing and moving it."""

from collections import Counter
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, StreamingResponse

from ownword.errors import explained
from ownword.profile import erasing, store
from ownword.profile.bans import Bans
from ownword.profile.person import Person, Store
from ownword.profile.transfer import Merged, export_to, import_from
from ownword.profile.versions import Kind
from ownword.server.api import Text, TextBody
from ownword.server.services import Served
from ownword.text.words import fold

Move = Literal["delete", "restore"]

_MOST_LISTED, _MOST_SHOWN = 500, 300  # rows; characters of a message
_BLOCK = 1 << 20

router = APIRouter(prefix="/page", include_in_schema=False)


def deleted(person: Person) -> dict[str, Any]:
    """What an erasure would take, beyond the items and models that say so themselves."""
    words = person.profile.bans().words
    phrases, recordings = erasing.holding(person, words)
    return {
        "deleted_phrases": person.phrases.texts(deleted=True),
        "deleted_messages": _rows([each for each in person.profile.messages() if each.is_deleted]),
        "copies": erasing.copies(person),
        "banned": sorted(words),
        "holding_banned": {"phrases": phrases, "recordings": [item for _, item in recordings]},
    }


@router.post("/words")
def words(search: TextBody, served: Served) -> dict[str, Any]:
    """Those that begin with a text: the person's own, and in a search any that is suggested."""
    person, start = served.person, fold(search.text)
    counts, standard = person.word_counts(), served.typist.standard.known_words().forms_of
    found = [word for word, _ in counts.most_common() if fold(word).startswith(start)]
    found.sort(key=lambda word: fold(word) in standard)
    if start:
        usual, own = served.typist.model.known_words().casing.usual, set(map(fold, found))
        others = sorted(word for word in usual if word.startswith(start) and word not in own)
        found += [usual[word] for word in others]
        found.sort(key=lambda word: fold(word) != start)
    return {
        "total": len(found),
        "words": [{"word": word, "count": counts[word]} for word in found[:_MOST_LISTED]],
        "is_erased": start in Bans(digests=person.profile.bans().digests),
    }


@router.post("/words/{action}")
def ban(action: Literal["forget", "allow"], word: TextBody, served: Served) -> None:
    profile = served.person.profile
    (profile.ban if action == "forget" else profile.allow)(word.text)
    served.catch_up()


@router.post("/messages")
def messages(search: TextBody, served: Served) -> dict[str, Any]:
    kept = [each for each in served.person.profile.messages() if not each.is_deleted]
    rows = _rows([each for each in kept if fold(search.text) in fold(each.text)])
    return {"total": len(rows), "messages": rows[:_MOST_LISTED]}


@router.post("/messages/{id}/{action}")
def move_message(id: int, action: Move, served: Served) -> None:
    served.person.profile.set_deleted(min(abs(id), 2**63 - 1), action == "delete")
    served.catch_up()


class Labelled(TextBody):
    group: Text
    short_form: Text


@router.post("/phrases/label")
def label_phrase(phrase: Labelled, served: Served) -> None:
    served.person.phrases.label(phrase.text, phrase.group, phrase.short_form)


@router.post("/phrases/move")
def move_phrase(earlier: bool, phrase: TextBody, served: Served) -> None:
    served.person.phrases.move(phrase.text, earlier=earlier)


@router.post("/phrases/{action}")
def keep_phrase(action: Literal["save", "delete"], phrase: TextBody, served: Served) -> None:
    served.person.phrases.save([phrase.text], deleted=action == "delete")


@router.get("/{store}/{id}")
def recording(
    store: Literal["recordings", "bank", "wake"], id: str, served: Served
) -> FileResponse:
    return FileResponse(served.person.stores[store].path(id), media_type="audio/wav")


@router.post("/models/{kind}/swap")
def swap_model(kind: Kind, served: Served) -> None:
    served.person.models.swap(kind)
    served.catch_up()


@router.post("/models/{kind}/{file}/{action}")
def move_model(kind: Kind, file: str, action: Literal[Move, "use"], served: Served) -> None:
    if action == "use":
        served.person.models.use(kind, file)
    else:
        served.person.models.set_deleted(kind, file, action == "delete")
    served.catch_up()


@router.post("/{store}/{id}/{action}")
def move_item(store: Store, id: str, action: Move, served: Served) -> None:
    getattr(served.person.stores[store], action)(id)


@router.post("/erase-deleted")
def erase_deleted(served: Served) -> None:
    erasing.erase_deleted(served.person)
    served.catch_up()


@router.get("/export")
def export(served: Served) -> StreamingResponse:
    with explained("make the export", "free some space"):
        file = TemporaryFile(dir=served.person.folder)  # noqa: SIM115
        export_to(file, served.person)

    def blocks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(_BLOCK), b"")

    headers = {"Content-Length": str(file.tell())}  # so that a browser notices if it is cut short
    return StreamingResponse(blocks(), media_type="application/zip", headers=headers)


@router.post("/import")
async def merge(request: Request, served: Served) -> Merged:
    served.trainer.require_idle()
    with (
        explained("import that", "free some space"),
        TemporaryFile(dir=served.person.folder) as file,
    ):
        async for block in request.stream():
            file.write(block)
        try:
            return await run_in_threadpool(import_from, file, served.person)
        finally:
            await run_in_threadpool(served.catch_up)


def _rows(messages: list[store.Message]) -> list[dict[str, Any]]:
    """One for each text, the newest first."""
    counts = Counter(message.text for message in messages)
    ids = {message.text: message.id for message in reversed(messages)}
    return [
        {
            "id": id,
            "text": text[:_MOST_SHOWN] + "…" * (len(text) > _MOST_SHOWN),
            "count": counts[text],
        }
        for text, id in ids.items()
    ]
