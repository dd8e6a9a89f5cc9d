"""Data augmentation for spoken commands, so that five clips stand in for many."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ownword.audio.mel import Power, rows_at
from ownword.classifier.features import BANDS, without_silence

_MOST_CUT = 0.2  # of the length, at each end
_MOST_ADDED = 12  # frames of quiet, at each end
# Standard deviations, in nepers but for the last, which is in bands.
_PACE, _RHYTHM, _PITCH, _TONE, _STRESS, _GRAIN, _VOWELS = 0.15, 0.25, 0.03, 0.5, 0.6, 0.3, 0.4


def augmented(power: Power, rng: Generator) -> Power:
    before, after = (rng.random(2) ** 2 * _MOST_CUT * len(power)).astype(int)
    power = perturbed(power[before : len(power) - after], rng)
    return _with_noise(power, rng) if rng.random() < 0.5 else power


def perturbed(power: Power, rng: Generator) -> Power:
    """At another pace and pitch, with other stress."""
    durations = np.exp(_PACE * rng.normal() + _RHYTHM * random_curve(len(power), 4, rng))
    times = durations.cumsum()
    power = rows_at(power, np.interp(np.arange(0, times[-1]), times, np.arange(len(power))))
    pitch = np.arange(BANDS) * _PITCH * rng.normal()
    power = frequency_warped(power, pitch + _VOWELS * random_curve(BANDS, 5, rng))
    gain = _TONE * random_curve(BANDS, 6, rng) + _STRESS * random_curve(len(power), 4, rng)[:, None]
    grain = _GRAIN * rng.standard_normal(power.shape, np.float32)
    return np.asarray(power * np.exp(gain + grain))


def random_curve(length: int, turns: int, rng: Generator) -> NDArray[np.float64]:
    """Straight lines between so many random heights."""
    return np.interp(np.arange(length) * (turns - 1) / length, range(turns), rng.normal(size=turns))


def frequency_warped(power: Power, shift: NDArray[np.float64]) -> Power:
    return rows_at(power.T, np.maximum(np.arange(BANDS) + shift, 0)).T


def time_stretched(power: Power, frames: int) -> Power:
    return rows_at(power, np.linspace(0, len(power) - 1, frames))


def _with_noise(power: Power, rng: Generator) -> Power:
    """With noise 10 to 40 decibels down, from white to the colour of the voice."""
    likeness, before = rng.random(), rng.integers(_MOST_ADDED)
    level = power.mean(axis=0) ** likeness * power.mean() ** (1 - likeness)
    frames = before + len(power) + rng.integers(_MOST_ADDED)
    room = level * 10 ** -rng.uniform(1, 4) * rng.standard_exponential((frames, BANDS))
    room[before : before + len(power)] += power
    return without_silence(room)
