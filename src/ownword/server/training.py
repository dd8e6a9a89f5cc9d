"""Training for the page, in the background, one step after another."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Lock, Thread

from filelock import FileLock, Timeout

import ownword
from ownword.audio.recordings import Clip
from ownword.errors import OwnwordError, require, require_extra, without_options, worded
from ownword.profile.erasing import is_tainted
from ownword.profile.person import Person
from ownword.profile.versions import KINDS, Kind
from ownword.server.errors import Refusal
from ownword.server.listening import Listener
from ownword.server.typist import Typist
from ownword.server.worker import Tell, Worker


@dataclass
class Status:
    step: str | None = None  # "fetch", "large", "words" or "voice", while one is running
    fraction: float | None = None
    seconds_left: float | None = None
    was_cancelled: bool = False
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class BackgroundTrainer:
    def __init__(
        self, person: Person, typist: Typist, listener: Listener, bases: dict[Kind, Path | None]
    ) -> None:
        self._person, self._typist, self._listener, self._bases = person, typist, listener, bases
        self._lock = Lock()
        # Held from the request that starts a run until the thread that ends it.
        self._turn = FileLock(person.folder / ".train.lock", mode=0o600, thread_local=False)
        self._worker: Worker | None = None
        self.status = Status()

    def train(self) -> None:
        """Each model starts afresh from all that there is, so nothing deleted lingers in it."""
        require_extra("voice", "torch")
        kinds, problems = list(filter(self._can_learn, KINDS)), []
        if self._person.recordings.kept() and not self._listener.is_fetched:
            problems.append("to learn your voice, first fetch the speech recogniser")
        require(kinds, "".join(problems) or "there is nothing to learn yet; record or write first")
        self._start([*kinds], problems)

    def replace_erased(self) -> None:
        """Train again each model that an erasure took, if there is anything left to learn."""
        stale = [kind for kind in KINDS if self._person.models.of(kind).is_stale]
        if stale and not self.status.step and find_spec("torch"):
            kinds = list(filter(self._can_learn, stale))
            for kind in set(stale) - set(kinds):
                self._person.models.set_stale(kind, False)
            if kinds:
                with suppress(Refusal):  # then another run has begun, and this is asked again
                    self._start([*kinds], [])

    def fetch(self) -> None:
        require_extra("voice", "torch")
        self._start(["fetch"], [])

    def fetch_large(self) -> None:
        self._start(["large"], [])

    def cancel(self) -> None:
        with self._lock:
            if self.status.step:
                self.status.was_cancelled = True
                if self._worker:
                    self._worker.stop()

    def require_idle(self) -> None:
        if self.status.step:
            raise Refusal(409, "training is running; wait for it to end, or cancel it")

    def _can_learn(self, kind: Kind) -> bool:
        return bool(self._person.sources(kind)) and (kind == "words" or self._listener.is_fetched)

    def _start(self, steps: list[str], problems: list[str]) -> None:
        with self._lock:
            self.require_idle()
            try:
                self._turn.acquire(timeout=0)
            except Timeout:
                raise Refusal(
                    409, "another ownword is training this profile; wait for it"
                ) from None
            self.status = Status(steps[0], problems=problems)
        Thread(target=self._run, args=[steps], daemon=True).start()

    def _run(self, steps: list[str]) -> None:
        status = self.status
        try:
            with self._listener.paused():
                for step in steps:
                    with self._lock:
                        if status.was_cancelled:
                            break
                        status.step, status.fraction, status.seconds_left = step, None, None
                        self._worker = Worker(is_background=True)
                    self._take(step, self._worker)
            for kind in KINDS if status.was_cancelled else []:  # or it would only start again
                self._person.models.set_stale(kind, False)
        finally:
            self._turn.release()
            status.step = None
        self.replace_erased()

    def _take(self, step: str, worker: Worker) -> None:
        try:
            if kind := next((each for each in KINDS if each == step), None):
                self._learn(kind, worker)
            else:
                base = self._typist.large_base if step == "large" else self._listener.base
                worker.call(base.prepare, self._note)
                self._typist.catch_up()
            self.status.done.append(step)
        except OwnwordError as error:
            if not self.status.was_cancelled:
                self._note(worded(error, without_options))
        finally:
            worker.stop()

    def _learn(self, kind: Kind, worker: Worker) -> None:
        person, base, is_stale = self._person, self._bases[kind], False
        path = person.models.new_path(kind)
        work: Callable[[Tell], None]
        with person.lock:
            sources = person.sources(kind)
            if kind == "words":
                work = partial(_learn_words, person.lines(), person.name, base, path)
            else:
                work = partial(_learn_voice, person.clips(), base, self._listener.recogniser, path)
        try:
            worker.call(work, self._note)
            with person.lock:
                is_stale = is_tainted(person, kind, path, sources)
                require(not is_stale, "something was erased meanwhile, so training starts again")
                person.models.adopt(kind, path, sources)
            self._typist.catch_up()
        finally:
            worker.stop()
            person.models.set_stale(kind, is_stale)
            person.models.tidy(kind)

    def _note(self, news: ownword.Progress | str | float) -> None:
        if isinstance(news, ownword.Progress):
            self.status.fraction, self.status.seconds_left = news.fraction, news.seconds_left
        elif isinstance(news, str):
            recordings = self._person.recordings  # the person knows them by their texts
            for item in recordings.kept():
                file = recordings.folder / (item.id + recordings.suffix)
                news = news.replace(str(file), f"“{item.caption}”")
            self.status.problems.append(news)
        else:
            self.status.fraction = news


def _learn_words(lines: list[str], name: str, base: Path | None, output: Path, tell: Tell) -> None:
    """Whose the lines are was settled as each was added."""
    model = ownword.personalize(
        text=lines, base=base, profile=name, unclear="keep", on_progress=tell
    )
    model.save(output)  # only now, as a checkpoint could outlive an erasure


def _learn_voice(
    clips: list[Clip], base: Path | None, recogniser: Path | None, output: Path, tell: Tell
) -> None:
    ownword.enroll(clips, base=base, recogniser=recogniser, on_progress=tell).save(output)
