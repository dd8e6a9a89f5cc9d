"""What a wake word's network reads: log-mel frames, measured against the recent peak."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ownword.audio.mel import HOP, Power, Sound, mel_power
from ownword.classifier.features import BANDS
from ownword.runtime.stepper import Floats

FRAMES_A_STEP = 3
INPUTS = FRAMES_A_STEP * BANDS // 2
_RECENT = 80  # frames
_RANGE = 1e-5  # of power below the recent peak; anything fainter is alike
_OVERLAP = 2 * HOP  # samples that a frame reaches on each side


def steps_of(power: Power, earlier: Floats) -> Floats:
    """(frames, bands) -> (steps, inputs). `earlier` is the energy of the frames before, if any."""
    energy = np.r_[np.zeros(_RECENT, np.float32), earlier, power.sum(axis=1)]
    peaks = sliding_window_view(energy, _RECENT)[-len(power) :].max(axis=1, keepdims=True)
    wide = power[:, ::2] + power[:, 1::2]  # which blurs the harmonics of one voice's pitch
    levels = np.log(wide / peaks + _RANGE) / 3
    levels -= 0.7 * levels.mean(axis=1, keepdims=True) - 0.7  # shape counts more than level
    return np.asarray(levels.reshape(-1, INPUTS), np.float32)


class StreamFeatures:
    def __init__(self) -> None:
        self._tail, self._energy = np.zeros(2 * _OVERLAP, np.float32), np.empty(0, np.float32)

    def __call__(self, block: Sound) -> Floats:
        """For a block of whole steps. They lag it by two frames."""
        sound = np.concatenate([self._tail, block])
        power = mel_power(sound, BANDS)[_OVERLAP // HOP : -_OVERLAP // HOP]
        steps = steps_of(power, self._energy)
        self._tail = sound[-2 * _OVERLAP :]
        self._energy = np.concatenate([self._energy, power.sum(axis=1)])[-_RECENT:]
        return steps
