"""What the page asks for. These routes are personal, and no part of the API."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from importlib.util import find_spec
from tempfile import TemporaryFile
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError

import ownword
from ownword.errors import explained
from ownword.inputs.words import fold
from ownword.profile.shelf import Shelf
from ownword.profile.transfer import Merged, export_to, import_from
from ownword.profile.versions import KINDS, Kind
from ownword.server.api import Message, Suggestions, Text
from ownword.server.services import Served
from ownword.server.teaching import Status

ShelfName = Literal["recordings", "writing"]
Upload = Annotated[bytes, Body(media_type="application/octet-stream")]

_MOST_WORDS = 500
_BLOCK = 1 << 20

router = APIRouter(prefix="/page", include_in_schema=False)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    learning: bool = True
    keyboard: bool = False
    dwell: bool = False
    scanning: bool = False
    dwell_seconds: float = Field(default=1.0, ge=0.3, le=5)
    scan_seconds: float = Field(default=1.2, ge=0.3, le=5)
    pause_seconds: float = Field(default=1.2, ge=0.3, le=5)
    voice: str = Field(default="", max_length=300)


class Finished(Message):
    earlier: Text = ""  # as it was when it was last finished


def _settings(stored: dict[str, Any]) -> dict[str, Any]:
    """An import, or an editor, may have left values that are of no use."""
    settings = Settings().model_dump()
    for name, value in stored.items():
        with suppress(ValidationError):
            settings |= Settings.model_validate({name: value}).model_dump(include={name})
    return settings


def _shelf(served: Served, shelf: ShelfName) -> Shelf:
    return served.person.shelves[shelf]


OnShelf = Annotated[Shelf, Depends(_shelf)]


@router.get("/state")
def state(served: Served) -> dict[str, Any]:
    served.typist.catch_up()  # with anything that the commands have learnt or forgotten
    person = served.person
    return {
        "folder": str(person.folder),
        "settings": _settings(person.settings.read()),
        "phrases": person.phrases(),
        "deleted_phrases": person.phrases(deleted=True),
        "banned": person.profile.banned(),
        "problem": served.typist.problem,
        "recordings": person.recordings.items(),
        "writing": person.writing.items(),
        "models": {kind: person.models.describe(kind) for kind in KINDS},
        "has_extra": all(map(find_spec, ["av", "torch", "jiwer"])),
        "has_recogniser": served.listener.is_fetched,
        "training": asdict(served.teacher.status),
    }


@router.patch("/settings")
def change_settings(change: Settings, served: Served) -> None:
    with served.person.settings.changing() as settings:
        settings |= change.model_dump(exclude_unset=True)


@router.post("/suggest")
async def suggest(typed: Message, served: Served) -> Suggestions:
    """It takes a millisecond, so it does not queue for a thread behind slower requests."""
    return Suggestions(suggestions=served.typist.session.suggestions(typed.text))


@router.post("/learn")
def learn(message: Finished, served: Served) -> None:
    served.typist.learn(message.text, message.earlier)


@router.post("/speak")
def speak(message: Message, served: Served) -> None:
    served.speaker.say(message.text)


@router.post("/phrases/{action}")
def keep_phrase(action: Literal["save", "delete"], phrase: Message, served: Served) -> None:
    served.person.save_phrases([phrase.text], deleted=action == "delete")


@router.post("/words")
def words(search: Message, served: Served) -> dict[str, Any]:
    """Those that begin with a text. The person's own come first, and then the commonest."""
    counts, known = served.person.word_counts(), served.typist.standard.known_words().forms_of
    found = [word for word, _ in counts.most_common() if fold(word).startswith(fold(search.text))]
    found.sort(key=lambda word: fold(word) in known)
    shown = [{"word": word, "count": counts[word]} for word in found[:_MOST_WORDS]]
    return {"total": len(found), "words": shown}


@router.post("/words/forget")
def forget(word: Message, served: Served) -> None:
    served.person.profile.ban(word.text)
    served.typist.catch_up()


@router.post("/words/allow")
def allow(word: Message, served: Served) -> None:
    served.person.profile.allow(word.text)
    served.typist.catch_up()


@router.post("/transcribe")
def transcribe(served: Served, audio: Upload = b"") -> dict[str, str]:
    """With no audio, it loads the recogniser ahead of the first phrase."""
    return {"text": served.listener.transcribe(served.own_voice, audio or None).text}


@router.get("/prompts")
def prompts() -> list[str]:
    return ownword.phrases()


@router.post("/recordings")
def add_recording(text: str, wav: Upload, served: Served) -> dict[str, str]:
    return {"id": served.person.add_recording(wav, text)}


@router.get("/recordings/{id}")
def recording(id: str, served: Served) -> FileResponse:
    return FileResponse(served.person.recordings.path(id), media_type="audio/wav")


@router.post("/writing")
def add_writing(
    name: str, served: Served, content: Upload = b"", author: str = ""
) -> dict[str, int]:
    return {"words": served.person.add_writing(name, content, author.strip() or None)}


@router.post("/{shelf}/{id}/delete")
def delete(on: OnShelf, id: str) -> None:
    on.delete(id)


@router.post("/{shelf}/{id}/restore")
def restore(on: OnShelf, id: str) -> None:
    on.restore(id)


@router.post("/erase-deleted")
def erase_deleted(served: Served) -> None:
    served.person.erase_deleted()


@router.get("/training")
async def training(served: Served) -> Status:
    return served.teacher.status


@router.post("/training/{action}")
def control_training(action: Literal["train", "fetch", "cancel"], served: Served) -> None:
    getattr(served.teacher, action)()


@router.post("/models/{kind}/swap")
def swap_model(kind: Kind, served: Served) -> None:
    served.person.models.swap(kind)
    served.typist.catch_up()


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
    served.teacher.require_idle()
    with (
        explained("import that", "free some space"),
        TemporaryFile(dir=served.person.folder) as file,
    ):
        async for block in request.stream():
            file.write(block)
        try:
            return await run_in_threadpool(import_from, file, served.person)
        finally:
            await run_in_threadpool(served.typist.catch_up)
