"""The recogniser, which is loaded when it is wanted and unloaded for training."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from threading import Lock

import numpy as np

from ownword.errors import OwnwordError, require_extra
from ownword.server.errors import Refusal
from ownword.server.worker import Tell, Worker
from ownword.voice.base import BaseRecogniser
from ownword.voice.model import Transcript, Voice, load_voice


class Listener:
    def __init__(self, recogniser: Path | None) -> None:
        self.recogniser = recogniser  # a folder with the base, in place of the published one
        self.base = BaseRecogniser.find(recogniser)
        self._lock = Lock()
        self._worker: Worker | None = None
        self._is_paused = False

    @property
    def is_fetched(self) -> bool:
        return bool(self.recogniser) or self.base.is_prepared

    def transcribe(self, voice: Path | None, audio: bytes | None) -> Transcript:
        """With no audio, only gets ready. The base is never fetched unasked."""
        require_extra("voice", "av")
        if not self.is_fetched:
            raise Refusal(409, "the speech recogniser is not here yet; fetch it on the page")
        with self._lock:
            if self._is_paused:
                raise Refusal(503, "listening is off during training; try again when that ends")
            if not (self._worker and self._worker.is_alive):
                self._worker = Worker()
            worker = self._worker
        return worker.call(partial(_transcribe, voice, self.recogniser, audio))

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._is_paused = True
            if self._worker:
                self._worker.stop()
        try:
            yield
        finally:
            self._is_paused = False


def _transcribe(
    path: Path | None, recogniser: Path | None, audio: bytes | None, _: Tell
) -> Transcript:
    (result,) = _voice(path, recogniser).transcripts([np.zeros(0) if audio is None else audio])
    if isinstance(result, OwnwordError):
        raise result
    return result


@lru_cache(8)
def _voice(path: Path | None, recogniser: Path | None) -> Voice:
    return load_voice(path, recogniser=recogniser)
