"""The assistant on a stream of sound."""

from collections.abc import Callable, Iterable

from ownword.assistant.dialogue import Assistant, Events
from ownword.assistant.events import AssistantEvent
from ownword.audio.mel import Sound
from ownword.classifier.slots.tagging import few_enough
from ownword.text.words import spoken
from ownword.voice.model import Voice
from ownword.voice.repeating import NO, YES
from ownword.voice.streaming import Event
from ownword.wake.gate import WakeGate, live_listener
from ownword.wake.model import WakeWord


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

        self._listener = live_listener(voice, biasing, finished, pause, wake)

    def feed(self, sound: Sound, own_speech: str = "") -> Events:
        return self._answered(self._listener.feed(sound, own_speech))

    def finish(self, *, is_cut_off: bool = False) -> Events:
        return self._answered(self._listener.finish(is_cut_off=is_cut_off))

    def _answered(self, heard: Iterable[Event]) -> Events:
        gate = self._listener if isinstance(self._listener, WakeGate) else None
        for event in self._events(heard, is_addressed=bool(gate)):
            if gate and event.event in ("question", "ring"):
                gate.stay_awake()
            yield event

    def _events(self, heard: Iterable[Event], *, is_addressed: bool) -> Events:
        for event in heard:
            match event.event:
                case "text":
                    others = event.alternatives * event.is_whole  # or they might settle a doubt
                    yield from self._assistant.turn(
                        event.text, others, is_sure=event.is_sure, is_addressed=is_addressed
                    )
                case "wake" | "sleep" | "unclear" | "missed":
                    yield AssistantEvent(event.event, event.text)
        yield from self._assistant.rings()
