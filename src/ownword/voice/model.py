"""A speech recogniser, adapted or not: what `ownword.load` and `ownword.enroll` return."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import groupby, tee
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, Unpack, overload

import msgspec
import numpy as np

from ownword.audio.files import Audio, name_of, stream_sound
from ownword.audio.recordings import Recordings, find_clips
from ownword.audio.vad import Speech, pieces_of
from ownword.errors import OwnwordError, require_extra
from ownword.model import Model
from ownword.modelfile import Arrays, ModelFile
from ownword.pretrained.cache import Identity
from ownword.text.files import PathLike
from ownword.text.table import RowOptions
from ownword.voice.base import BaseRecogniser
from ownword.voice.biasing import Biasing, Words
from ownword.voice.evaluation import EnrolmentReport, WordErrors, word_errors
from ownword.voice.recogniser import Span, Word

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
class Voice(Model):
    """Adapters for a base recogniser, which opens at the first use."""

    kind = "voice"

    base: BaseRecogniser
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
        biasing = None if words is None else Biasing(words, recogniser.surprisal)

        def pieces() -> Iterator[tuple[int, Speech | None]]:
            for index, audio in enumerate(recordings):
                yield index, None  # so that a silent one has a result too
                try:
                    yield from ((index, speech) for speech in pieces_of(stream_sound(audio)))
                except OwnwordError as error:
                    failures[index] = error

        heard = recogniser.hear(pieces(), self.adapters, biasing.score if biasing else None)
        for index, parts in groupby(heard, itemgetter(0)):
            both = [each for _, part in parts for each in part]
            found = [
                replace(word, text=biasing.spelt(word.text)) if biasing else word
                for word in both
                if isinstance(word, Word)
            ]
            text, unclear = (
                " ".join(w.text for w in found),
                [s for s in both if isinstance(s, Span)],
            )
            yield failures.get(index) or Transcript(text, found, unclear)

    def evaluate(
        self, recordings: Recordings, *, words: Words | None = None, **options: Unpack[RowOptions]
    ) -> WordErrors:
        """The word error rate on recordings with known texts. Unreadable ones are left out."""
        clips, results = find_clips(recordings, **options), []
        transcripts = self.transcripts((clip.audio for clip in clips), words=words)
        for clip, transcript in zip(clips, transcripts, strict=True):
            if isinstance(transcript, OwnwordError):
                log.warning("Skipped: %s", transcript)
            else:
                results.append((clip.name, clip.text, transcript.text))
        return word_errors(results)

    @property
    def weights(self) -> Arrays:  # type: ignore[override]
        return self.adapters

    @property
    def training(self) -> EnrolmentReport | None:  # type: ignore[override]
        return self.enrolment

    def _details(self) -> dict[str, Any]:
        return self.as_file().description

    def as_file(self) -> ModelFile:
        description = {
            "base": asdict(self.base.identity),
            "enrolment": self.enrolment and asdict(self.enrolment),
        }
        return ModelFile(self.kind, description, self.adapters)

    @classmethod
    def from_file(cls, file: ModelFile, recogniser: PathLike | None = None) -> Self:
        saved = file.description
        report = msgspec.convert(saved["enrolment"], EnrolmentReport | None)
        return cls(BaseRecogniser.find(recogniser, Identity(**saved["base"])), file.weights, report)

    def __repr__(self) -> str:
        return f"<Voice: {'adapted from ' if self.adapters else ''}{self.base.identity.name}>"


def load_voice(path: PathLike | None = None, *, recogniser: PathLike | None = None) -> Voice:
    """Open a voice file, or the unadapted recogniser. `recogniser` is a folder with the base."""
    if path is None:
        return Voice(BaseRecogniser.find(recogniser))
    return Voice.from_file(ModelFile.read(Path(path), Voice.kind), recogniser)
