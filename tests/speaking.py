"""A tiny Piper voice, and a sound card that is two files."""

import json

import numpy as np
import onnx
from onnx.parser import parse_model

import ownword  # noqa: F401  (before Piper, which would load ONNX Runtime with its telemetry on)

_GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
voice (int64[1, N] input, int64[1] input_lengths, float[3] scales) => (float[1, 1, M] output)
<int64 one = {1}, int64 first = {0}, float zero = {0}, float step = {1}, float pitch = {0.1},
 float each = {300}, int64[2] axes = {0, 1}>
{
    length_scale = Gather(scales, one)
    count = Gather(input_lengths, first)
    phonemes = Cast<to = 1>(count)
    stretched = Mul(phonemes, length_scale)
    samples = Mul(stretched, each)
    time = Range(zero, samples, step)
    phase = Mul(time, pitch)
    tone = Sin(phase)
    output = Unsqueeze(tone, axes)
}
"""
_SOUND_CARD = """
import os, time
import numpy as np

FOLDER = os.path.dirname(__file__)

class PortAudioError(Exception):
    pass

def _terminate():
    pass

_initialize = _terminate

def query_devices(kind):
    return {"default_samplerate": 16000}

class _Stream:
    def __init__(self, rate, **_):
        self.rate = rate
    def __enter__(self):
        return self
    def __exit__(self, *_):
        pass

class InputStream(_Stream):
    place = 0
    def read(self, count):
        sound = np.fromfile(f"{FOLDER}/microphone", np.float32, count, offset=4 * self.place)
        self.place += count
        time.sleep(0.002 if len(sound) == count else 3)
        if len(sound) < count:
            raise PortAudioError("unplugged")
        return sound[:, None], False

class OutputStream(_Stream):
    def write(self, samples):
        with open(f"{FOLDER}/loudspeaker", "ab") as file:
            file.write(samples.tobytes())
"""


def tiny_voice(folder, name="mine"):
    """It hums for as long as its phonemes would take."""
    from piper_tts.phoneme_ids import DEFAULT_PHONEME_ID_MAP

    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(parse_model(_GRAPH), path := folder / f"{name}.onnx")
    settings = {"num_symbols": 256, "num_speakers": 1, "phoneme_id_map": DEFAULT_PHONEME_ID_MAP}
    settings |= {"audio": {"sample_rate": 22_050}, "espeak": {"voice": "en-us"}}
    (folder / f"{name}.onnx.json").write_text(json.dumps(settings))
    return path


def as_if_fetched(cache, name="en_US-ljspeech-medium"):
    """An environment in which that voice has been downloaded."""
    tiny_voice(cache.joinpath("piper-voices", "en", *name.split("-")), name)
    return {"OWNWORD_CACHE": str(cache)}


def sound_card(folder, heard=()):
    """An environment in which the microphone gives those samples, and is then unplugged."""
    (folder / "sounddevice.py").write_text(_SOUND_CARD)
    (folder / "loudspeaker").touch()
    np.asarray(heard, np.float32).tofile(folder / "microphone")
    return {"PYTHONPATH": str(folder)}


def played(folder):
    return np.fromfile(folder / "loudspeaker", np.float32)
