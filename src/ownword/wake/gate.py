"""Live speech behind a wake word: only the phrase that follows it is written down."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ownword.audio.mel import RATE, Sound
from ownword.voice.biasing import Biasing
from ownword.voice.model import Transcript, Voice
from ownword.voice.streaming import Event, LiveTranscriber, Opening
from ownword.wake.detector import BLOCK, WakeDetector
from ownword.wake.model import WakeWord
from ownword.wake.second_look import places_of

_WAITS = 8  # seconds, for a phrase to begin
_BEFORE = 0.15  # seconds by which the recogniser may miss the start of the word, or its end


def live_listener(
    voice: Voice,
    biasing: Biasing | None,
    end_chance: Callable[[str], float],
    pause: float | None,
    wake: WakeWord | None,
) -> LiveTranscriber | WakeGate:
    transcriber = partial(LiveTranscriber, voice, biasing, end_chance, pause)
    return WakeGate(wake.detector(voice.base), wake.phrase, transcriber) if wake else transcriber()


@dataclass(frozen=True)
class _Waking:
    phrase: str
    end: float

    def words_in(self, heard: Transcript, start: float) -> int:
        """Those of the phrase; or, if it is heard otherwise this time, those before its end."""
        if start >= self.end:
            return 0
        early = sum(start + word.start < self.end - _BEFORE for word in heard.words)
        first = heard.words[: max(early, len(self.phrase.split())) + 1]
        return places_of(self.phrase, first).stop or early


class WakeGate:
    """It stands in for a `LiveTranscriber`, and makes a real one at each waking."""

    def __init__(
        self,
        detector: WakeDetector,
        phrase: str,
        transcriber: Callable[[float, Opening | None], LiveTranscriber],
    ) -> None:
        """`transcriber` is given the time of its first sound, and what to leave out there."""
        self._detector, self._phrase, self._make = detector, phrase, transcriber
        self._awake: LiveTranscriber | None = None
        self._waiting, self._sleeps_at = np.empty(0, np.float32), 0.0

    def feed(self, sound: Sound, own_speech: str = "") -> list[Event]:
        return self.advance(sound, own_speech) + self.partial()

    def partial(self) -> list[Event]:
        return self._awake.partial() if self._awake else []

    def advance(self, sound: Sound, own_speech: str = "") -> list[Event]:
        events, sound = [], np.concatenate([self._waiting, sound])
        while len(sound):
            # Awake, it goes on at once, as a reply should not wait for a block to fill.
            if self._awake:
                events += self._heard(sound[len(self._waiting) : BLOCK], own_speech)
            if len(sound) < BLOCK:
                break
            events += self._watched(sound[:BLOCK], own_speech)
            sound, self._waiting = sound[BLOCK:], sound[:0]
        self._waiting = sound
        return events

    def finish(self, *, is_cut_off: bool = False) -> list[Event]:
        events = [] if self._awake else self.feed(np.zeros(RATE // 2, np.float32))
        return events + (self._awake.finish(is_cut_off=is_cut_off) if self._awake else [])

    @property
    def is_awake(self) -> bool:
        return bool(self._awake)

    def stay_awake(self) -> None:
        """For the answer to a question, which needs no wake word."""
        now = self._detector.now + len(self._waiting) / RATE
        self._awake, self._sleeps_at = self._awake or self._make(now, None), now + _WAITS

    def _heard(self, sound: Sound, own_speech: str) -> list[Event]:
        assert self._awake
        events, now = self._awake.advance(sound, own_speech), self._detector.now
        self._sleeps_at = max(self._sleeps_at, (now + _WAITS) * bool(own_speech))
        has_phrase = any(event.event == "text" for event in events)
        if has_phrase or (now > self._sleeps_at and not self._awake.is_open):
            self._awake = None
            return [*events, Event("sleep", "", now, now)]
        return events

    def _watched(self, block: Sound, own_speech: str) -> list[Event]:
        detector = self._detector
        if not (word := detector.advance(block, is_deaf=bool(own_speech or self._awake))):
            return []
        # The recogniser hears the word too, and it is then left out, so no command is clipped.
        detector.forget(word.start - _BEFORE * (word.start < word.end))
        start = detector.now - len(detector.recent) / RATE
        self._awake, self._sleeps_at = (
            self._make(start, _Waking(self._phrase, word.end)),
            detector.now + _WAITS,
        )
        events = [Event("wake", self._phrase, round(word.start, 2), round(word.end, 2))]
        events += self._heard(detector.recent, "")
        detector.forget(detector.now)
        return events
