"""Making speech weak, nasal, breathy, slurred or uneven, on its power in mel bands.

A frame's log spectrum is split into an envelope, which the mouth shapes, and the fine structure of
the harmonics, which the larynx makes. Each is then changed alone.
"""

from functools import cache

import numpy as np
from numpy.random import Generator

from ownword.audio.mel import LEAST_POWER, Power, band_edges, rows_at

_ENVELOPE, _BROAD = 18, 9  # cepstral coefficients


def another_voice(power: Power, pitch: float, formants: float) -> Power:
    """Each is a factor on frequency."""
    envelope, fine = _split(power)
    return np.exp(_shifted(envelope, formants) + _shifted(fine, pitch))


def impaired(power: Power, severity: float, rng: Generator) -> Power:
    """Each symptom is there half the time, at up to `severity`, which is from 0 to 1."""
    slurred, nasal, breathy, weak, shaky = severity * rng.random(5) * (rng.random(5) < 0.5)
    envelope, fine = _split(power)
    hertz, time = _hertz(power), np.arange(len(power))[:, None]
    level = envelope[:, hertz < 1000].mean(axis=1, keepdims=True)
    voicing = np.clip(1 + (level - level.max()) / 7, 0, 1)  # (frames, 1)

    # Slurred: the mouth moves too slowly to reach its targets.
    envelope = _smoothed(envelope, 4 * slurred)
    # Nasal: broad formants, a murmur at 270 Hz, and a trough where the nose absorbs.
    envelope += nasal * (envelope @ _lifter(len(hertz), _BROAD) - envelope)
    envelope += nasal * voicing * (2 * _peak(hertz, 270) - 3 * _peak(hertz, rng.uniform(700, 1300)))
    # Breathy: noise takes the place of the harmonics, the high ones first.
    air = breathy * np.clip(0.6 + hertz / 3000, 0, 1)
    fine += air * (np.log(rng.gamma(3, 1 / 3, fine.shape)) - fine)
    # Weak: bursts and hisses lose their force, and the phrase trails off.
    hiss = np.maximum(envelope - np.median(envelope, axis=0), 0) * np.clip(hertz / 4000, 0, 1)
    envelope -= weak * (0.7 * hiss + 4 * voicing * time / len(power))
    # Shaky: a tremor of 3 to 7 Hz.
    envelope += shaky * voicing * np.sin(time * rng.uniform(0.2, 0.45))
    return np.exp(envelope + fine)


def unevenly_slowed(power: Power, most: float, rng: Generator) -> Power:
    """The pace drifts, every quarter of a second, down to 1 / `most` of what it was."""
    frames = np.arange(len(power))
    stretch = np.interp(frames, frames[::25], most ** rng.uniform(-0.2, 1, len(frames[::25])))
    times = stretch.cumsum()
    return np.exp(rows_at(np.log(power), np.interp(np.arange(times[-1]), times, frames)))


def in_a_room(power: Power, rng: Generator) -> Power:
    """Sometimes with an echo, sometimes down a telephone line, and with some hiss."""
    if rng.random() < 0.25:
        decay = np.exp(-np.arange(1, 40) / rng.uniform(1.5, 5))
        tail = np.r_[1, decay / decay.sum() * rng.uniform(0.1, 1)]
        power = np.apply_along_axis(np.convolve, 0, power, tail)[: len(power)]
    hiss = power.mean() * 10 ** -rng.uniform(2.5, 5) * rng.gamma(2, 1 / 2, power.shape)
    passed = _hertz(power) < (3900 if rng.random() < 0.08 else np.inf)
    return (power + hiss) * np.where(passed, 1, 1e-6) + LEAST_POWER


def _split(power: Power) -> tuple[Power, Power]:
    spectrum = np.log(power)
    envelope = spectrum @ _lifter(power.shape[1], _ENVELOPE)
    return envelope, spectrum - envelope


@cache
def _lifter(bands: int, kept: int) -> Power:
    """(bands, bands): keeps a spectrum's first few cosine components."""
    cosines = np.cos(np.pi / bands * np.outer(np.arange(bands) + 0.5, np.arange(kept)))
    return cosines @ np.linalg.pinv(cosines)


def _shifted(spectrum: Power, factor: float) -> Power:
    hertz = _hertz(spectrum)
    return rows_at(spectrum.T, np.interp(hertz / factor, hertz, np.arange(len(hertz)))).T


def _smoothed(spectrum: Power, frames: float) -> Power:
    time = np.arange(len(spectrum))
    weights = np.exp(-0.5 * np.square((time[:, None] - time) / (frames + 0.1)))
    return weights / weights.sum(axis=1, keepdims=True) @ spectrum


def _peak(hertz: Power, centre: float) -> Power:
    return np.exp(-np.square(np.log(hertz / centre) / 0.35))


def _hertz(spectrum: Power) -> Power:
    return band_edges(spectrum.shape[1])[1:-1]
