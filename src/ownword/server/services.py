"""What the routes share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from ownword.assistant.skills import Skills
from ownword.language.large.base import LargeBase
from ownword.profile.person import Person
from ownword.profile.versions import Kind
from ownword.server.catalogue import Entry, pick
from ownword.server.conversing import ChatAssistant
from ownword.server.errors import Refusal
from ownword.server.hearing import Talker
from ownword.server.listening import Listener
from ownword.server.speaking import Speaker
from ownword.server.training import BackgroundTrainer
from ownword.server.typist import Typist


class Services:
    def __init__(
        self,
        person: Person,
        models: list[Entry],
        recogniser: Path | None,
        large_from: Path | None,
        voice: str | None,
        *,
        shares: bool,
        sentences: Path | None = None,
    ) -> None:
        """With `shares`, the API too may use and add to what is personal."""
        self.person, self.shares = person, shares
        self.sentences = sentences  # the assistant's, as are the timers
        self.skills = Skills()
        person.sweep()
        words = next(each for each in models if getattr(each.model, "lexicon", None))
        self._bases: dict[Kind, Path | None] = {
            "words": words.path,
            "voice": pick(models, None, "voice").path,
        }
        self.typist = Typist(person, words.model, LargeBase.published(large_from))
        self.listener = Listener(recogniser)
        self.speaker = Speaker(person, voice, writes_english=self.writes_english)
        chat = ChatAssistant(sentences, person.name if shares else None)
        self._models = list(models)
        if all(each.name != "assistant" for each in models):
            self._models.append(Entry("assistant", "assistant", chat, is_personal=True))
        self.trainer = BackgroundTrainer(
            person, self.typist, self.listener, self.speaker, self._bases
        )

    def catch_up(self) -> None:
        """With whatever has changed in the profile, whoever changed it."""
        self.typist.catch_up()
        self.trainer.replace_erased()

    @property
    def writes_english(self) -> bool:
        """As far as is known: a model that the person gave may be of any language."""
        return self._bases["words"] is None

    @property
    def own_voice(self) -> Path | None:
        return self.person.models.current("voice") or self._bases["voice"]

    @property
    def own_talker(self) -> Talker:
        """Only English is recognised, so a model that may be of another language cannot steer."""
        person = self.person
        words = person.models.current("words") if self.writes_english else None
        words = None if self.typist.problem else words
        return Talker(
            self.own_voice, words, person.name, str(person.profile.revision()), start=True
        )

    @property
    def models(self) -> list[Entry]:
        """Those that the API may use."""
        if not self.shares:
            return self._models
        if self.typist.is_behind:
            self.catch_up()
        words = Entry("personal", "language model", self.typist.model, is_personal=True)
        voice = Entry("personal-voice", "voice", self.own_voice, is_personal=True)
        return [words, voice, *self._models]


@dataclass(frozen=True)
class Caller:
    """What one request to the API may use."""

    services: Services
    has_key: bool

    def pick(self, name: str | None, *kinds: str) -> Entry:
        entry = pick(self.services.models, name, *kinds)
        if entry.is_personal:
            self.require_key(f"the model {entry.name}")
        return entry

    def require_key(self, what: str) -> None:
        if not self.has_key:
            remedy = "send the token in the address that ownword serve printed as the API key"
            raise Refusal(401, f"{what} is personal; {remedy}")


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _caller(request: Request) -> Caller:
    return Caller(request.app.state.services, request.state.has_key)


Served = Annotated[Services, Depends(_services)]
Called = Annotated[Caller, Depends(_caller)]
