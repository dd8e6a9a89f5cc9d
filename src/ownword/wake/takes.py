"""The takes that a wake word is learnt from: recorded, or made from its text by natural voices."""

import logging
import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from random import Random
from typing import Unpack

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ownword.audio.files import Audio, read_sound
from ownword.audio.mel import HOP, RATE, Sound, mel_power
from ownword.audio.recordings import Clip, Recordings, clips_beside, find_clips, table_of
from ownword.audio.resampling import resampled
from ownword.audio.vad import speech_in
from ownword.errors import OwnwordError, Template, require, require_extra
from ownword.synthesis.piper import VOICES, PiperVoice
from ownword.synthesis.synthesiser import Synthesiser
from ownword.text.table import RowOptions, refuse_table_options
from ownword.text.words import spoken
from ownword.voice.base import BaseRecogniser
from ownword.wake.second_look import SecondLook

FEWEST_TAKES, _MOST_TAKES = 3, 200
_LONGEST_FILE, _SHORTEST, _LONGEST = 60, 0.2, 5  # seconds; the last two are of its sound
_LONGEST_PHRASE = 50  # characters
_BANDS, _MARGIN, _GAP = 20, 3, 15  # and frames: kept round the word; within one burst
_FAINT, _SLIGHT, _ABOVE_ROOM = 0.05, 0.3, 2.5  # shares of the peak's size; times the room's
_MOST_LOOKS, _HEARD_SHARE = 4, 0.75  # of takes, in which the recogniser must find the phrase
_TAKES_A_VOICE = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Takes:
    phrase: str
    recorded: list[Sound]
    synthetic: list[Sound]
    has_second_look: bool


def wake_clips(
    recordings: Recordings, phrase: str | None, **options: Unpack[RowOptions]
) -> list[Clip]:
    """As `enroll` takes them, but needing no texts. A `phrase` leaves out those of others."""
    if isinstance(recordings, str | os.PathLike) and not table_of(Path(recordings)):
        refuse_table_options(options, but="encoding")
        clips = list(clips_beside(Path(recordings), options.get("encoding")))
    else:
        clips = find_clips(recordings, **options)
    clips = [clip for clip in clips if not phrase or spoken(clip.text) in ("", spoken(phrase))]
    texts = sorted({spoken(clip.text) for clip in clips} - {""})
    require(
        len(texts) <= 1,
        f"the recordings have {len(texts)} texts, such as {' and '.join(map(repr, texts[:2]))}",
        Template("choose one with {phrase}"),
    )
    require(len(clips) <= _MOST_TAKES, f"there are over {_MOST_TAKES} recordings", "give 3 to 10")
    return clips


def check_phrase(phrase: str) -> None:
    require(
        spoken(phrase) and len(phrase) <= _LONGEST_PHRASE,
        f"a wake phrase is words, of up to {_LONGEST_PHRASE} characters",
    )


def recorded_takes(clips: list[Clip]) -> list[Sound]:
    """Each that is of no use is named and left out."""
    takes = {}
    for clip in clips:
        try:
            take = take_of(clip.audio, clip.name)
            takes[take.tobytes()] = take
        except OwnwordError as error:
            log.warning("Skipped: %s", error)
    require(
        len(takes) >= FEWEST_TAKES,
        f"{len(takes)} different recordings can be used, and at least {FEWEST_TAKES} are needed",
        "record it again a few times",
    )
    return list(takes.values())


def take_of(audio: Audio, name: str) -> Sound:
    """The word alone. Training needs to know where it ends, so no click or breath may count."""
    sound = read_sound(audio, _LONGEST_FILE)
    require(len(sound) >= _SHORTEST * RATE and speech_in(sound), f"{name} is silent, or only noise")
    size = np.sqrt(mel_power(sound, _BANDS)).sum(axis=1)
    size = np.median(sliding_window_view(np.pad(size, _MARGIN, "edge"), 2 * _MARGIN + 1), axis=1)
    room, peak = np.quantile(size, 0.15), size.max()
    least = max(min(_ABOVE_ROOM * room, room + _SLIGHT * (peak - room)), _FAINT * peak)
    (loud,) = np.nonzero(size >= least)
    bursts = np.split(loud, np.flatnonzero(np.diff(loud) > _GAP) + 1)
    kept = [each for each in bursts if size[each].sum() >= _SLIGHT * size[loud].sum() / len(bursts)]
    take = sound[max(kept[0][0] - _MARGIN, 0) * HOP : (kept[-1][-1] + _MARGIN) * HOP]
    require(len(take) >= _SHORTEST * RATE, f"{name} is too short to tell from a knock")
    require(len(take) <= _LONGEST * RATE, f"{name} has over {_LONGEST} seconds of sound")
    return take


def fetch(base: BaseRecogniser | None, *, with_voices: bool) -> None:
    for name in VOICES if with_voices else []:
        PiperVoice.find(name).fetch()
    if base:
        base.prepare()


def takes_for(phrase: str, recorded: list[Sound], base: BaseRecogniser | None, seed: int) -> Takes:
    """Natural voices join in if the phrase is said as it is written: any that are here already.

    With no `base`, there is no second look.
    """
    voices = [PiperVoice.find(name) for name in VOICES]
    synthetic = [] if recorded else _synthetic(phrase, voices, seed)
    is_heard = bool(phrase and base and _is_heard(SecondLook(phrase, base), recorded or synthetic))
    if phrase and base and not is_heard:
        log.info("The recogniser does not make the phrase out, so the sound alone will decide.")
    if recorded and is_heard and find_spec("piper_tts"):
        synthetic = _synthetic(phrase, [voice for voice in voices if voice.is_fetched], seed)
    return Takes(phrase, recorded, synthetic, is_heard)


def _is_heard(look: SecondLook, takes: list[Sound]) -> bool:
    some = takes[:: -(-len(takes) // _MOST_LOOKS)]
    return sum(bool(look.find(np.pad(take, RATE // 4))) for take in some) >= _HEARD_SHARE * len(
        some
    )


def _synthetic(phrase: str, voices: list[PiperVoice], seed: int) -> list[Sound]:
    require_extra("speak")
    rng, takes = Random(seed), []
    for voice in voices:
        for _ in range(_TAKES_A_VOICE):
            synthesiser = Synthesiser(voice, speed=rng.uniform(0.7, 1.2))
            sound = synthesiser.synthesise(phrase.rstrip(".,?!") + rng.choice(".,?!"))
            size = rng.uniform(0.87, 1.13)  # a larger or smaller speaker
            takes.append(
                take_of(
                    np.pad(resampled(sound, round(size * synthesiser.rate)), RATE // 2),
                    "the phrase",
                )
            )
    return takes
