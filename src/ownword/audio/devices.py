"""The computer's own microphone and loudspeaker, through PortAudio."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from ownword.audio.mel import Sound
from ownword.audio.resampling import Resampler
from ownword.errors import OwnwordError, require_extra

BLOCKS_A_SECOND = 25


def microphone(*, is_replugged: bool = False) -> Iterator[Sound]:
    """Blocks from the default one, without end. It is found now, and opened for the first."""
    with _portaudio("listen", "microphone") as devices:
        if is_replugged:  # PortAudio lists the devices only as it starts
            devices._terminate()
            devices._initialize()
        return _recorded(round(devices.query_devices(kind="input")["default_samplerate"]))


def _recorded(rate: int) -> Iterator[Sound]:
    with (
        _portaudio("listen", "microphone") as devices,
        devices.InputStream(rate, channels=1, dtype="float32") as stream,
    ):
        resampler = Resampler(rate)
        while True:
            yield resampler(stream.read(rate // BLOCKS_A_SECOND)[0][:, 0].copy())


def play(parts: Iterable[Sound], rate: int, must_stop: Callable[[], bool] = lambda: False) -> None:
    """Returns when it has been heard."""
    size = rate // BLOCKS_A_SECOND
    with (
        _portaudio("speak", "loudspeaker") as devices,
        devices.OutputStream(rate, channels=1, dtype="float32") as stream,
    ):
        for part in parts:
            for start in range(0, len(part), size):
                if must_stop():
                    return
                stream.write(part[start : start + size])


@contextmanager
def _portaudio(extra: str, device: str) -> Iterator[Any]:
    require_extra(extra, "sounddevice")
    try:
        import sounddevice
    except OSError as error:  # only on Linux, where its wheel lacks the library
        remedy = "install it; on Debian and Ubuntu its package is libportaudio2"
        raise OwnwordError("PortAudio is missing", remedy) from error
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        remedy = "check that one is plugged in, and chosen in the system's sound settings"
        raise OwnwordError(f"the {device} cannot be used ({error})", remedy) from error
