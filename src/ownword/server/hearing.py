"""What the recogniser's process keeps: voices, the person's words, and the streams in progress."""

import math
import secrets
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ownword.api import load_language, load_wake
from ownword.assistant.ears import ListeningAssistant
from ownword.assistant.events import AssistantEvent
from ownword.assistant.skills import Skills
from ownword.assisting import load_assistant
from ownword.audio.files import Audio
from ownword.audio.mel import Sound
from ownword.audio.resampling import Resampler
from ownword.errors import OwnwordError
from ownword.language.model import LanguageModel
from ownword.voice.biasing import Biasing
from ownword.voice.model import Transcript, Voice, load_voice
from ownword.voice.recogniser import Span
from ownword.voice.repeating import Repeater
from ownword.voice.streaming import Event, LiveTranscriber, pause_for
from ownword.wake.second_look import SecondLook

_MOST_STREAMS = 4  # a tab that is closed leaves its own behind
_CUT_OFF = "listening was cut off", "start it again"


@dataclass(frozen=True)
class Talker:
    """Who is speaking. None is the standard voice or model, and no profile."""

    voice: Path | None = None
    words: Path | None = None
    profile: str | None = None
    revision: str = ""  # of that profile
    start: bool = False  # whether the starting voice stands in for a voice that is None


@dataclass(frozen=True)
class _Stream:
    resampler: Resampler
    transcriber: LiveTranscriber
    repeater: Repeater


class Hearer:
    def __init__(self, recogniser: Path | None) -> None:
        self._recogniser, self._streams = recogniser, dict[str, _Stream]()
        self._assisting: tuple[str, Resampler, ListeningAssistant, Skills] | None = None
        self._voice = lru_cache(8)(self._open_voice)
        self._model = lru_cache(2)(self._open_model)
        self._listed = lru_cache(2)(Voice.biasing)
        self._biasing = lru_cache(2)(self._make_biasing)

    def transcribe(self, talker: Talker, audio: bytes | None) -> Transcript:
        """With no audio, it only gets ready."""
        biasing = self._biasing(talker)
        return self._voice_of(talker).transcript(np.zeros(0) if audio is None else audio, biasing)

    def start(self, talker: Talker, rate: int, after: str) -> str:
        """The new stream's name."""
        voice, model = self._voice_of(talker), self._model(talker.words, talker.profile)
        biasing = self._biasing(talker).following(after)
        transcriber = LiveTranscriber(voice, biasing, model.end_chance)
        self._streams[name := secrets.token_hex(8)] = _Stream(
            Resampler(rate), transcriber, Repeater()
        )
        for oldest in list(self._streams)[:-_MOST_STREAMS]:
            del self._streams[oldest]
        return name

    def feed(
        self,
        name: str,
        samples: bytes,
        pause: float | None,
        own_speech: str,
        repeats: bool,
        is_last: bool,
    ) -> list[Event]:
        """`samples` are 32-bit floats."""
        if not (stream := self._streams.pop(name, None)):
            raise OwnwordError(*_CUT_OFF)
        stream.transcriber.pause = pause_for(stream.transcriber.voice, pause)
        sound = _sound_of(samples)
        events = stream.transcriber.feed(stream.resampler(sound, is_last=is_last), own_speech)
        if is_last:
            events += stream.transcriber.finish(is_cut_off=pause != math.inf)
        else:
            self._streams[name] = stream
        events = stream.repeater.answered(events) if repeats else events
        if own_speech or not repeats:
            stream.repeater.forget()
        return events

    def start_assistant(
        self,
        talker: Talker,
        rate: int,
        sentences: Path | None,
        wake: Path | None,
        pause: float | None,
        skills: Skills,
    ) -> str:
        """It takes the place of any other tab's, or a command would be carried out twice."""
        assistant, voice = load_assistant(sentences, profile=talker.profile), self._voice_of(talker)
        assistant.skills, end_chance = skills, self._model(talker.words, talker.profile).end_chance
        ears = ListeningAssistant(assistant, voice, load_wake(wake), end_chance, pause)
        self._assisting = (name := secrets.token_hex(8)), Resampler(rate), ears, skills
        return name

    def assist(
        self, name: str, samples: bytes, own_speech: str, is_last: bool
    ) -> tuple[list[AssistantEvent], Skills]:
        """With its timers, to outlast this process. At the end, a begun command is dropped."""
        if not self._assisting:
            raise OwnwordError(*_CUT_OFF)
        current, resampler, ears, skills = self._assisting
        if name != current:
            return [AssistantEvent("error", "the assistant was switched on in another tab")], skills
        if is_last:
            self._assisting = None
            return [], skills
        return list(ears.feed(resampler(_sound_of(samples)), own_speech)), skills

    def hear_among(self, talker: Talker, audio: Audio, phrases: tuple[str, ...]) -> Transcript:
        """Steered by those alone, and not by the person's own words."""
        voice = self._voice_of(talker)
        return voice.transcript(audio, self._listed(voice, phrases) if phrases else None)

    def look_for(self, phrase: str, sound: Sound) -> Span | None:
        return SecondLook(phrase, self._voice(None, False).base).find(sound)

    def _voice_of(self, talker: Talker) -> Voice:
        return self._voice(talker.voice, talker.start)

    def _open_voice(self, path: Path | None, start: bool) -> Voice:
        return load_voice(path, recogniser=self._recogniser, start=start)

    def _open_model(self, path: Path | None, profile: str | None) -> LanguageModel:
        return load_language(path, "int8", profile, swearing=True)

    def _make_biasing(self, talker: Talker) -> Biasing:
        return self._voice_of(talker).biasing(self._model(talker.words, talker.profile))


def _sound_of(samples: bytes) -> Sound:
    return np.asarray(np.nan_to_num(np.frombuffer(samples, "<f4", len(samples) // 4)).clip(-1, 1))
