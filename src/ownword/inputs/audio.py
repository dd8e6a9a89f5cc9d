"""Reading users' recordings, whatever their format, rate and channels."""

import io
import logging
import os
import sys
from collections.abc import Iterator
from itertools import chain, groupby
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ownword.errors import OwnwordError, explained, require
from ownword.inputs.mel import RATE, Sound
from ownword.inputs.text import STANDARD_INPUT, files_within

if TYPE_CHECKING:
    import av  # an extra, so imported only where it is used

Audio = str | PathLike[str] | bytes | NDArray[Any]  # a file, its content, or samples at RATE

SUFFIXES = {
    f".{suffix}"
    for family in (
        "wav w64 aiff aif aifc caf flac mp3 mp2 aac ogg oga opus wma amr",
        "m4a m4b mp4 m4v mov qta 3gp 3gpp 3ga",
        "webm weba mka mkv",
    )
    for suffix in family.split()
}
# FFmpeg also knows playlists, which would make it open other files and addresses.
_FORMATS = "wav,w64,aiff,caf,flac,mp3,aac,mov,ogg,matroska,asf,amr"
_BLOCK = 10 * RATE
_MOST_SECONDS = 24 * 3600

log = logging.getLogger(__name__)


def is_recording(path: str | Path) -> bool:
    return os.path.splitext(path)[1].lower() in SUFFIXES


def recordings_within(folder: Path) -> list[Path]:
    return [path for path in files_within(folder) if is_recording(path)]


def recordings_among(paths: list[Path]) -> list[Path]:
    """Each folder gives way to the recordings in it."""
    recordings = []
    for path in paths:
        require(
            path == STANDARD_INPUT or os.path.exists(path), f"{path} does not exist; check the path"
        )
        found = recordings_within(path) if path.is_dir() else [path]
        require(found, f"{path} holds no recordings; give a folder that does")
        recordings += found
    return recordings


def read_sound(audio: Audio, most_seconds: float) -> Sound:
    """A whole recording. One that is too long is refused without reading the rest."""
    return np.concatenate([np.empty(0, np.float32), *stream_sound(audio, most_seconds)])


def stream_sound(audio: Audio, most_seconds: float = _MOST_SECONDS) -> Iterator[Sound]:
    """A recording in blocks of some seconds, so that a long one takes no more memory."""
    samples = 0
    for block in _samples(audio) if isinstance(audio, np.ndarray) else _decoded(audio):
        require(np.isfinite(block).all(), f"{_name(audio)} holds NaN or infinity; record it again")
        _check_length(audio, (samples := samples + len(block)) / RATE, most_seconds)
        yield block


def _check_length(audio: Audio, seconds: float, most: float) -> None:
    limit = f"{most / 3600:g} hours" if most > 3600 else f"{most:g} seconds"
    require(seconds <= most, f"{_name(audio)} is over {limit} long; split it")


def _samples(samples: NDArray[Any]) -> Iterator[Sound]:
    require(
        samples.ndim == 1 and samples.dtype.kind == "f",
        f"got {samples.dtype} samples of shape {samples.shape}; give one channel of floats "
        f"between -1 and 1, at {RATE} Hz",
    )
    for start in range(0, len(samples), _BLOCK):
        yield samples[start : start + _BLOCK].astype(np.float32)


def _decoded(audio: str | PathLike[str] | bytes) -> Iterator[Sound]:
    import av

    name = _name(audio)
    with explained(f"read {name}", "check the path and its permissions"), _open(audio) as file:
        try:
            with av.open(
                file, "r", options={"format_whitelist": _FORMATS}, metadata_errors="ignore"
            ) as container:
                require(container.streams.audio, f"{name} has no sound in it; give a recording")
                # The stated length may be a guess, so it is trusted only when far too long.
                _check_length(audio, (container.duration or 0) / av.time_base, _MOST_SECONDS)
                yield from _resampled(_frames(container, name))
        except (av.FFmpegError, OSError, ValueError) as error:
            raise OwnwordError(
                f"{name} is damaged, or is not WAV, FLAC, MP3, M4A, Ogg or WebM; save it again "
                "as one of those"
            ) from error


def _frames(container: "av.container.InputContainer", name: str) -> Iterator["av.AudioFrame"]:
    """A recorder that was cut off leaves a broken last packet, which need not cost the rest."""
    import av

    whole, damage = 0, None
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.FFmpegError as error:
            frames, damage = [], error
        whole += len(frames)
        yield from frames
    if damage and not whole:
        raise damage
    if damage:
        log.warning("%s is damaged in places; the rest of it is used.", name)


def _resampled(frames: Iterator["av.AudioFrame"]) -> Iterator[Sound]:
    import av

    # Files that were joined together may change their form part of the way through.
    for _, alike in groupby(frames, lambda each: (each.rate, each.layout.name, each.format.name)):
        resampler = av.AudioResampler("flt", rate=RATE, frame_size=_BLOCK)
        for frame in chain(alike, [None]):  # None empties it
            for block in resampler.resample(frame):
                channels = block.to_ndarray().reshape(block.samples, -1)
                yield channels.mean(axis=1, dtype=np.float32)


def _open(audio: str | PathLike[str] | bytes) -> BinaryIO:
    if isinstance(audio, bytes):
        return io.BytesIO(audio)
    if Path(audio) == STANDARD_INPUT:
        return io.BytesIO(sys.stdin.buffer.read())  # M4A keeps its index at the end
    return Path(audio).open("rb")


def _name(audio: Audio) -> str:
    return str(audio) if isinstance(audio, str | PathLike) else "the recording"
