"""The assistant that the API talks to. Its timers and calls for help sound on this computer."""

import logging
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from threading import Lock, Thread

from ownword.assistant.dialogue import Assistant
from ownword.assisting import load_assistant
from ownword.errors import OwnwordError

_TICK = 0.25  # seconds between looks at the timers

log = logging.getLogger(__name__)


class ChatAssistant:
    def __init__(
        self, sentences: Path | None, profile: str | None, say: Callable[[str], None]
    ) -> None:
        self._sentences, self._profile, self._say = sentences, profile, say
        self._lock, self._last_reply = Lock(), ""

    def reply(self, text: str, after: str) -> str:
        """`after` is the caller's last reply, so that a yes answers only its own question."""
        with self._lock:
            if after != self._last_reply:
                self._assistant.drop_question()
            events = self._assistant.answer(text)
            spoken = [each for each in events if each.is_spoken or each.event == "error"]
            self._last_reply = " ".join(each.text for each in spoken)
            if rings := [each.text for each in events if each.event == "ring"]:
                Thread(target=self._sound, args=[rings], daemon=True).start()
            return self._last_reply

    @cached_property
    def _assistant(self) -> Assistant:
        assistant = load_assistant(self._sentences, profile=self._profile)
        Thread(target=self._keep_ringing, args=[assistant], daemon=True).start()
        return assistant

    def _keep_ringing(self, assistant: Assistant) -> None:
        while True:
            time.sleep(_TICK)
            with self._lock:
                rings = assistant.rings()
            self._sound([each.text for each in rings])

    def _sound(self, texts: list[str]) -> None:
        for text in texts:
            try:
                self._say(text)
            except OwnwordError as error:
                log.warning("An alarm could not be sounded: %s", error)
