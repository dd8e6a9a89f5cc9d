"""Log-mel spectrograms: the power in each band of frequency, a hundred times a second."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Sound = NDArray[np.float32]  # mono samples between -1 and 1, at RATE
Power = NDArray[np.floating]  # in mel bands: (frames, bands)

RATE = 16_000
HOP = 160  # samples from one frame to the next
LEAST_POWER = 2**-24  # in a band, of perfect silence
_WINDOW, _FFT = 400, 512
_PRE_EMPHASIS = 0.97


def log_mel(sound: Sound, bands: int) -> NDArray[np.float32]:
    return normalised(mel_power(sound, bands))


def normalised(power: Power) -> NDArray[np.float32]:
    """Its logarithm, with each band scaled to mean 0 and variance 1 over the whole sound."""
    frames = np.log(power)
    return np.asarray((frames - frames.mean(0)) / (frames.std(0, ddof=1) + 1e-5), np.float32)


def mel_power(sound: Sound, bands: int) -> NDArray[np.float32]:
    """(frames, bands)."""
    emphasised = np.r_[sound[:1], sound[1:] - _PRE_EMPHASIS * sound[:-1]]
    windows = sliding_window_view(np.pad(emphasised, _WINDOW // 2), _WINDOW)[::HOP]
    tapered = windows[: len(sound) // HOP] * np.hanning(_WINDOW).astype(np.float32)
    power = np.abs(np.fft.rfft(tapered, _FFT)) ** 2
    # Not `@`: its threads would go on spinning while the network needs the cores.
    frames: NDArray[np.float32] = np.einsum("tf,bf->tb", power, _filters(bands)) + LEAST_POWER
    return frames


def rows_at(rows: Power, places: NDArray[np.floating]) -> NDArray[np.float32]:
    """At places that may lie between two rows, or past the last."""
    below, share = places.astype(int), (places % 1)[:, None]
    low, high = rows.take(below, 0, mode="clip"), rows.take(below + 1, 0, mode="clip")
    return np.asarray(low + share * (high - low), np.float32)


def band_edges(bands: int) -> NDArray[np.float64]:
    """In hertz, on Slaney's scale, which is linear to 1 kHz and then logarithmic.

    Band n rises from the nth, peaks at the next and ends at the one after that.
    """
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, bands + 2)
    return np.asarray(np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(step * (mels - 15))))


@cache
def _filters(bands: int) -> NDArray[np.float32]:
    """Triangles of equal area."""
    hertz = np.fft.rfftfreq(_FFT, 1 / RATE)
    triangles = [
        np.interp(hertz, [low, peak, high], [0, 2 / (high - low), 0])
        for low, peak, high in sliding_window_view(band_edges(bands), 3)
    ]
    return np.array(triangles, np.float32)
