"""microWakeWord's published model of "alexa", with its own threshold."""

from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures, Model

from ownword.audio.encoding import encoded
from ownword.audio.mel import RATE

_REST = 100  # frames after a waking, in which it does not count again


def wakes(sounds):
    """How many times it wakes in those sounds, as one stream."""
    model, features = MicroWakeWord.from_builtin(Model.ALEXA), MicroWakeWordFeatures()
    count = rest = 0
    for sound in sounds:
        for frame in features.process_streaming(encoded(sound, RATE, "pcm")):
            rest -= 1
            if model.process_streaming(frame) and rest <= 0:
                count, rest = count + 1, _REST
    return count
