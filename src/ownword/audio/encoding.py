"""Writing sound as a file's content."""

import io
from typing import Literal

from ownword.audio.mel import Sound

Format = Literal["wav", "flac", "mp3", "opus", "aac", "pcm"]

_CONTAINERS_AND_CODECS = {
    "wav": ("wav", "pcm_s16le"),
    "flac": ("flac", "flac"),
    "mp3": ("mp3", "libmp3lame"),
    "opus": ("ogg", "libopus"),
    "aac": ("adts", "aac"),
}


def encoded(sound: Sound, rate: int, format: Format = "wav") -> bytes:
    """`pcm` is 16-bit and little-endian, with no header."""
    if format == "pcm":
        return bytes((sound.clip(-1, 1) * 32767).round().astype("<i2"))
    import av

    container, codec = _CONTAINERS_AND_CODECS[format]
    with av.open(content := io.BytesIO(), "w", container, {"fflags": "+bitexact"}) as file:
        stream = file.add_stream(codec, rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.rate = rate
        file.mux(stream.encode(frame) + stream.encode(None))
    return content.getvalue()
