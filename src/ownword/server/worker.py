"""Heavy work in a process of its own, which gives back all its memory when it is stopped."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Thread
from typing import Any

from ownword.errors import OwnwordError, without_options, worded

Tell = Callable[[Any], None]  # passes news to the server; a string is a warning

_BELOW_NORMAL = 0x4000  # a priority class of Windows


class Worker:
    def __init__(self, *, is_background: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, is_background), daemon=True)
        self._process.start()
        theirs.close()
        self._lock = Lock()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call[Result](
        self, work: Callable[[Tell], Result], on_news: Tell = lambda _: None
    ) -> Result:
        """One call runs at a time."""
        with self._lock:
            try:
                self._pipe.send(work)
                kind, value = self._pipe.recv()
                while kind == "news":
                    on_news(value)
                    kind, value = self._pipe.recv()
            except (EOFError, OSError) as error:
                raise OwnwordError(
                    "the work was cut off, by training, a fault or a lack of memory", "try again"
                ) from error
        if kind == "error":
            raise value
        return value  # type: ignore[no-any-return]

    def stop(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection, is_background: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then stops this
    Thread(target=_end_with_the_server, daemon=True).start()
    if is_background:
        _lower_priority()

    def tell(news: Any) -> None:
        pipe.send(("news", news))

    class Warnings(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            tell(worded(record, without_options))

    logging.getLogger("ownword").addHandler(Warnings(logging.WARNING))
    with suppress(EOFError, ConnectionError):
        while True:
            work = pipe.recv()
            try:
                pipe.send(("result", work(tell)))
            except OwnwordError as error:
                pipe.send(("error", error))


def _end_with_the_server() -> None:
    """Even one that was killed outright."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)


def _lower_priority() -> None:
    if sys.platform == "win32":
        from ctypes import c_void_p, windll

        windll.kernel32.SetPriorityClass(c_void_p(-1), _BELOW_NORMAL)  # -1 is this process
    else:
        os.nice(19)
