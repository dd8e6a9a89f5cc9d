"""Changing the sample rate of one channel."""

import numpy as np

from ownword.audio.mel import RATE, Sound


class Resampler:
    """For a stream, whose blocks then join without a click."""

    def __init__(self, given: int, wanted: int = RATE) -> None:
        import av

        self._given, self._resampler = given, av.AudioResampler("flt", rate=wanted)

    def __call__(self, samples: Sound, *, is_last: bool = False) -> Sound:
        import av

        frames = []
        if len(samples):
            frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            frame.rate = self._given
            frames += self._resampler.resample(frame)
        frames += self._resampler.resample(None) if is_last else []
        return np.concatenate([samples[:0], *(each.to_ndarray()[0] for each in frames)])


def resampled(samples: Sound, given: int, wanted: int = RATE) -> Sound:
    return Resampler(given, wanted)(samples, is_last=True)
