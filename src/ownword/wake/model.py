"""A trained wake word: what `ownword.load` and `ownword.train_wake` return."""

import logging
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Self, Unpack

import msgspec
import numpy as np

from ownword.audio.files import Audio, stream_sound
from ownword.audio.mel import RATE, Sound
from ownword.audio.recordings import Recordings, find_clips
from ownword.errors import OwnwordError, Template, require, require_extra
from ownword.model import Model
from ownword.modelfile import Arrays, Graph, ModelFile
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats
from ownword.text.files import PathLike
from ownword.text.table import RowOptions
from ownword.text.words import spoken
from ownword.training.report import Report
from ownword.voice.base import BaseRecogniser
from ownword.wake.detector import Look, WakeDetector
from ownword.wake.second_look import SecondLook

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WakeReport(Report):
    recordings: int
    synthetic: int  # takes that natural voices made of the phrase


@dataclass(frozen=True)
class WakeErrors:
    said: int  # recordings whose text has the phrase
    missed: list[str]
    other_seconds: float  # of the other recordings
    false_wakes: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class WakeWord(Model):
    kind = "wake word"

    phrase: str  # empty for a sound that is no word
    seconds: float  # that it usually takes
    threshold: float
    has_second_look: bool
    weights: Arrays
    graphs: dict[str, Graph]
    training: WakeReport | None = None

    def detect(self, audio: Audio, *, recogniser: PathLike | None = None) -> list[float]:
        """The times, in seconds, at which it ends in a recording."""
        return self._times(stream_sound(audio), BaseRecogniser.find(recogniser))

    def evaluate(
        self,
        recordings: Recordings,
        *,
        recogniser: PathLike | None = None,
        **options: Unpack[RowOptions],
    ) -> WakeErrors:
        """It should wake for each recording whose text has the phrase, and for no other."""
        require(
            self.phrase,
            "this wake word has no text to look for",
            Template("train it with {phrase}"),
        )
        said, missed, seconds, false_wakes = 0, [], 0.0, []
        base = BaseRecogniser.find(recogniser)
        for clip in find_clips(recordings, **options):
            try:
                times = self._times(stream_sound(clip.audio), base)
            except OwnwordError as error:
                log.warning("Skipped: %s", error)
                continue
            if f" {spoken(self.phrase)} " in f" {spoken(clip.text)} ":
                said += 1
                missed += [clip.name] * (not times)
            else:
                seconds += sum(map(len, stream_sound(clip.audio))) / RATE
                false_wakes += [clip.name] * len(times)
        return WakeErrors(said, missed, seconds, false_wakes)

    def detector(self, look: BaseRecogniser | Look) -> WakeDetector:
        """With the recogniser for a second look, or a function that has one take it."""
        look = SecondLook(self.phrase, look).find if isinstance(look, BaseRecogniser) else look
        return WakeDetector(
            self._logits, self.threshold, self.seconds, look if self.has_second_look else None
        )

    def _times(self, blocks: Iterable[Sound], base: BaseRecogniser) -> list[float]:
        require_extra("listen")
        detector, sounds = self.detector(base), chain(blocks, [np.zeros(RATE, np.float32)])
        return [round(word.end, 2) for sound in sounds for word in detector.find(sound)]

    def _logits(self, steps: Floats, state: Floats | None) -> tuple[Floats, Floats]:
        if state is None:
            state = np.zeros((1, 1, len(self.weights["embedding.bias"])), np.float32)
        logits, state = self._session.run(None, {"frames": steps[:, None], "state": state})
        return logits, state

    @cached_property
    def _session(self) -> Any:
        return open_session(self.graphs["float32"], self.weights, parallel=False)

    def _details(self) -> dict[str, Any]:
        return self.as_file().description

    def as_file(self) -> ModelFile:
        description = {
            "phrase": self.phrase,
            "seconds": self.seconds,
            "threshold": self.threshold,
            "has_second_look": self.has_second_look,
            "training": self.training and asdict(self.training),
        }
        return ModelFile(self.kind, description, self.weights, self.graphs)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        saved = file.description
        report = msgspec.convert(saved["training"], WakeReport | None)
        return cls(
            saved["phrase"],
            saved["seconds"],
            saved["threshold"],
            saved["has_second_look"],
            file.weights,
            file.graphs,
            report,
        )

    def __repr__(self) -> str:
        return f"<WakeWord: {self.phrase or 'a sound'}>"
