"""Data augmentation for speech, so that a few recordings stand in for many.

All but the last work on power in mel bands: (frames, bands).
"""

import numpy as np
from numpy.random import Generator

from ownword.audio.mel import Power, normalised, rows_at
from ownword.runtime.stepper import Floats

_MOST_CUT, _MOST_ADDED = 4, 10  # frames, at each end
_PACE, _PITCH = 0.22, 0.06  # the most that either changes, as a share
_MASKED_BANDS, _MASKED_FRAMES, _FRAMES_A_MASK = 0.16, 8, 67


def with_noise(power: Power, rng: Generator) -> Power:
    """Recording starts and stops at other moments, and half the time there is more noise."""
    before, after = rng.integers(-min(_MOST_CUT, len(power) // 4), _MOST_ADDED, size=2).tolist()
    quiet = _background(power)
    kept = power[max(-before, 0) : len(power) + min(after, 0)]
    lead, tail = (_noise(quiet, max(count, 0), rng) for count in (before, after))
    power = np.concatenate([lead, kept, tail])
    if rng.random() < 0.5:
        level = np.asarray(power.mean(axis=0)) * 10 ** -rng.uniform(
            1.5, 3.5
        )  # 15 to 35 decibels down
        power = power + _noise(level, len(power), rng)
    return power


def channel_matched(power: Power, usual: Power, like: Power, rng: Generator) -> Power:
    """Swaps a `usual` spectrum for that of another recording, and adds that one's background."""
    gain = like.mean(axis=0) / usual * np.exp(rng.normal())
    recorded: Power = power * gain + 2 * _noise(_background(like), len(power), rng)
    return recorded


def spec_augment(power: Power, rng: Generator) -> Floats:
    """Speed and pitch perturbation, then SpecAugment's masks (Park et al., 2019)."""
    length, bands = power.shape
    pace, pitch = np.exp(rng.uniform(-1, 1, size=2) * [_PACE, _PITCH])
    frames = rows_at(normalised(power), np.arange(0, length - 1, pace))
    frames = rows_at(frames.T, np.arange(bands) * pitch).T.copy()
    for width in rng.integers(1 + int(_MASKED_BANDS * bands), size=2):
        start = rng.integers(bands - width)
        frames[:, start : start + width] = 0
    for start in rng.integers(len(frames), size=rng.poisson(len(frames) / _FRAMES_A_MASK)):
        frames[start : start + rng.integers(_MASKED_FRAMES)] = 0
    return frames


def _background(power: Power) -> Power:
    return np.asarray(np.percentile(power, 5, axis=0))


def _noise(level: Power, frames: int, rng: Generator) -> Power:
    return level * rng.gamma(2, 1 / 2, (frames, len(level)))  # as a band's power flickers
