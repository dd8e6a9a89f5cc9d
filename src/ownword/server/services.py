"""What the routes share."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from ownword.profile.person import Person
from ownword.profile.versions import Kind
from ownword.server.catalogue import Entry, pick
from ownword.server.listening import Listener
from ownword.server.speaking import Speaker
from ownword.server.teaching import Teacher
from ownword.server.typist import Typist


class Services:
    def __init__(
        self, person: Person, models: list[Entry], recogniser: Path | None, *, shares: bool
    ) -> None:
        """With `shares`, the API too may use and add to what is personal."""
        self.person, self._models, self.shares = person, models, shares
        person.sweep()
        words = next(each for each in models if getattr(each.model, "lexicon", None))
        self._bases: dict[Kind, Path | None] = {
            "words": words.path,
            "voice": pick(models, None, "voice").path,
        }
        self.typist, self.listener = Typist(person, words.model), Listener(recogniser)
        self.teacher = Teacher(person, self.typist, self.listener, self._bases)
        self.speaker = Speaker()

    @property
    def own_voice(self) -> Path | None:
        return self.person.models.current("voice") or self._bases["voice"]

    @property
    def models(self) -> list[Entry]:
        """Those that the API may use."""
        if not self.shares:
            return self._models
        words = Entry("personal", "language model", self.typist.model)
        return [words, Entry("personal-voice", "voice", self.own_voice), *self._models]

    def pick(self, name: str | None, *kinds: str) -> Entry:
        return pick(self.models, name, *kinds)


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


Served = Annotated[Services, Depends(_services)]
