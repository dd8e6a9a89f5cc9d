"""The recogniser, which is loaded when it is wanted and unloaded for training."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from threading import Lock

from ownword.errors import require_extra
from ownword.server.errors import Refusal
from ownword.server.hearing import Hearer
from ownword.server.worker import Tell, Worker
from ownword.voice.base import BaseRecogniser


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

    def call[Result](self, work: Callable[..., Result], *arguments: object) -> Result:
        """A method of `Hearer`, in the recogniser's process. The base is never fetched unasked."""
        require_extra("listen")
        if not self.is_fetched:
            raise Refusal(409, "the speech recogniser is not here yet; fetch it on the page")
        with self._lock:
            if self._is_paused:
                raise Refusal(503, "listening is off during training; try again when that ends")
            if not (self._worker and self._worker.is_alive):
                self._worker = Worker()
            worker = self._worker
        return worker.call(partial(_call, self.recogniser, work, arguments))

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


def _call[Result](
    recogniser: Path | None, work: Callable[..., Result], arguments: tuple[object, ...], _: Tell
) -> Result:
    return work(_hearer(recogniser), *arguments)


_hearer = cache(Hearer)
