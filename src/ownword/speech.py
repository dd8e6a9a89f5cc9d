"""The functions that listen and speak. Each imports its own parts, as most commands need none."""

import logging
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from ownword.api import load
from ownword.audio.files import Audio, piped_sound, stream_sound
from ownword.audio.inflow import Inflow
from ownword.audio.mel import Sound
from ownword.errors import OwnwordError, Template, require, require_extra
from ownword.language.model import LanguageModel
from ownword.text.files import STANDARD_INPUT, PathLike
from ownword.voice.biasing import Words
from ownword.voice.model import Voice, load_voice
from ownword.voice.prompts import everyday_phrases, prompts
from ownword.voice.repeating import Repeater
from ownword.voice.streaming import Event, checked_pause
from ownword.wake.gate import live_listener
from ownword.wake.model import WakeWord

if TYPE_CHECKING:
    from ownword.synthesis.synthesiser import Synthesiser

log = logging.getLogger(__name__)


def phrases(voice: Voice | None = None, *, profile: str | None = None) -> list[str]:
    """What to record for `enroll`, the most useful first.

    A voice brings forward the sounds that it mishears. A profile adds the person's own words, and
    leaves out what they have recorded.
    """
    require(not (voice and profile), "give a voice or a profile, which has its own voice")
    if profile is not None:
        from ownword.profile.person import Person

        return [prompt.text for prompt in Person(profile).prompts()]
    if voice and voice.enrolment:
        return [prompt.text for prompt in prompts([], voice.enrolment.hard_sounds, [])]
    return everyday_phrases()


def load_synthesiser(
    voice: PathLike | None = None,
    *,
    speed: float | None = None,
    volume: float | None = None,
    pronunciations: Mapping[str, str] | None = None,
    profile: str | None = None,
) -> Synthesiser:
    """A natural voice: by name, or a Piper voice's file. One that is named is fetched once.

    A profile gives the person's choices, and their banked messages.
    """
    require_extra("speak")
    from ownword.profile.person import Person
    from ownword.profile.speaking import chosen_voice, synthesiser_for
    from ownword.synthesis.piper import PiperVoice
    from ownword.synthesis.synthesiser import Synthesiser

    piper = PiperVoice.find(voice)
    usual = Synthesiser(piper)
    if profile is not None:
        person = Person(profile)
        usual = synthesiser_for(person, piper if voice else chosen_voice(person) or piper)
    return replace(
        usual,
        speed=usual.speed if speed is None else speed,
        volume=usual.volume if volume is None else volume,
        pronunciations={**usual.pronunciations, **(pronunciations or {})},
    )


def bank(recordings: PathLike, *, profile: str, text: str | None = None) -> list[str]:
    """Keep recordings to be played for their own texts, which are returned."""
    from ownword.profile.banking import bank_clips, clips_to_bank
    from ownword.profile.person import Person

    clips = clips_to_bank(Path(recordings), text)
    texts, failures = bank_clips(Person(profile), clips)
    for failure in failures:
        log.warning("Skipped: %s", failure)
    require(texts, "nothing was banked", "give recordings that are named with what they say")
    return texts


def listen(
    source: Audio | Iterable[Sound] | None = None,
    voice: Voice | None = None,
    *,
    words: Words | None = None,
    after: str | None = None,
    pause: float | None = None,
    rate: int | None = None,
    repeat: Synthesiser | None = None,
    wake: WakeWord | None = None,
) -> Iterator[Event]:
    """Write down speech as it comes: from the microphone, a recording, "-" or blocks of samples.

    `words` steers it, by default as the English model does, and `after` is the conversation so far.
    `rate` is that of raw samples on standard input. With `repeat`, each phrase is said again.
    With `wake`, only the phrase after each wake word is written down.
    """
    require_extra("listen")
    pause = None if pause is None else checked_pause(pause)  # before anything slow
    blocks, is_live = blocks_of(source, rate, bool(repeat))
    voice, words = voice or load_voice(start=True), _english() if words is None else words
    model = words if isinstance(words, LanguageModel) else _english()
    biasing = voice.biasing(words).following(after)
    transcriber = live_listener(voice, biasing, model.end_chance, pause, wake)
    if repeat:
        repeat.prepare()
    return _events(transcriber, blocks, is_live, repeat)


def _english() -> LanguageModel:
    return load(swearing=True)


def blocks_of(
    source: Audio | Iterable[Sound] | None, rate: int | None, speaks: bool
) -> tuple[Iterable[Sound], bool]:
    """And whether they come in their own time, and may hold what the computer says."""
    is_input = isinstance(source, str | os.PathLike) and Path(source) == STANDARD_INPUT
    require(rate is None or is_input, Template("{rate} is for raw samples on standard input"))
    require(rate is None or 4000 <= rate <= 384_000, Template("{rate} must be 4,000 to 384,000"))
    if is_input:
        # Not `sys.stdin`, which Python cannot close at the end while a thread is reading it.
        pipe = open(0, "rb", closefd=False)  # noqa: SIM115
        return piped_sound(pipe, rate), not stat.S_ISREG(os.fstat(0).st_mode)
    if source is None:
        from ownword.audio.devices import microphone

        return microphone(), True
    if isinstance(source, str | os.PathLike | bytes | np.ndarray):
        return stream_sound(source), False
    return (part for block in source for part in stream_sound(np.asarray(block))), speaks


class _Listener[Heard](Protocol):
    def feed(self, sound: Sound, own_speech: str = "") -> Iterable[Heard]: ...
    def finish(self, *, is_cut_off: bool = False) -> Iterable[Heard]: ...


def fed[Heard](listener: _Listener[Heard], source: Inflow | Iterable[Sound]) -> Iterator[Heard]:
    """All that it makes of a source, to the end."""
    with closing(source) if isinstance(source, Inflow) else nullcontext():
        try:
            for sound, own_speech in (
                source if isinstance(source, Inflow) else ((b, "") for b in source)
            ):
                yield from listener.feed(sound, own_speech)
        except OwnwordError:  # a microphone that is unplugged need not take the last words with it
            yield from listener.finish(is_cut_off=True)
            raise
        yield from listener.finish()


def _events(
    listener: _Listener[Event],
    blocks: Iterable[Sound],
    is_live: bool,
    synthesiser: Synthesiser | None,
) -> Iterator[Event]:
    inflow, repeater = Inflow(blocks) if is_live else None, Repeater()
    for heard in fed(listener, inflow or blocks):
        for event in repeater.answered([heard]) if synthesiser else [heard]:
            yield event
            if synthesiser and event.event == "say":
                with inflow.saying(event.text) if inflow else nullcontext():
                    synthesiser.say(event.text)
