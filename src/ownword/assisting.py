"""The functions that open the assistant and run its loop."""

import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import TYPE_CHECKING

import numpy as np

from ownword.api import load, train_classifier
from ownword.assistant.events import AssistantEvent
from ownword.audio.devices import microphone, play
from ownword.audio.files import Audio
from ownword.audio.inflow import Inflow
from ownword.audio.mel import RATE, Sound
from ownword.errors import OwnwordError, require, require_extra, without_options, worded
from ownword.speech import blocks_of, fed
from ownword.text.files import PathLike
from ownword.voice.model import Voice, load_voice
from ownword.voice.streaming import checked_pause
from ownword.wake.model import WakeWord

if TYPE_CHECKING:
    from ownword.assistant.dialogue import Assistant
    from ownword.synthesis.synthesiser import Synthesiser

_TICK, _RETRY = 0.1, 2  # seconds between looks at the timers, and for a lost microphone

Events = Iterator[AssistantEvent]


def load_assistant(sentences: PathLike | None = None, *, profile: str | None = None) -> Assistant:
    """With the built-in skills, any file of sentences, and a profile's saved phrases."""
    from ownword.assistant.commands import Commands
    from ownword.assistant.dialogue import Assistant
    from ownword.assistant.skills import Skills
    from ownword.assistant.understanding import Understanding
    from ownword.profile.person import Person

    commands = Commands.read(None if sentences is None else Path(sentences))
    saved = dict if profile is None else Person(profile).phrases_by_name
    return Assistant(commands, Understanding(commands, train_classifier), Skills(), saved)


def assist(
    assistant: Assistant | None = None,
    source: Audio | Iterable[Sound] | None = None,
    *,
    typed: Iterable[str] | None = None,
    voice: Voice | None = None,
    wake: WakeWord | None = None,
    synthesiser: Synthesiser | None = None,
    pause: float | None = None,
    rate: int | None = None,
) -> Events:
    """Run the loop on a source as `listen` takes it, or on `typed` lines.

    `synthesiser` speaks the replies. After the input ends, it goes on until each timer has rung.
    """
    require(source is None or typed is None, "give a recording or typed text, not both")
    assistant, mouth = assistant or load_assistant(), _Mouth(synthesiser)
    if typed is not None:
        return mouth.saying(_typed(assistant, [typed] if isinstance(typed, str) else typed))
    from ownword.assistant.ears import ListeningAssistant

    require_extra("listen")
    pause = None if pause is None else checked_pause(pause)
    blocks, is_live = blocks_of(source, rate, bool(synthesiser))
    voice, end_chance = voice or load_voice(start=True), load(swearing=True).end_chance
    ears = ListeningAssistant(assistant, voice, wake, end_chance, pause)

    def heard(blocks: Iterable[Sound]) -> Events:
        while True:
            mouth.inflow = Inflow(blocks) if is_live else None
            try:
                yield from fed(ears, mouth.inflow or blocks)
                break
            except OwnwordError as error:
                if source is not None:
                    raise
                yield AssistantEvent("error", worded(error, without_options))
            while not (blocks := _microphone_again()):
                yield from _ringing(assistant, time.monotonic() + _RETRY)
        yield from _ringing(assistant)

    mouth.prepare()
    return mouth.saying(heard(blocks))


def _microphone_again() -> Iterable[Sound]:
    """Nothing, unless it gives some sound."""
    with suppress(OwnwordError):
        next(blocks := microphone(is_replugged=True))
        return blocks
    return []


def _typed(assistant: Assistant, lines: Iterable[str]) -> Events:
    """They are read on a thread, so that a timer rings while nobody types."""
    queue: Queue[str | Exception | None] = Queue(1)

    def read() -> None:
        try:
            for line in lines:
                queue.put(line)
            queue.put(None)
        except Exception as error:  # it is raised again where the lines are used
            queue.put(error)

    Thread(target=read, daemon=True).start()
    while True:
        yield from assistant.rings()
        with suppress(Empty):
            if (line := queue.get(timeout=_TICK)) is None:
                break
            if isinstance(line, Exception):
                raise line
            yield from assistant.turn(line) if line.strip() else []
    yield from _ringing(assistant)


def _ringing(assistant: Assistant, until: float | None = None) -> Events:
    """Until then, or until each timer has rung."""
    while time.monotonic() < until if until else assistant.skills.is_waiting:
        time.sleep(_TICK)
        yield from assistant.rings()


class _Mouth:
    def __init__(self, synthesiser: Synthesiser | None) -> None:
        self._synthesiser, self._last_problem = synthesiser, ""
        self.inflow: Inflow | None = None

    def prepare(self) -> None:
        if self._synthesiser:
            self._synthesiser.prepare()

    def saying(self, events: Events) -> Events:
        for event in events:
            yield event
            if self._synthesiser and event.is_spoken:
                yield from self._said(self._synthesiser, event)

    def _said(self, synthesiser: Synthesiser, event: AssistantEvent) -> Events:
        """A failure is reported once, and not after every reply."""
        problem = ""
        try:
            with self.inflow.saying(event.text) if self.inflow else nullcontext():
                if event.event == "ring":
                    play([_chime()], RATE)
                synthesiser.say(event.text)
        except OwnwordError as error:
            problem = worded(error, without_options)
        if problem and problem != self._last_problem:
            yield AssistantEvent("error", problem)
        self._last_problem = problem


def _chime() -> Sound:
    seconds = np.arange(RATE // 4) / RATE
    notes = [
        np.sin(2 * np.pi * hertz * seconds) * np.exp(-12 * seconds) for hertz in (880, 1175) * 2
    ]
    return np.asarray(0.8 * np.concatenate(notes), np.float32)
