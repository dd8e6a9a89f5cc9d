"""The assistant that the API talks to. Its timers and calls for help sound on this computer."""

import logging
import time
from collections.abc import Mapping
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from ownword.api import train_classifier
from ownword.assistant.dialogue import Assistant
from ownword.assistant.events import AssistantEvent
from ownword.assistant.skills import Skills
from ownword.assistant.understanding import Understanding
from ownword.assisting import load_assistant
from ownword.classifier.model import Classifier
from ownword.classifier.slots.grammar import Grammar
from ownword.errors import OwnwordError
from ownword.server.worker import Tell, Worker
from ownword.synthesis.system import SystemVoice

_TICK = 0.25  # seconds between looks at the timers
_MOST_QUESTIONS = 32

log = logging.getLogger(__name__)


class ChatAssistant:
    """Conversations share its timers. Each has its own question, so a yes answers no other."""

    def __init__(self, sentences: Path | None, profile: str | None) -> None:
        self._sentences, self._profile, self._lock = sentences, profile, Lock()
        self._asking: dict[tuple[str, ...], Assistant] = {}  # by a command and its question

    def reply(self, text: str, after: tuple[str, ...]) -> str:
        """`after` is the last two turns of the caller's conversation."""
        with self._lock:
            assistant = self._asking.pop(after, None) or copy(self._idle)
        events = assistant.answer(text)
        reply = " ".join(each.text for each in events if each.is_spoken or each.event == "error")
        if any(each.event == "question" for each in events):
            with self._lock:
                self._asking[text, reply] = assistant
                self._asking = dict(list(self._asking.items())[-_MOST_QUESTIONS:])
        return reply

    @cached_property
    def _idle(self) -> Assistant:
        assistant = load_assistant(self._sentences, profile=self._profile)
        assistant.understanding = Understanding(assistant.commands, _trained_apart)
        assistant.skills = _RingingSkills()
        return assistant


class _RingingSkills(Skills):
    """They ring by themselves, in the system's voice, which cuts nobody off."""

    def __init__(self) -> None:
        super().__init__()
        self._lock, self._voice = Lock(), SystemVoice()
        Thread(target=self._keep_ringing, daemon=True).start()

    def perform(self, intent: str, values: Mapping[str, Any]) -> str:
        with self._lock:
            return super().perform(intent, values) or "Calling for help." * (
                intent == "CallForHelp"
            )

    def rings(self) -> list[AssistantEvent]:
        return []

    def _keep_ringing(self) -> None:
        while True:
            time.sleep(_TICK)
            with self._lock:
                due = " ".join(each.text for each in super().rings())
            try:
                self._voice.say(due)
            except OwnwordError as error:
                log.warning("An alarm could not be sounded: %s", error)


def _trained_apart(grammar: Grammar) -> Classifier:
    """So that no key waits for it, and PyTorch stays out of the server."""
    worker = Worker()
    try:
        return worker.call(partial(_trained, grammar))
    finally:
        worker.stop()


def _trained(grammar: Grammar, _: Tell) -> Classifier:
    return train_classifier(grammar)
