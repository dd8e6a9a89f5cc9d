"""A speech recogniser, adapted or not: what `ownword.load` and `ownword.enroll` return."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from difflib import SequenceMatcher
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
from ownword.text.words import fold, words_of
from ownword.voice.base import PUBLISHED, BaseRecogniser
from ownword.voice.biasing import Biasing, Words
from ownword.voice.evaluation import EnrolmentReport, WordErrors, word_errors
from ownword.voice.recogniser import Heard, Span, Word

START = Path(__file__).with_name("start.ownword")
_SURE, _CLOSE = 0.7, 3.0  # a word's confidence; and the nats by which another reading lost
_MOST_ALTERNATIVES = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Transcript:
    text: str
    words: list[Word]
    unclear: list[Span] = field(default_factory=list)  # sound in which no word was made out
    alternatives: list[str] = field(default_factory=list)  # other readings, when it is steered
    doubtful: list[int] = field(default_factory=list)  # the places of words that are worth checking

    @classmethod
    def of(cls, pieces: list[Heard], spelt: Callable[[str], str]) -> Self:
        words = [replace(word, text=spelt(word.text)) for each in pieces for word in each.words]
        texts = [" ".join(word.text for word in each.words) for each in pieces]
        others = sorted(
            (deficit, " ".join([*texts[:place], other, *texts[place + 1 :]]))
            for place, each in enumerate(pieces)
            for other, deficit in each.others
        )
        readings: dict[tuple[str, ...], str] = {}
        for text in [" ".join(texts), *(other for _, other in others)]:
            readings.setdefault(tuple(words_of(fold(text))), spelt(" ".join(text.split())))
        text, *alternatives = readings.values()
        unclear = [span for each in pieces for span in each.unclear]
        doubtful = {place for place, word in enumerate(words) if word.confidence < _SURE}
        doubtful.update(*(_disputed(text, other) for deficit, other in others if deficit < _CLOSE))
        alternatives = [*filter(None, alternatives)][:_MOST_ALTERNATIVES]
        return cls(text, words, unclear, alternatives, sorted(doubtful))

    def after(self, count: int) -> Self:
        """Less so many words at its start."""
        if not count:
            return self
        text, *others = (" ".join(each.split()[count:]) for each in [self.text, *self.alternatives])
        return replace(
            self,
            text=text[:1].upper() + text[1:],
            words=self.words[count:],
            unclear=[span for span in self.unclear if span.start >= self.words[count - 1].end],
            alternatives=[other for other in others if text and other not in ("", text)],
            doubtful=[place - count for place in self.doubtful if place >= count],
        )

    def warn_if_unclear(self, audio: Audio) -> None:
        if self.unclear:
            times = ", ".join(f"{span.start:.1f} to {span.end:.1f} s" for span in self.unclear[:5])
            more = ", and elsewhere" * (len(self.unclear) > 5)
            log.warning(f"No words could be made out in {name_of(audio)} from {times}{more}.")


def _disputed(text: str, other: str) -> Iterator[int]:
    """The places of the words that the other lacks. One that it adds puts the next in doubt."""
    ours, theirs = (
        [tuple(words_of(fold(word))) for word in each.split()] for each in (text, other)
    )
    for change, start, end, *_ in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        if change != "equal" and ours:
            yield from range(start, end) or [min(start, len(ours) - 1)]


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
        self, recordings: Iterable[Audio], *, words: Words | Biasing | None = None
    ) -> Iterator[Transcript | OwnwordError]:
        """For each in turn, its words with their times, or why it could not be read."""
        require_extra("listen")
        recogniser, failures = self.base.recogniser, {}
        biasing = words if words is None or isinstance(words, Biasing) else self.biasing(words)

        def pieces() -> Iterator[tuple[int, Speech | None]]:
            for index, audio in enumerate(recordings):
                yield index, None  # so that a silent one has a result too
                try:
                    yield from ((index, speech) for speech in pieces_of(stream_sound(audio)))
                except OwnwordError as error:
                    failures[index] = error

        for index, parts in groupby(
            recogniser.hear(pieces(), self.adapters, biasing), itemgetter(0)
        ):
            heard = [each for _, each in parts]
            yield failures.get(index) or Transcript.of(heard, biasing.spelt if biasing else str)

    def transcript(self, audio: Audio, words: Words | Biasing | None = None) -> Transcript:
        """Of one recording. It raises what `transcripts` would return."""
        (result,) = self.transcripts([audio], words=words)
        if isinstance(result, OwnwordError):
            raise result
        return result

    def biasing(self, words: Words) -> Biasing:
        """Those words, made ready to steer many calls of `transcripts`."""
        return Biasing(words, self.base.recogniser.surprisal)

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


def load_voice(
    path: PathLike | None = None, *, recogniser: PathLike | None = None, start: bool = False
) -> Voice:
    """Open a voice file. Without one, the unadapted base, or with `start` the starting voice.

    `recogniser` is a folder with the base. Only the published one has a starting voice.
    """
    if path is not None:
        return Voice.from_file(ModelFile.read(Path(path), Voice.kind), recogniser)
    base = BaseRecogniser.find(recogniser)
    has_start = start and base.identity == PUBLISHED
    return Voice(base, ModelFile.read(START, Voice.kind).weights if has_start else {})
