"""The nearest template by dynamic time warping of MFCCs (Sakoe and Chiba, 1978)."""

import librosa
import numba
import numpy as np
from scipy.spatial.distance import cdist


def mfcc(sound):
    """Without the first coefficient, which is only loudness. That did best on training clips."""
    settings = {"n_mfcc": 13, "n_fft": 400, "hop_length": 160, "n_mels": 26, "fmax": 4000}
    return librosa.feature.mfcc(y=sound, sr=16_000, **settings).T[:, 1:]


@numba.njit
def _warped(costs):
    rows, columns = costs.shape
    best = np.full((rows + 1, columns + 1), np.inf)
    best[0, 0] = 0
    for i in range(rows):
        for j in range(columns):
            along = min(best[i, j] + costs[i, j], best[i, j + 1], best[i + 1, j])
            best[i + 1, j + 1] = along + costs[i, j]
    return best[rows, columns] / (rows + columns)


def nearest_template(examples):
    templates = [(mfcc(sound), label) for sound, label in examples]

    def predict(sound):
        frames = mfcc(sound)
        return min(templates, key=lambda template: _warped(cdist(frames, template[0])))[1]

    return predict
