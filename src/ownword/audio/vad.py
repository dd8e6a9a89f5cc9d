"""Voice activity detection (VAD), by energy above the background, and cutting at pauses."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ownword.audio.mel import HOP, LEAST_POWER, RATE, Power, Sound, mel_power

LONGEST_SECONDS = 30
_BANDS, _SMOOTHING = 12, 7  # frames
_ABOVE_BACKGROUND = 8  # decibels, in any one band; steady noise strays by less
_RUMBLE = 6  # more in the lowest band, where a fan's narrow rumble strays further
_MARGIN = 30  # frames kept on each side of a sound, for its faint edges
_CLICK = 15  # frames, at most
_REMEMBERED = 600  # frames of a stream, from which its background is judged
_PERIODS, _PITCH_WINDOW = (RATE // 500, RATE // 60), 800  # samples; a voice is 60 to 500 Hz
_PERIODIC, _PURE = 0.6, 0.95  # correlations
_FAINT = 0.01  # of the power of the loudest frame


@dataclass(frozen=True, eq=False)
class Speech:
    """Some of a recording, with its pauses shortened: long ones make the base lose words."""

    sound: Sound
    frames: NDArray[np.intp]  # where each of its frames was in the recording
    is_loud: NDArray[np.bool_]  # whether each stands above the background

    def seconds(self, frame: int) -> float:
        return int(self.frames[min(frame, len(self.frames) - 1)]) * HOP / RATE

    def bursts(self) -> list[range]:
        """The frames of each stretch of sound between pauses."""
        (loud,) = np.nonzero(self.is_loud)
        parts = np.split(loud, np.flatnonzero(np.diff(loud) > _MARGIN) + 1)
        return [range(part[0], part[-1] + 1) for part in parts]

    def longest_pause(self) -> float:
        """In seconds, as it was in the recording. A click does not count as a sound."""
        bursts = [burst for burst in self.bursts() if len(burst) > _CLICK]
        gaps = (
            self.seconds(after[0]) - self.seconds(before[-1]) for before, after in pairwise(bursts)
        )
        return max(gaps, default=0.0)

    def ending_with(self, frames: range) -> Speech:
        """Those frames, with a margin before them and none after."""
        end = max(frames.stop - _SMOOTHING // 2, frames.start + 1)
        kept = slice(max(frames.start - _MARGIN, 0), end)
        sound = self.sound[kept.start * HOP : kept.stop * HOP]
        return Speech(sound, self.frames[kept], self.is_loud[kept])


class VoiceDetector:
    """The same test on a stream. It judges the past afresh, as the background becomes clear."""

    def __init__(self) -> None:
        self._tail: Sound = np.empty(0, np.float32)
        self._power: Power = np.empty((0, _BANDS), np.float32)

    def seconds_since_sound(self, block: Sound) -> float:
        """After a block of four or more whole frames. Infinite if none is remembered."""
        sound = np.r_[self._tail, block]
        self._tail = sound[-3 * HOP :]
        self._power = np.r_[self._power, _inner_power(sound)][-_REMEMBERED:]
        (loud,) = np.nonzero(_prominence(self._power)[: -_SMOOTHING // 2 + 1] > _ABOVE_BACKGROUND)
        return (len(self._power) - int(loud[-1])) * HOP / RATE if len(loud) else math.inf


def pieces_of(blocks: Iterable[Sound]) -> Iterator[Speech]:
    """A long recording is cut in its pauses. Silence and steady noise give no piece."""
    waiting, start, most = np.empty(0, np.float32), 0, LONGEST_SECONDS * RATE
    for block in blocks:
        waiting = np.concatenate([waiting, block])
        while len(waiting) > most:
            cut = _deepest_pause(waiting[:most])
            if speech := speech_in(waiting[: cut * HOP], start):
                yield speech
            waiting, start = waiting[cut * HOP :], start + cut
    if speech := speech_in(waiting, start):
        yield speech


def speech_in(sound: Sound, first_frame: int = 0) -> Speech | None:
    if len(sound) < _SMOOTHING * HOP:
        return None
    is_loud = _prominence(_power(sound)) > _ABOVE_BACKGROUND
    (kept,) = np.nonzero(_around(is_loud, _MARGIN).any(axis=-1))
    by_frame = sound[: len(sound) // HOP * HOP].reshape(-1, HOP)
    return Speech(by_frame[kept].ravel(), first_frame + kept, is_loud[kept]) if len(kept) else None


def voiced_seconds(sound: Sound) -> float:
    """How long it has the pitch of a voice, which a knock, a breath and a beep lack."""
    frames = sliding_window_view(np.pad(sound, (0, _PITCH_WINDOW)), _PITCH_WINDOW)[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    shortest, longest = _PERIODS
    # (frames, lags): the autocorrelation, made up for the shorter overlap at each lag.
    alike: Power = np.fft.irfft(np.abs(np.fft.rfft(frames, 2048)) ** 2)[:, :longest]
    power = alike[:, 0] + 1e-12
    alike = alike / power[:, None] / (1 - np.arange(longest) / _PITCH_WINDOW)
    repeats = (np.minimum.accumulate(alike, axis=1) < 0) * alike  # only after it has been unlike
    pitch = repeats[:, shortest:].max(axis=1)
    # A pure tone, unlike one with harmonics, is its own opposite half a period later.
    is_tone = alike.min(axis=1) < -_PURE * pitch
    is_voiced = (pitch > _PERIODIC) & ~is_tone & (power > _FAINT * power.max())
    return float(is_voiced.sum()) * HOP / RATE


def _deepest_pause(sound: Sound) -> int:
    """A frame in the last two thirds. Quiet around it counts, both near and far."""
    levels = _prominence(_power(sound))
    loudness = sum(_around(levels, reach).mean(axis=-1) for reach in (5, 20, 60))
    earliest = len(levels) // 3
    return earliest + int(np.argmin(np.asarray(loudness)[earliest:-_MARGIN]))


def _power(sound: Sound) -> Power:
    return np.pad(_inner_power(sound), [(2, 1), (0, 0)], "edge")


def _inner_power(sound: Sound) -> Power:
    """The first and last frames reach past the ends, and would hear those as clicks."""
    return mel_power(sound, _BANDS)[2:-1]


def _prominence(power: Power) -> NDArray[np.float32]:
    """For each frame, the most decibels by which a band stands above its own quiet moments."""
    levels = 10 * np.log10(_around(power, _SMOOTHING // 2).mean(axis=-1))
    # A muted stretch says nothing about the noise in the room.
    is_live = _around(power.max(axis=1) > 2 * LEAST_POWER, _SMOOTHING).all(axis=-1)
    background = np.percentile(levels[is_live] if is_live.sum() > _MARGIN else levels, 5, axis=0)
    background[0] += _RUMBLE
    return np.asarray((levels - background).max(axis=1), np.float32)


def _around(values: NDArray[np.generic], reach: int) -> NDArray[np.float32]:
    """Adds a last axis: each frame with its neighbours."""
    padding = [(reach, reach)] + [(0, 0)] * (values.ndim - 1)
    return sliding_window_view(np.pad(values, padding, "symmetric"), 2 * reach + 1, axis=0)
