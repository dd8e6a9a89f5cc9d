"""A speech recogniser, adapted or not: what `ownword.load` and `ownword.enroll` return."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby, tee
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, overload

import numpy as np

from ownword.errors import OwnwordError, require_extra
from ownword.inputs.audio import Audio, name_of, stream_sound
from ownword.inputs.recordings import Recordings, find_clips
from ownword.inputs.table import Choice
from ownword.inputs.text import PathLike
from ownword.modelfile import FORMAT_VERSION, Arrays, ModelFile
from ownword.training.saved import Saved
from ownword.training.settings import Check
from ownword.voice.base import Base, Identity
from ownword.voice.evaluation import WordErrors, word_errors
from ownword.voice.pauses import Speech, pieces_of
from ownword.voice.recogniser import Span, Word
from ownword.voice.report import EnrolmentReport
from ownword.voice.steering import Steering, Words

KIND = "voice"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Transcript:
    text: str
    words: list[Word]
    unclear: list[Span] = field(default_factory=list)  # sound in which no word was made out

    def warn_if_unclear(self, audio: Audio) -> None:
        if self.unclear:
            times = ", ".join(f"{span.start:.1f} to {span.end:.1f} s" for span in self.unclear[:5])
            more = ", and elsewhere" * (len(self.unclear) > 5)
            log.warning(f"No words could be made out in {name_of(audio)} from {times}{more}.")


@dataclass(frozen=True, eq=False, repr=False)
class Voice(Saved):
    """Using one never changes it, so threads can share it. Its base opens at the first use."""

    base: Base
    adapters: Arrays = field(default_factory=dict)  # none for the base as published
    enrolment: EnrolmentReport | None = None

    @overload
    def transcribe(self, audio: Audio, *, words: Words | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def transcribe(self, audio: Iterable[Audio], *, words: Words | None = None) -> list[str]: ...
    def transcribe(
        self, audio: Audio | Iterable[Audio], *, words: Words | None = None
    ) -> str | list[str]:
        """The text of a recording, or of each of many.

        `words` steers it: a language model, or a list of names and phrases.
        """
        if isinstance(audio, str | os.PathLike | bytes | np.ndarray):
            return self.transcribe([audio], words=words)[0]
        texts, (recordings, same) = [], tee(audio)
        for result, recording in zip(self.transcripts(recordings, words=words), same, strict=True):
            if isinstance(result, OwnwordError):
                raise result
            result.warn_if_unclear(recording)
            texts.append(result.text)
        return texts

    def transcripts(
        self, recordings: Iterable[Audio], *, words: Words | None = None
    ) -> Iterator[Transcript | OwnwordError]:
        """For each in turn, its words with their times, or why it could not be read."""
        require_extra("voice", "av")
        recogniser, failures = self.base.recogniser, {}
        steering = None if words is None else Steering(words, recogniser.surprise)

        def pieces() -> Iterator[tuple[int, Speech | None]]:
            for index, audio in enumerate(recordings):
                yield index, None  # so that a silent one has a result too
                try:
                    yield from ((index, speech) for speech in pieces_of(stream_sound(audio)))
                except OwnwordError as error:
                    failures[index] = error

        heard = recogniser.hear(pieces(), self.adapters, steering.score if steering else None)
        for index, parts in groupby(heard, itemgetter(0)):
            both = [each for _, part in parts for each in part]
            found = [
                replace(word, text=steering.spelt(word.text)) if steering else word
                for word in both
                if isinstance(word, Word)
            ]
            text, unclear = (
                " ".join(w.text for w in found),
                [s for s in both if isinstance(s, Span)],
            )
            yield failures.get(index) or Transcript(text, found, unclear)

    def evaluate(
        self,
        recordings: Recordings,
        *,
        speaker: Choice = None,
        split: Choice = None,
        words: Words | None = None,
    ) -> WordErrors:
        """The word error rate on recordings with known texts. Unreadable ones are left out."""
        clips, results = find_clips(recordings, speaker, split), []
        transcripts = self.transcripts((clip.audio for clip in clips), words=words)
        for clip, transcript in zip(clips, transcripts, strict=True):
            if isinstance(transcript, OwnwordError):
                log.warning("Skipped: %s", transcript)
            else:
                results.append((clip.name, clip.text, transcript.text))
        return word_errors(results)

    def info(self) -> dict[str, Any]:
        parameters = sum(weight.size for weight in self.adapters.values())
        general = {"kind": KIND, "format_version": FORMAT_VERSION, "parameters": parameters}
        return general | self.as_file().description

    def as_file(self) -> ModelFile:
        description = {
            "base": asdict(self.base.identity),
            "enrolment": self.enrolment and asdict(self.enrolment),
        }
        return ModelFile(KIND, description, self.adapters)

    @classmethod
    def from_file(cls, file: ModelFile, recogniser: PathLike | None = None) -> Self:
        saved = file.description
        report = saved["enrolment"] and EnrolmentReport.from_json(saved["enrolment"])
        return cls(Base.find(recogniser, Identity(**saved["base"])), file.weights, report)

    def __repr__(self) -> str:
        return f"<Voice: {'adapted from ' if self.adapters else ''}{self.base.identity.name}>"

    def _history(self) -> list[Check]:
        return self.enrolment.history if self.enrolment else []


def load_voice(path: PathLike | None = None, *, recogniser: PathLike | None = None) -> Voice:
    """Open a voice file, or the unadapted recogniser. `recogniser` is a folder with the base."""
    if path is None:
        return Voice(Base.find(recogniser))
    return Voice.from_file(ModelFile.read(Path(path), KIND), recogniser)
