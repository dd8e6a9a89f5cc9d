"""Finding the wake word in a stream. Only its last few seconds are ever in memory."""

import math
from collections.abc import Callable

import numpy as np

from ownword.audio.mel import HOP, RATE, Sound
from ownword.runtime.stepper import Floats
from ownword.voice.recogniser import Span
from ownword.wake.features import FRAMES_A_STEP, StreamFeatures

# From steps and a state to logits and the next state.
Network = Callable[[Floats, Floats | None], tuple[Floats, Floats]]
Look = Callable[[Sound], Span | None]

_STEP = FRAMES_A_STEP * HOP
BLOCK = 6 * _STEP  # samples at once; a call costs more than its arithmetic
_SETTLE = 0.3  # seconds for the word to end after its peak
_REST = 0.4  # and before another may be found
_LAG = 0.1  # seconds from the word's end to the peak
_SLOWER, _LEAD_IN = 1.5, 0.4  # than the usual take; and seconds before that


class WakeDetector:
    def __init__(
        self, network: Network, threshold: float, seconds: float, look: Look | None
    ) -> None:
        """`seconds` is how long the word usually takes."""
        self._network, self._look = network, look
        self._least = math.log(threshold / (1 - threshold))
        self._features = StreamFeatures()
        self._state: Floats | None = None
        self._kept = round((_SLOWER * seconds + _LEAD_IN + _SETTLE) * RATE) + BLOCK
        self.recent = self._waiting = np.empty(0, np.float32)
        self.looks = self._samples = 0
        self._peak: tuple[float, float] | None = None  # its logit and its time
        self._rests_until = 0.0

    @property
    def now(self) -> float:
        return self._samples / RATE

    def find(self, sound: Sound) -> list[Span]:
        """Each time that it is said, as more of the stream arrives."""
        sound, found = np.concatenate([self._waiting, sound]), []
        *blocks, self._waiting = np.split(sound, range(BLOCK, len(sound) + 1, BLOCK))
        for word in filter(None, map(self.advance, blocks)):
            self.forget(word.end)
            found.append(word)
        return found

    def advance(self, block: Sound, *, is_deaf: bool = False) -> Span | None:
        """After `BLOCK` more samples: where the word was, if it has just been found.

        Without a second look, only its end is known.
        """
        logits, self._state = self._network(self._features(block), self._state)
        best = int(logits.argmax())
        peak = logits.item(best), self.now + (best + 1) * _STEP / RATE
        self._samples += len(block)
        self.recent = np.concatenate([self.recent, block])[-self._kept :]
        if is_deaf:
            self._peak, self._rests_until = None, self.now + _REST
        elif peak[0] > self._least and peak[1] > self._rests_until:
            self._peak = max(self._peak or peak, peak)
        if not self._peak or self.now < self._peak[1] + _SETTLE:
            return None
        found, self._peak = self._confirmed(self._peak[1] - _LAG), None
        # A look that finds nothing may have been too early.
        self._rests_until = self.now + _REST * bool(found)
        if found:
            self._state = None
        return found

    def forget(self, until: float) -> None:
        """So that a second look cannot find the same word again."""
        self.recent = self.recent[max(len(self.recent) - round((self.now - until) * RATE), 0) :]

    def _confirmed(self, end: float) -> Span | None:
        if not self._look:
            return Span(end, end)
        self.looks, start = self.looks + 1, self.now - len(self.recent) / RATE
        found = self._look(self.recent)
        return found and Span(start + found.start, max(start + found.end, end))
