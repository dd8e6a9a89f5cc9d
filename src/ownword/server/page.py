"""What the page asks for. These routes are personal, and no part of the API."""

from contextlib import suppress
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ownword.installation import missing_extras
from ownword.language.scanning.layouts import KEYBOARDS, ScanLayout
from ownword.profile.person import Person
from ownword.profile.phrases import LONGEST_PHRASE
from ownword.profile.speaking import pronunciations_of
from ownword.profile.store import Profile
from ownword.profile.versions import KINDS
from ownword.server import personal_data
from ownword.server.api import TextBody
from ownword.server.services import Served
from ownword.server.training import Download, Status
from ownword.text.authorship import Authorship, Learnt, Unclear
from ownword.text.words import GAP, without_words
from ownword.voice.streaming import USUAL_PAUSE

Upload = Annotated[bytes, Body(media_type="application/octet-stream")]

_MOST_RECENT = 8

router = APIRouter(prefix="/page", include_in_schema=False)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    learning: bool = True
    swearing: bool = False
    large: bool | None = None  # None until it has been offered
    keyboard: bool = False
    dwell: bool = False
    scanning: bool = False
    stepping: bool = False  # with a second switch, in place of the timer
    cues: bool = False
    scan_layout: ScanLayout | None = None  # None is QWERTY, until scanning is next switched on
    dwell_seconds: float = Field(default=1.0, ge=0.3, le=5)
    scan_seconds: float = Field(default=1.2, ge=0.3, le=5)
    bounce_seconds: float = Field(default=0, ge=0, le=5)
    pause_seconds: float | None = Field(default=None, ge=0.3, le=5)  # None is the voice's own
    repeats: bool = False
    speed: float = Field(default=1, ge=0.5, le=2)
    volume: float = Field(default=1, ge=0.1, le=1)
    voice: str = Field(default="", max_length=300)


class FinishedDraft(TextBody):
    draft: str | None = Field(None, max_length=64)  # the same for a message and its corrections


def settings_of(person: Person) -> dict[str, Any]:
    """An import, or an editor, may have left values that are of no use."""
    settings = Settings().model_dump()
    for name, value in person.settings.read().items():
        with suppress(ValidationError):
            settings |= Settings.model_validate({name: value}).model_dump(include={name})
    return settings


def _recent(profile: Profile) -> list[str]:
    """One that lacks a word, or has a forgotten one, is not to be said again."""
    bans, texts = profile.bans(), profile.latest(_MOST_RECENT)
    return [
        text
        for text in texts
        if len(text) <= LONGEST_PHRASE and GAP not in without_words(text, bans)
    ]


def _account(learnt: Learnt) -> dict[str, Any]:
    return asdict(learnt) | {"summary": str(learnt)}


@router.get("/state")
def state(served: Served) -> dict[str, Any]:
    person = served.person
    revision = person.revision()
    served.catch_up()
    return {
        "revision": revision,
        "folder": str(person.folder),
        "settings": settings_of(person),
        "phrases": person.phrases.listed(),
        "recent": _recent(person.profile),
        "keyboards": KEYBOARDS,
        "contractions": served.typist.model.known_words().contractions,
        "has_large": served.typist.large_base.is_prepared,
        "writes_english": served.writes_english,
        **personal_data.deleted(person),
        "problem": served.typist.problem,
        "recordings": person.recordings.items(),
        "writing": person.writing.items(),
        "bank": person.bank.items(),
        "wake": person.wake.items(),
        "pronunciations": pronunciations_of(person),
        "natural": served.speaker.describe(),
        "usual_pause": max(USUAL_PAUSE, person.models.outcome("voice").get("pause_seconds", 0)),
        "can_correct": bool(served.trainer.corrections()),
        "models": {kind: person.models.describe(kind) for kind in KINDS},
        "missing": missing_extras(),
        "has_recogniser": served.listener.is_fetched,
        "training": asdict(served.trainer.status),
    }


@router.get("/revision")
async def revision(served: Served) -> str:
    """So that a page learns of what another tab, or a command, has changed."""
    return served.person.revision()


@router.patch("/settings")
def change_settings(change: Settings, served: Served) -> None:
    with served.person.settings.changing() as settings:
        settings |= change.model_dump(exclude_unset=True)


@router.post("/learn")
def learn(message: FinishedDraft, served: Served) -> dict[str, Any]:
    return _account(served.typist.learn(message.text, message.draft))


@router.post("/writing")
def add_writing(
    name: str, served: Served, content: Upload = b"", author: str = "", unclear: Unclear = "ask"
) -> dict[str, Any]:
    authorship = Authorship(author.strip() or None, unclear)
    return _account(served.person.add_writing(name, content, authorship))


@router.get("/training")
async def training(served: Served) -> Status:
    return served.trainer.status


@router.post("/training/{action}")
def control_training(
    action: Literal["train", "train_wake", "correct", "cancel"], served: Served
) -> None:
    getattr(served.trainer, action)()


@router.post("/fetch/{what}")
def fetch(what: Download, served: Served) -> None:
    served.trainer.fetch(what)
