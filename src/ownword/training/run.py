"""One training run: its options, where it writes, its deadline, and what resuming needs.

Making one does not import PyTorch, so a mistake is refused at once.
"""

import hashlib
import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec
from numpy.typing import NDArray

from ownword.errors import require, require_extra, require_known
from ownword.output import check_not_an_input
from ownword.text.files import PathLike
from ownword.training.destination import Destination
from ownword.training.options import START_AGAIN, Options
from ownword.training.report import Progress

_EXIT_SECONDS = 0.8  # for Python to unload PyTorch, which cannot be timed in advance


class Run[Chosen: Options]:
    def __init__(
        self,
        kind: type[Chosen],
        output: PathLike | None = None,
        inputs: Iterable[object] = (),
        reader: type | None = None,
        /,
        *,
        resume: bool = False,
        force: bool = False,
        on_progress: Callable[[Progress], None] | None = None,
        started: float | None = None,
        **given: Any,
    ) -> None:
        """`given` are fields of `kind` or, to be passed on as `reading`, keys of `reader`.

        The minutes count from `started`, a `time.monotonic()` reading, or from now.
        """
        keys = reader.__annotations__ if reader else {}
        require_known(given, [*kind.__dataclass_fields__, *keys, "resume", "force", "on_progress"])
        self.reading = {name: given.pop(name) for name in keys if name in given}
        self.started = started or time.monotonic()
        self.on_progress = on_progress or (lambda _: None)
        self.options = kind.checked(given)
        require_extra("train")
        require(output or not resume, "resuming needs the output path of the unfinished run")
        self._output = None if output is None else Path(output)
        self.protect(inputs)
        self.destination = (
            Destination(self._output, resume=resume, force=force) if self._output else None
        )
        self.notes: dict[str, Any] = {"kind": kind.__name__}  # they go into each checkpoint
        if checkpoint := self.destination and self.destination.resumed:
            self.notes = checkpoint.description
            is_alike = self.notes.get("kind") == kind.__name__
            require(is_alike, "the unfinished run is of another command or release", START_AGAIN)
            self.options = kind.checked(given, self.notes["options"])
        self.seed = secrets.randbelow(2**31) if self.options.seed is None else self.options.seed
        self.fill_in(seed=self.seed)
        self._timings: dict[str, list[float]] = {}
        if self.options.device not in (None, "auto", "cpu"):  # refuse a missing GPU before reading
            from ownword.training.device import device_named

            device_named(self.options.device)

    @property
    def files(self) -> list[Path]:
        """Those that it may write, which are not to be read as data."""
        return self.destination.files if self.destination else []

    @property
    def deadline(self) -> float | None:
        """On the monotonic clock. None if time does not end the run."""
        minutes = self.options.minutes
        return minutes and self.started + 60 * minutes - _EXIT_SECONDS

    @property
    def closing_seconds(self) -> float:
        return sum(map(min, self._timings.values()))

    @contextmanager
    def reserving(self, work: str, times: float = 1) -> Iterator[None]:
        """Time some work, and end training early enough to do it so many times more.

        So the closing time suits a slow or busy computer. The quicker of each work's last two
        timings counts, so that one stall does not end the run.
        """
        start = time.monotonic()
        yield
        seconds = times * (time.monotonic() - start)
        self._timings[work] = [*self._timings.get(work, [])[-1:], seconds]

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """For a download, which might otherwise leave no time to learn."""
        start = time.monotonic()
        yield
        self.started += time.monotonic() - start

    def release(self, work: str) -> None:
        """It will not be done again."""
        self._timings.pop(work, None)

    def protect(self, inputs: Iterable[object]) -> None:
        """Refuse to write over any of these that is a path."""
        if self._output:
            paths = (Path(each) for each in inputs if isinstance(each, str | os.PathLike))
            check_not_an_input(self._output, paths)

    def fill_in(self, **defaults: Any) -> None:
        """Settle options that were left open. A resumed run has them already."""
        unset = {name: each for name, each in defaults.items() if vars(self.options)[name] is None}
        self.options = replace(self.options, **unset)

    def remember[Value](self, name: str, kind: type[Value], choose: Callable[[], Value]) -> Value:
        """A choice that might come out otherwise next time. A resumed run gets the first one."""
        if name not in self.notes:
            self.notes[name] = msgspec.to_builtins(choose())
        return msgspec.convert(self.notes[name], kind)

    def require_same(self, otherwise: str, values: object, *arrays: NDArray[Any]) -> None:
        """Note a fingerprint of the data, which must be that of the run to resume."""
        digest = hashlib.sha256(repr(values).encode())
        for array in arrays:
            digest.update(array.tobytes())
        is_same = self.remember("data", str, digest.hexdigest) == digest.hexdigest()
        require(is_same, f"the unfinished run had {otherwise}", "give the same", START_AGAIN)

    def description(self) -> dict[str, Any]:
        return self.notes | {"options": asdict(self.options)}
