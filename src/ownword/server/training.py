"""Training for the page, in the background, one step after another."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import Literal, get_args

from filelock import FileLock, Timeout

import ownword
from ownword.errors import OwnwordError, require, require_extra, without_options, worded
from ownword.installation import missing_extras
from ownword.output import remove
from ownword.profile.erasing import is_tainted
from ownword.profile.person import Person
from ownword.profile.versions import KINDS, Kind
from ownword.server import lessons
from ownword.server.errors import Refusal
from ownword.server.listening import Listener
from ownword.server.speaking import Speaker
from ownword.server.typist import Typist
from ownword.server.worker import Tell, Worker
from ownword.voice.data import MOST_CORRECTIONS
from ownword.wake.takes import FEWEST_TAKES

Download = Literal["recogniser", "large", "natural"]


@dataclass
class Status:
    step: str | None = None  # a `Download`, a `Kind` or "corrections", while one is running
    fraction: float | None = None
    seconds_left: float | None = None
    was_cancelled: bool = False
    was_lost: bool = False  # with the server that was running it
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class BackgroundTrainer:
    def __init__(
        self,
        person: Person,
        typist: Typist,
        listener: Listener,
        speaker: Speaker,
        bases: dict[Kind, Path | None],
    ) -> None:
        self._person, self._typist, self._listener, self._bases = person, typist, listener, bases
        self._speaker, self._lock = speaker, Lock()
        # Held from the request that starts a run until the thread that ends it.
        self._turn = FileLock(person.folder / ".train.lock", mode=0o600, thread_local=False)
        self._worker: Worker | None = None
        self._unfinished = person.folder / ".training"  # there for as long as it is learning
        self.status = Status()
        with suppress(Timeout), self._turn.acquire(timeout=0):
            self.status.was_lost = self._unfinished.exists()

    def train(self) -> None:
        """Each model starts afresh from all that there is, so nothing deleted lingers in it."""
        require_extra("voice", "torch")
        kinds, problems = [each for each in KINDS if each != "wake" and self._can_learn(each)], []
        if self._person.recordings.kept() and not self._listener.is_fetched:
            problems.append("to learn your voice, first fetch the speech recogniser")
        require(kinds, "".join(problems) or "there is nothing to learn yet; record or write first")
        self._start([*kinds], problems)

    def train_wake(self) -> None:
        require_extra("voice", "torch")
        require(self._listener.is_fetched, "first fetch the speech recogniser")
        require(self._can_learn("wake"), f"record the wake word at least {FEWEST_TAKES} times")
        self._start(["wake"], [])

    def replace_erased(self) -> None:
        """Train again each model that an erasure took, if there is anything left to learn."""
        stale = [kind for kind in KINDS if self._person.models.of(kind).is_stale]
        if stale and not self.status.step and "train" not in missing_extras():
            kinds = list(filter(self._can_learn, stale))
            for kind in set(stale) - set(kinds):
                self._person.models.set_stale(kind, False)
            if kinds:
                with suppress(Refusal):  # then another run has begun, and this is asked again
                    self._start([*kinds], [])

    def correct(self) -> None:
        """Add the latest few recordings to the voice in use, in seconds."""
        require_extra("voice", "torch")
        require(self.corrections(), "there are no corrections to add to this voice", "train it")
        self._start(["corrections"], [])

    def corrections(self) -> set[str]:
        """The recordings that the voice has not learnt, if it has learnt nothing that is gone."""
        kept, learnt = self._person.sources("voice"), self._learnt_by_voice()
        is_apt = learnt is not None and learnt <= kept and self._listener.is_fetched
        new = kept - (learnt or set())
        can_learn = is_apt and "voice" not in missing_extras()
        return new if can_learn and len(new) <= MOST_CORRECTIONS else set()

    def fetch(self, what: Download) -> None:
        self._start([what], [])

    def cancel(self) -> None:
        with self._lock:
            if self.status.step:
                self.status.was_cancelled = True
                if self._worker:
                    self._worker.stop()

    def require_idle(self) -> None:
        if self.status.step:
            raise Refusal(409, "training is running; wait for it to end, or cancel it")

    def _learnt_by_voice(self) -> set[str] | None:
        """None if that is not known."""
        models = self._person.models
        in_use = models.of("voice").up_to_chosen()
        return models.sources_of(in_use[-1]) if in_use else set()

    def _can_learn(self, kind: Kind) -> bool:
        if kind == "wake" and len(self._person.clips(kind)) < FEWEST_TAKES:
            return False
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
        status, learns = self.status, steps[0] not in get_args(Download)
        try:
            if learns:
                self._unfinished.touch(0o600)
            with self._listener.paused() if learns else nullcontext():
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
            if learns:
                remove(self._unfinished)
            self._turn.release()
            status.step = None
        self.replace_erased()

    def _take(self, step: str, worker: Worker) -> None:
        try:
            if step in get_args(Download):
                worker.call(self._download(step), self._note)
                self._typist.catch_up()
            else:
                kind: Kind = next((each for each in KINDS if each == step), "voice")
                self._learn(kind, step == "corrections", worker)
            self.status.done.append(step)
        except OwnwordError as error:
            if not self.status.was_cancelled:
                self._note(worded(error, without_options))
        finally:
            worker.stop()

    def _download(self, what: str) -> Callable[[Tell], object]:
        if what == "natural":
            return (self._speaker.wanted or self._speaker.usual).fetch
        return (self._typist.large_base if what == "large" else self._listener.base).prepare

    def _learn(self, kind: Kind, is_quick: bool, worker: Worker) -> None:
        person, base, is_stale = self._person, self._bases.get(kind), False
        path, recogniser = person.models.new_path(kind), self._listener.recogniser
        work: Callable[[Tell], float | None]
        with person.lock:
            sources = person.sources(kind)
            if kind == "words":
                work = partial(lessons.learn_words, person.lines(), person.name, base, path)
            elif kind == "wake":
                clips = person.clips(kind)
                sources = {Path(clip.name).stem for clip in clips}
                work = partial(lessons.learn_wake, clips, recogniser, path)
            else:
                clips, learnt = person.clips(), self._learnt_by_voice()
                new = [c for c in clips if learnt is not None and Path(c.name).stem not in learnt]
                current = person.models.current(kind)
                work = (
                    partial(lessons.learn_corrections, new, current or base, recogniser, path)
                    if is_quick
                    else partial(lessons.learn_voice, clips, new, base, current, recogniser, path)
                )
        try:
            previous = worker.call(work, self._note)
            with person.lock:
                is_stale = is_tainted(person, kind, path, sources)
                require(not is_stale, "something was erased meanwhile, so training starts again")
                person.models.adopt(kind, path, sources, previous)
            self._typist.catch_up()
        finally:
            worker.stop()
            person.models.set_stale(kind, is_stale)
            person.models.tidy(kind)

    def _note(self, news: ownword.Progress | str | float) -> None:
        if isinstance(news, ownword.Progress):
            self.status.fraction, self.status.seconds_left = news.fraction, news.seconds_left
        elif isinstance(news, str):
            for store in (self._person.recordings, self._person.wake):
                for item in store.kept():  # the person knows them by their texts
                    file = store.folder / (item.id + store.suffix)
                    news = news.replace(str(file), f"“{item.caption}”")
            self.status.problems.append(news)
        else:
            self.status.fraction = news
