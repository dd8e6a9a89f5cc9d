"""The assistant on a stream of sound."""

from collections.abc import Callable, Iterable

import numpy as np

from ownword.assistant.dialogue import Assistant, Events
from ownword.assistant.events import AssistantEvent
from ownword.audio.mel import RATE, Sound
from ownword.classifier.hearing import without_noise
from ownword.classifier.slots.tagging import few_enough
from ownword.text.words import spoken
from ownword.voice.model import Voice
from ownword.voice.repeating import NO, YES
from ownword.voice.streaming import Event
from ownword.wake.gate import WakeGate, live_listener
from ownword.wake.model import WakeWord

_AT_ONCE = RATE // 4  # samples


class ListeningAssistant:
    def __init__(
        self,
        assistant: Assistant,
        voice: Voice,
        wake: WakeWord | None,
        end_chance: Callable[[str], float],
        pause: float | None,
    ) -> None:
        self._assistant, grammar = assistant, assistant.understanding.grammar
        biasing = voice.biasing(few_enough([*grammar.phrases, *assistant.saved_phrases()]))
        _ = assistant.understanding.network  # now, so that no command waits for it

        def finished(text: str) -> float:
            """A whole command gets no extra pause. One that ends in a wildcard may yet go on."""
            return (
                1.0 if spoken(text) in YES | NO or grammar.is_complete(text) else end_chance(text)
            )

        self._wake, self._only_stops = wake, False  # whether it is awake only because it rang
        self._listener = live_listener(voice, biasing, finished, pause, wake)

    def feed(self, sound: Sound, own_speech: str = "") -> Events:
        """A little at a time, as the answer to a question may be in the same block of a file."""
        for part in np.split(sound, range(_AT_ONCE, len(sound), _AT_ONCE)):
            yield from self._answered(self._listener.advance(part, own_speech))
        self._listener.partial()  # which is not shown, but has the text ready at the pause's end

    def finish(self, *, is_cut_off: bool = False) -> Events:
        return self._answered(self._listener.finish(is_cut_off=is_cut_off))

    def _answered(self, heard: Iterable[Event]) -> Events:
        gate = self._listener if isinstance(self._listener, WakeGate) else None
        for event in self._events(heard):
            if gate and event.event in ("question", "ring"):
                self._only_stops = event.event == "ring" and (self._only_stops or not gate.is_awake)
                gate.stay_awake()
            if not (event.event == "sleep" and gate and gate.is_awake):
                yield event

    def _events(self, heard: Iterable[Event]) -> Events:
        for event in heard:
            match event.event:
                case "text":
                    yield from self._turn(event)
                case "wake" | "sleep":
                    self._only_stops = False
                    yield AssistantEvent(event.event, event.text)
                case "unclear" | "missed" if not self._only_stops:
                    yield AssistantEvent(event.event)
        yield from self._assistant.rings()

    def _turn(self, heard: Event) -> Events:
        """Habit may put the wake word before an answer. Other talk after a ring is not kept."""
        text = self._without_wake_word(whole := without_noise(heard.text, heard.doubtful))
        is_stop = self._assistant.is_intent(text, "Stop", "CancelTimer", "CallForHelp")
        if self._only_stops and text == whole and not is_stop:
            return
        if not text and isinstance(self._listener, WakeGate):
            self._only_stops = False
            self._listener.stay_awake()
            return
        # With a part unheard, other readings cannot settle a doubt.
        others = list(map(self._without_wake_word, heard.alternatives * heard.is_whole))
        yield from self._assistant.turn(
            text, others, is_sure=heard.is_sure, is_addressed=bool(self._wake)
        )

    def _without_wake_word(self, text: str) -> str:
        phrase, words = spoken(self._wake.phrase) if self._wake else "", text.split()
        count = len(phrase.split())
        return " ".join(words[count:]) if spoken(" ".join(words[:count])) == phrase else text
