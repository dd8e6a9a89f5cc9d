"""Reading users' recordings, whatever their format, rate and channels."""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, groupby, zip_longest
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ownword.audio.mel import RATE, Sound
from ownword.errors import OwnwordError, explained, require
from ownword.text.files import STANDARD_INPUT, files_within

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
_HEADERS = (b"RIFF", b"RF64", b"FORM", b"OggS", b"fLaC", b"ID3", b"\x1aE\xdf\xa3")
# Or FFmpeg would read seconds of a pipe before it gave any, and stop at a length that was a guess.
_AT_ONCE = {"probesize": "32", "analyzeduration": "1", "max_probe_packets": "1"}
_AT_ONCE |= {"ignore_length": "1", "max_size": "1024"}
_BLOCK = 10 * RATE
_MOST_TRACKS = 16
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
            path == STANDARD_INPUT or os.path.exists(path),
            f"{path} does not exist",
            "check the path",
        )
        found = recordings_within(path) if path.is_dir() else [path]
        require(found, f"{path} holds no recordings", "give a folder that does")
        recordings += found
    return recordings


def read_sound(audio: Audio, most_seconds: float, rate: int = RATE) -> Sound:
    """A whole recording. One that is too long is refused without reading the rest."""
    return np.concatenate([np.empty(0, np.float32), *stream_sound(audio, most_seconds, rate)])


def stream_sound(
    audio: Audio, most_seconds: float = _MOST_SECONDS, rate: int = RATE
) -> Iterator[Sound]:
    """A recording in blocks of some seconds, so that a long one takes no more memory."""
    samples = 0
    for block in _samples(audio) if isinstance(audio, np.ndarray) else _decoded(audio, rate):
        require(
            np.isfinite(block).all(), f"{name_of(audio)} holds NaN or infinity", "record it again"
        )
        _check_length(audio, (samples := samples + len(block)) / rate, most_seconds)
        yield block


def piped_sound(pipe: io.BufferedReader, rate: int | None = None) -> Iterator[Sound]:
    """As it arrives. With no header, it is 16-bit samples of one channel, at `rate` or RATE."""
    import av

    require(head := pipe.peek(), "the input is empty", "send WAV, or raw 16-bit samples")
    if (is_raw := not head.startswith(_HEADERS)) and not rate:
        log.info(f"The input has no header, so it is taken for 16-bit samples at {RATE:,} Hz.")
    options = {"sample_rate": str(rate or RATE)} if is_raw else {"format_whitelist": _FORMATS}
    source: Any = SimpleNamespace(read=pipe.read1)
    try:
        with av.open(source, "r", "s16le" if is_raw else None, _AT_ONCE | options) as container:
            for block in _resampled(_frames(container, 0, "the input"), RATE, None):
                require(np.isfinite(block).all(), "the input holds NaN or infinity")
                yield _mixed([block])
    except (av.FFmpegError, IndexError) as error:
        raise OwnwordError("the input is damaged", "send WAV, or raw 16-bit samples") from error


def _check_length(audio: Audio, seconds: float, most: float) -> None:
    limit = f"{most / 3600:g} hours" if most > 3600 else f"{most:g} seconds"
    require(seconds <= most, f"{name_of(audio)} is over {limit} long", "split it")


def _samples(samples: NDArray[Any]) -> Iterator[Sound]:
    require(
        samples.ndim == 1 and samples.dtype.kind == "f",
        f"got {samples.dtype} samples of shape {samples.shape}",
        f"give one channel of floats between -1 and 1, at {RATE} Hz",
    )
    for start in range(0, len(samples), _BLOCK):
        yield samples[start : start + _BLOCK].astype(np.float32)


def _decoded(audio: str | PathLike[str] | bytes, rate: int) -> Iterator[Sound]:
    import av

    name = name_of(audio)
    if not isinstance(audio, bytes) and Path(audio) == STANDARD_INPUT:
        audio = sys.stdin.buffer.read()  # M4A keeps its index at the end
    try:
        with explained(f"read {name}", "check the path and its permissions"), ExitStack() as stack:
            first = stack.enter_context(_container(audio))
            tracks = [at for at, track in enumerate(first.streams.audio) if track.codec_context]
            require(tracks, f"{name} has no sound in it", "give a recording")
            require(len(tracks) <= _MOST_TRACKS, f"{name} has {len(tracks)} tracks", "export one")
            # The stated length may be a guess, so it is trusted only when far too long.
            _check_length(name, (first.duration or 0) / av.time_base, _MOST_SECONDS)
            if tracks[1:]:
                log.info("%s has %d sound tracks, which are heard together.", name, len(tracks))
            containers = [first, *(stack.enter_context(_container(audio)) for _ in tracks[1:])]
            frames = map(_frames, containers, tracks, [name] * len(tracks), strict=True)
            for blocks in zip_longest(*(_resampled(each, rate) for each in frames)):
                yield _mixed([block for block in blocks if block is not None])
    except (av.FFmpegError, ValueError) as error:
        raise OwnwordError(
            f"{name} is damaged, or is not WAV, FLAC, MP3, M4A, Ogg or WebM",
            "save it again as one of those",
        ) from error


@contextmanager
def _container(audio: str | PathLike[str] | bytes) -> Iterator[av.container.InputContainer]:
    import av

    with io.BytesIO(audio) if isinstance(audio, bytes) else Path(audio).open("rb") as file:
        options = {"format_whitelist": _FORMATS} | (
            {"ignore_length": "1"} if _runs_on(file) else {}
        )
        try:
            with av.open(file, "r", options=options) as container:
                yield container
        except OSError as error:  # as when a damaged index makes FFmpeg seek before the start
            raise ValueError(error) from error


def _runs_on(file: BinaryIO) -> bool:
    """Whether a WAV's sound goes on past its stated length, as when a recorder was cut off."""
    end, head, after = file.seek(0, os.SEEK_END), b"", b"data"
    file.seek(0)
    if file.read(12)[::8] == b"RW":  # RIFF, a length, WAVE
        while head[:4] != b"data" and len(head := file.read(8)) == 8:
            size = int.from_bytes(head[4:], "little")
            file.seek(size + size % 2, os.SEEK_CUR)
        after = file.read(8)
    left = end - file.tell()
    file.seek(0)
    is_chunk = re.match(rb"[\w ]{4}", after) and int.from_bytes(after[4:], "little") <= left
    return len(after) == 8 and not (is_chunk or after.startswith((b"ID3", b"TAG")))


def _mixed(blocks: list[NDArray[np.float32]]) -> Sound:
    """The mean of their channels. One that is inverted is turned over, or it would cancel."""
    length = max(map(len, blocks))
    channels = np.hstack([np.pad(block, [(0, length - len(block)), (0, 0)]) for block in blocks]).T
    if len(channels) == 1:
        return channels.ravel()
    loudest = channels[np.square(channels).sum(axis=1).argmax()]
    signs = np.where((channels * loudest).sum(axis=1, keepdims=True) < 0, -1, 1)
    return np.asarray((channels * signs).mean(axis=0), np.float32)


def _frames(
    container: av.container.InputContainer, track: int, name: str
) -> Iterator[av.AudioFrame]:
    """A recorder that was cut off leaves a broken last packet, which need not cost the rest."""
    import av

    whole, damage = 0, None
    for packet in container.demux(container.streams.audio[track]):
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


def _resampled(
    frames: Iterator[av.AudioFrame], rate: int, size: int | None = _BLOCK
) -> Iterator[NDArray[np.float32]]:
    """Blocks of (samples, channels)."""
    import av

    # Files that were joined together may change their form part of the way through.
    for _, alike in groupby(frames, lambda each: (each.rate, each.layout.name, each.format.name)):
        resampler = av.AudioResampler("flt", rate=rate, frame_size=size)
        for frame in chain(alike, [None]):  # None empties it
            for block in resampler.resample(frame):
                yield np.asarray(block.to_ndarray().reshape(block.samples, -1), np.float32)


def name_of(audio: Audio) -> str:
    return str(audio) if isinstance(audio, str | PathLike) else "the recording"
