"""Training for the page, in the background, one step after another."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock, Thread
from typing import Any

import ownword
from ownword.errors import OwnwordError, require, require_extra
from ownword.profile.person import Person
from ownword.profile.versions import KINDS, Kind
from ownword.server.errors import Refusal
from ownword.server.listening import Listener
from ownword.server.typist import Typist
from ownword.server.worker import Tell, Worker
from ownword.voice.base import Base

_COMMAND_TO_RUN = re.compile(r"[;,] [^;,]*`ownword .*")  # a remedy of no use on the page


@dataclass
class Status:
    step: str | None = None  # "fetch", "words" or "voice", while one is running
    fraction: float | None = None
    seconds_left: float | None = None
    was_cancelled: bool = False
    done: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Teacher:
    def __init__(
        self, person: Person, typist: Typist, listener: Listener, bases: dict[Kind, Path | None]
    ) -> None:
        self._person, self._typist, self._listener, self._bases = person, typist, listener, bases
        self._lock = Lock()
        self._worker: Worker | None = None
        self.status = Status()

    def train(self) -> None:
        """Each model starts afresh from all that there is, so nothing deleted lingers in it."""
        require_extra("voice", "torch")
        person, steps, problems = self._person, {}, []
        if person.profile.latest_text(1) or person.writing.kept():
            steps["words"] = partial(_learn_words, person.name, self._bases["words"])
        if person.recordings.kept() and self._listener.is_fetched:
            folder, recogniser = person.recordings.folder, self._listener.recogniser
            steps["voice"] = partial(_learn_voice, folder, self._bases["voice"], recogniser)
        elif person.recordings.kept():
            problems.append("to learn your voice, first fetch the speech recogniser")
        require(steps, "".join(problems) or "there is nothing to learn yet; record or write first")
        self._start(steps, problems)

    def fetch(self) -> None:
        require_extra("voice", "torch", "huggingface_hub")
        self._start({"fetch": partial(_fetch, self._listener.recogniser)}, [])

    def cancel(self) -> None:
        with self._lock:
            if self.status.step:
                self.status.was_cancelled = True
                if self._worker:
                    self._worker.stop()

    def require_idle(self) -> None:
        if self.status.step:
            raise Refusal(409, "training is running; wait for it to end, or cancel it")

    def _start(self, steps: dict[str, Any], problems: list[str]) -> None:
        with self._lock:
            self.require_idle()
            self.status = Status(next(iter(steps)), problems=problems)
        Thread(target=self._run, args=[steps], daemon=True).start()

    def _run(self, steps: dict[str, Callable[..., None]]) -> None:
        status = self.status
        try:
            with self._listener.paused():
                for step, work in steps.items():
                    with self._lock:
                        if status.was_cancelled:
                            break
                        status.step, status.fraction, status.seconds_left = step, None, None
                        self._worker = Worker(is_background=True)
                    self._take(step, work, self._worker)
        finally:
            status.step = None

    def _take(self, step: str, work: Callable[..., None], worker: Worker) -> None:
        models, kind = self._person.models, next((each for each in KINDS if each == step), None)
        try:
            if kind:
                worker.call(partial(work, path := models.new_path(kind)), self._note)
                models.adopt(kind, path)
                self._typist.catch_up()
            else:
                worker.call(work)
            self.status.done.append(step)
        except OwnwordError as error:
            if not self.status.was_cancelled:
                self._note(str(error))
        finally:
            worker.stop()
            if kind:
                models.tidy(kind)

    def _note(self, news: ownword.Progress | str) -> None:
        if isinstance(news, ownword.Progress):
            self.status.fraction, self.status.seconds_left = news.fraction, news.seconds_left
            return
        recordings = self._person.recordings  # the person knows them by their texts
        for item in recordings.kept():
            file = recordings.folder / (item.id + recordings.suffix)
            news = news.replace(str(file), f"“{item.caption}”")
        self.status.problems.append(_COMMAND_TO_RUN.sub("", news))


def _fetch(recogniser: Path | None, _: Tell) -> None:
    Base.find(recogniser).prepare()


def _learn_words(name: str, base: Path | None, output: Path, tell: Tell) -> None:
    lines = Person(name).lines()
    ownword.personalize(text=lines, output=output, base=base, profile=name, on_progress=tell)


def _learn_voice(
    folder: Path, base: Path | None, recogniser: Path | None, output: Path, tell: Tell
) -> None:
    ownword.enroll(folder, base=base, recogniser=recogniser, on_progress=tell).save(output)
