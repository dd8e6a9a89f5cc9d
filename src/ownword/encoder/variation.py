"""Saying a command a little differently each time, so that five clips stand in for many."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ownword.encoder.features import BANDS, without_silence
from ownword.inputs.mel import Power, rows_at

_MOST_CUT = 0.2  # of the length, at each end
_MOST_ADDED = 12  # frames of quiet, at each end
# Standard deviations, in nepers but for the last, which is in bands.
_PACE, _RHYTHM, _PITCH, _TONE, _STRESS, _GRAIN, _VOWELS = 0.15, 0.25, 0.03, 0.5, 0.6, 0.3, 0.4


def varied(power: Power, chance: Generator) -> Power:
    before, after = (chance.random(2) ** 2 * _MOST_CUT * len(power)).astype(int)
    power = power[before : len(power) - after]
    durations = np.exp(_PACE * chance.normal() + _RHYTHM * wavering(len(power), 4, chance))
    times = durations.cumsum()
    power = rows_at(power, np.interp(np.arange(0, times[-1]), times, np.arange(len(power))))
    pitch = np.arange(BANDS) * _PITCH * chance.normal()
    power = bands_moved(power, pitch + _VOWELS * wavering(BANDS, 5, chance))
    gain = _TONE * wavering(BANDS, 6, chance) + _STRESS * wavering(len(power), 4, chance)[:, None]
    power = power * np.exp(gain + _GRAIN * chance.standard_normal(power.shape, np.float32))
    return _in_a_room(power, chance) if chance.random() < 0.5 else power


def wavering(length: int, turns: int, chance: Generator) -> NDArray[np.float64]:
    """Straight lines between so many random heights."""
    return np.interp(
        np.arange(length) * (turns - 1) / length, range(turns), chance.normal(size=turns)
    )


def bands_moved(power: Power, shift: NDArray[np.float64]) -> Power:
    return rows_at(power.T, np.maximum(np.arange(BANDS) + shift, 0)).T


def stretched(power: Power, frames: int) -> Power:
    return rows_at(power, np.linspace(0, len(power) - 1, frames))


def _in_a_room(power: Power, chance: Generator) -> Power:
    """With noise 10 to 40 decibels down, from white to the colour of the voice."""
    likeness, before = chance.random(), chance.integers(_MOST_ADDED)
    level = power.mean(axis=0) ** likeness * power.mean() ** (1 - likeness)
    frames = before + len(power) + chance.integers(_MOST_ADDED)
    room = level * 10 ** -chance.uniform(1, 4) * chance.standard_exponential((frames, BANDS))
    room[before : before + len(power)] += power
    return without_silence(room)
