"""What a home may use, with no key: the person's voice and wake word, and nothing stored."""

from functools import partial

import numpy as np

import ownword
from ownword.api import load_wake
from ownword.assistant.understanding import SURE_FIT, Request
from ownword.audio.mel import Sound
from ownword.classifier.hearing import without_noise
from ownword.classifier.model import Classifier
from ownword.classifier.slots.tagging import few_enough
from ownword.errors import OwnwordError
from ownword.installation import missing_extras
from ownword.server.catalogue import Entry
from ownword.server.hearing import Hearer, Talker
from ownword.server.services import Services
from ownword.synthesis.piper import VOICES, PiperVoice
from ownword.synthesis.synthesiser import Synthesiser
from ownword.wake.detector import WakeDetector
from ownword.wake.model import WakeWord


class Home:
    def __init__(self, services: Services, given: list[Entry]) -> None:
        """Intents are those of the first classifier of text that is given, or of the sentences."""
        self._services = services
        self._wake = next((each.model for each in given if each.kind == WakeWord.kind), None)
        classifiers = (each.model for each in given if each.kind == Classifier.kind)
        self._classifier: Classifier | None = next(
            (each for each in classifiers if each.features.kind == "text"), None
        )
        self._withheld = set[str]()
        if services.sentences:
            assistant = ownword.load_assistant(services.sentences)
            commands = assistant.commands
            # Nothing can be confirmed this way, and the built-in skills are not Home Assistant's.
            self._withheld = {name for name, each in commands.by_intent.items() if each.confirm}
            if not self._classifier:
                self._classifier = assistant.understanding.network
                self._withheld |= commands.by_intent.keys() - commands.own

    @property
    def can_hear(self) -> bool:
        return self._services.listener.is_fetched

    @property
    def can_understand(self) -> bool:
        return bool(self._classifier)

    @property
    def voices(self) -> list[str]:
        has_extra = "speak" not in missing_extras()
        return [name for name in VOICES if has_extra and PiperVoice.find(name).is_fetched]

    @property
    def wake_word(self) -> WakeWord | None:
        return self._wake or load_wake(self._services.person.models.current("wake"))

    def detector(self) -> WakeDetector:
        if not (word := self.wake_word):
            raise OwnwordError("there is no wake word", "teach one on the page")
        look = partial(self._services.listener.call, Hearer.look_for, word.phrase)
        if word.has_second_look:
            look(np.empty(0, np.float32))  # opens the recogniser now, and not at the first waking
        return word.detector(look)

    def transcribe(self, sound: Sound, names: list[str]) -> str:
        """`names` are of the things in the home."""
        classifier, talker = self._classifier, Talker(self._services.own_voice, start=True)
        phrases = tuple(few_enough([*names, *(classifier.phrases if classifier else [])]))
        heard = self._services.listener.call(Hearer.hear_among, talker, sound, phrases)
        return without_noise(heard.text, heard.doubtful)

    def synthesiser(self, name: str | None) -> Synthesiser:
        chosen = name if name in VOICES else next(iter(self.voices), None)
        return self._services.speaker.for_api(chosen or "", None, is_personal=False)

    def request(self, text: str) -> Request | None:
        """None if it is in doubt, as there is no way to ask."""
        if not self._classifier:
            raise OwnwordError(
                "no intents are served", "give ownword serve a classifier or sentences"
            )
        (found,) = self._classifier.classifications([str(text)])
        request = Request(text, found.nearest, found.slots, found.fit >= SURE_FIT)
        is_whole = all(slot.value is not None for slot in found.slots)
        is_safe = request.is_sure and is_whole and not request.may_be_negated
        return request if is_safe and found.label not in (None, *self._withheld) else None
