"""The page's routes for listening, speaking and recording."""

import os
from shutil import copyfileobj

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field
from starlette.datastructures import UploadFile

from ownword.assistant.events import AssistantEvent
from ownword.assistant.skills import Skills
from ownword.errors import require, require_extra, without_options, worded
from ownword.profile.banking import bank_clips, clips_to_bank
from ownword.profile.person import Person
from ownword.profile.speaking import set_pronunciation
from ownword.profile.takes import Take, add_take
from ownword.server.api import Text, TextBody
from ownword.server.hearing import Hearer, Talker
from ownword.server.page import Upload, settings_of
from ownword.server.services import Served
from ownword.server.speaking import streamed
from ownword.voice.prompts import Prompt
from ownword.voice.streaming import Event

_MOST_FILES = 10_000

router = APIRouter(prefix="/page", include_in_schema=False)


class Listening(BaseModel):
    rate: int = Field(ge=4000, le=384_000)
    is_partner: bool = False
    is_assistant: bool = False
    is_resumed: bool = False  # after a failure, so that its timers go on
    after: Text = ""


class Pronunciation(TextBody):
    sounds: Text


@router.post("/listen")
def listen(how: Listening, served: Served) -> str:
    """The name of a new stream."""
    if how.is_assistant:
        served.skills = served.skills if how.is_resumed else Skills()
        wake, pause = (
            served.person.models.current("wake"),
            settings_of(served.person)["pause_seconds"],
        )
        setting = how.rate, served.sentences, wake, pause, served.skills
        return served.listener.call(Hearer.start_assistant, served.own_talker, *setting)
    talker = Talker() if how.is_partner else served.own_talker
    return served.listener.call(Hearer.start, talker, how.rate, how.after)


@router.post("/hear")
def hear(
    stream: str,
    served: Served,
    samples: Upload = b"",
    pause: float | None = None,  # infinite while a button is held
    own_speech: str = "",
    repeats: bool = False,
    is_last: bool = False,
) -> list[Event]:
    return served.listener.call(Hearer.feed, stream, samples, pause, own_speech, repeats, is_last)


@router.post("/assist")
def assist(
    stream: str, served: Served, samples: Upload = b"", own_speech: str = "", is_last: bool = False
) -> list[AssistantEvent]:
    events, served.skills = served.listener.call(
        Hearer.assist, stream, samples, own_speech, is_last
    )
    return events


@router.post("/transcribe")
def transcribe(served: Served, audio: Upload = b"") -> Event:
    """With no audio, it loads the recogniser ahead of the first phrase."""
    heard = served.listener.call(Hearer.transcribe, served.own_talker, audio or None)
    return Event.of(heard, 0, 0)


@router.post("/speech")
def speech(message: TextBody, served: Served) -> StreamingResponse:
    require_extra("speak", "av")
    return streamed(served.speaker.own(), message.text)


@router.post("/speak")
def speak(message: TextBody, served: Served, is_cue: bool = False) -> None:
    served.speaker.say(message.text, is_cue=is_cue)


@router.post("/pronunciations")
def pronounce(way: Pronunciation, served: Served) -> None:
    set_pronunciation(served.person, way.text, way.sounds)


@router.get("/prompts")
def prompts(served: Served) -> list[Prompt]:
    return served.person.prompts()


@router.post("/recordings")
def add_recording(text: str, wav: Upload, served: Served, replaces: str | None = None) -> Take:
    return add_take(served.person, served.person.recordings, wav, text, replaces)


@router.post("/bank")
def bank_take(text: str, wav: Upload, served: Served, replaces: str | None = None) -> Take:
    return add_take(served.person, served.person.bank, wav, text, replaces)


@router.post("/wake")
def add_wake_take(text: str, wav: Upload, served: Served) -> Take:
    return add_take(served.person, served.person.wake, wav, text)


@router.post("/bank-folder")
async def bank_folder(request: Request, served: Served) -> dict[str, list[str]]:
    async with request.form(max_files=_MOST_FILES) as form:
        files = [each for each in form.getlist("files") if isinstance(each, UploadFile)]
        return await run_in_threadpool(_banked, served.person, files)


def _banked(person: Person, files: list[UploadFile]) -> dict[str, list[str]]:
    with person.uploading("those recordings") as folder:
        for file in files:
            path = (folder / (file.filename or "")).resolve()
            require(folder.resolve() in path.parents, f"{file.filename!r} cannot name a file")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as copy:
                copyfileobj(file.file, copy)
        texts, failures = bank_clips(person, clips_to_bank(folder))
    skipped = [worded(each, without_options).replace(f"{folder}{os.sep}", "") for each in failures]
    return {"texts": texts, "skipped": skipped}
