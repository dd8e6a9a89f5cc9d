"""The person's speech: made for the page to play, or played by this computer.

A browser stays silent until a real click, which someone who points by gaze cannot make.
"""

from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import chain
from threading import Thread

from fastapi.responses import StreamingResponse

from ownword.audio.encoding import encoded
from ownword.errors import OwnwordError
from ownword.installation import missing_extras
from ownword.profile.person import Person
from ownword.profile.speaking import NATURAL, chosen_voice, synthesiser_for
from ownword.server.errors import Refusal
from ownword.synthesis.piper import VOICES, PiperVoice
from ownword.synthesis.synthesiser import Synthesiser
from ownword.synthesis.system import SystemVoice


class Speaker:
    def __init__(self, person: Person, given: str | None, *, writes_english: bool) -> None:
        """A voice that is `given` takes the default's place. The default reads only English."""
        self._person, self._system, self._turn = person, SystemVoice(), object()
        self.usual, self._is_apt = PiperVoice.find(given), bool(given) or writes_english
        if given:
            self.usual.open()
        self._opened: PiperVoice | None = None

    @property
    def wanted(self) -> PiperVoice | None:
        """The natural voice that the settings ask for, fetched or not. None for a browser's."""
        is_usual = not self._person.settings.read().get("voice") and self._is_apt
        return self.usual if is_usual else chosen_voice(self._person)

    @property
    def voice(self) -> PiperVoice | None:
        wanted = self.wanted
        return wanted if wanted and wanted.is_fetched and "speak" not in missing_extras() else None

    def describe(self) -> dict[str, object]:
        """It also begins to open the voice, so that the first words do not wait for that."""
        if (voice := self.voice) and voice != self._opened:
            self._opened = voice
            Thread(target=_open_quietly, args=[voice], daemon=True).start()
        return {
            "choices": {NATURAL + name: name.title() for name in VOICES},
            "is_wanted": bool(self.wanted),
            "is_ready": bool(voice),
        }

    def own(self) -> Synthesiser:
        return synthesiser_for(self._person, self.voice)

    def for_api(self, name: str, speed: float | None, *, is_personal: bool) -> Synthesiser:
        """Any other name, such as one of OpenAI's, is the usual voice. None is fetched unasked."""
        own = self.own() if is_personal else Synthesiser(None)
        # A file may hold the person's own voice.
        usual = own.voice or (
            self.usual if is_personal or not self.usual.file else PiperVoice.find(None)
        )
        voice = PiperVoice.find(name) if name.lower() in VOICES else usual
        if not voice.is_fetched:
            raise Refusal(409, f"the voice {voice.name} is not here yet; fetch it on the page")
        return replace(own, voice=voice, speed=speed or own.speed)

    def say(self, text: str, *, is_cue: bool = False) -> None:
        """Returns when it has been said, or cut short by the next. No text only stops."""
        if is_cue:
            return self._system.say(text, is_cue=True)
        turn = self._turn = object()
        self._system.say("")
        if text and find_spec("av"):
            with suppress(OwnwordError):  # then the system's voice is better than none
                return self.own().say(text, lambda: self._turn is not turn)
        if self._turn is turn:
            self._system.say(text)
        return None


def streamed(synthesiser: Synthesiser, text: str) -> StreamingResponse:
    """Raw samples, as each part is made. The first is made now, while a failure can be told."""
    parts = (encoded(part, synthesiser.rate, "pcm") for part in synthesiser.stream(text))
    return StreamingResponse(chain([next(parts)], parts), media_type="audio/pcm")


def _open_quietly(voice: PiperVoice) -> None:
    with suppress(OwnwordError):  # it is explained when the voice is used
        voice.open()
