"""Sound that goes on arriving while the program is busy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from operator import itemgetter
from queue import Empty, Queue
from threading import Thread

import numpy as np

from ownword.audio.mel import Sound

_MOST_WAITING = 2000  # blocks; a source that is quicker than life is then held back
_PATIENCE = 0.5  # seconds


class Inflow:
    """Reads on a thread of its own, and notes what the computer was saying as each block came."""

    def __init__(self, blocks: Iterable[Sound]) -> None:
        self._queue: Queue[tuple[Sound, str] | Exception | None] = Queue(_MOST_WAITING)
        self._own_speech, self._is_closed = "", False
        Thread(target=self._read, args=[blocks], daemon=True).start()

    def __iter__(self) -> Iterator[tuple[Sound, str]]:
        """All that has come since the last time, so that slow work never falls behind.

        While nothing comes, it gives an empty block now and then, so that timers go on.
        """
        while True:
            try:
                count = max(self._queue.qsize(), 1)
                items = [self._queue.get(timeout=_PATIENCE) for _ in range(count)]
            except Empty:
                items = [(np.empty(0, np.float32), "")]
            blocks = [item for item in items if isinstance(item, tuple)]
            for own_speech, alike in groupby(blocks, itemgetter(1)):
                yield np.concatenate([sound for sound, _ in alike]), own_speech
            if isinstance(items[-1], Exception):
                raise items[-1]
            if items[-1] is None:
                return

    @contextmanager
    def saying(self, text: str) -> Iterator[None]:
        self._own_speech = text
        try:
            yield
        finally:
            self._own_speech = ""

    def close(self) -> None:
        """The source is let go at its next block."""
        self._is_closed = True
        while not self._queue.empty():
            self._queue.get()

    def _read(self, blocks: Iterable[Sound]) -> None:
        try:
            for block in blocks:
                if self._is_closed:
                    return
                self._queue.put((block, self._own_speech))
            self._queue.put(None)
        except Exception as error:  # it is raised again where the blocks are used
            self._queue.put(error)
