"""A person's recordings, checked, and divided into those to learn from and to be judged on."""

import hashlib
import logging
from dataclasses import dataclass
from random import Random

import numpy as np

from ownword.audio.files import read_sound
from ownword.audio.mel import HOP, RATE, Sound
from ownword.audio.recordings import Clip
from ownword.audio.vad import LONGEST_SECONDS, speech_in
from ownword.errors import OwnwordError, Template, require
from ownword.text.words import fold, without_accents, words_of
from ownword.training.holdout import split

_LONGEST_WITH_PAUSES, _MOST_HOURS = 120, 4  # seconds a clip; and in all, as they stay in memory
_FEWEST_CLIPS, MOST_CORRECTIONS = 3, 20
_HELD_OUT, _MOST_HELD_OUT = 0.15, 24
_MOST_LETTERS_A_SECOND = 55  # of sound; a short word, quickly said, can reach 50
_BEYOND_PAUSES, _LONGEST_PAUSE = 0.5, 5.0  # seconds
_CLIPPED = 0.01  # of the samples are at the peak; in whole speech, under a sixth as many

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Utterance(Clip):
    """A clip that has been decoded, and found fit to learn from."""

    audio: Sound  # with its pauses shortened
    longest_pause: float = 0.0  # in seconds, before it was shortened

    @property
    def seconds(self) -> float:
        return len(self.audio) / RATE


def usable_utterances(clips: list[Clip], fewest: int = _FEWEST_CLIPS) -> list[Utterance]:
    """Each clip that is left out is named, with the reason."""
    utterances: dict[bytes, Utterance] = {}
    seconds = 0.0
    for clip in clips:
        try:
            utterance = utterance_of(clip)
            first = utterances.setdefault(hashlib.sha256(utterance.audio.data).digest(), utterance)
            require(first is utterance, f"{clip.name} is a copy of {first.name}")
        except OwnwordError as error:
            log.warning("Skipped: %s", error)
            continue
        seconds += utterance.seconds
        require(
            seconds <= _MOST_HOURS * 3600,
            f"there are over {_MOST_HOURS} hours of recordings",
            "give the latest or best",
        )
    require(
        len(utterances) >= fewest,
        f"{len(utterances)} of the recordings can be used, and at least {fewest} "
        f"{'are' if fewest > 1 else 'is'} needed",
        Template("{phrases()} gives some to read"),
    )
    return list(utterances.values())


def usual_pause(utterances: list[Utterance]) -> float:
    """Longer than nearly all that were made within a phrase."""
    longest = np.quantile([each.longest_pause for each in utterances], 0.85, method="lower")
    return round(min(float(longest) + _BEYOND_PAUSES, _LONGEST_PAUSE), 1)


def split_by_date(utterances: list[Utterance]) -> tuple[list[Utterance], list[Utterance]]:
    """Every other one of the newest is held out, so that today's voice is both learnt and judged.

    The very newest is learnt. The same recordings are always divided alike.
    """
    order = Random(0).sample(utterances, len(utterances))
    order.sort(
        key=lambda utterance: utterance.date.timestamp() if utterance.date else 0, reverse=True
    )
    count = min(max(round(_HELD_OUT * len(utterances)), 1), _MOST_HELD_OUT)
    held_out = order[1 : 2 * count : 2]
    return split(utterances, held_out)[0], held_out


def utterance_of(clip: Clip) -> Utterance:
    """Refuses one that is unfit to learn from."""
    letters = without_accents(fold("".join(words_of(clip.text))))
    require(letters.isascii() and letters, f"the text of {clip.name} is not English words")
    sound = read_sound(clip.audio, _LONGEST_WITH_PAUSES)
    if not (speech := speech_in(sound)):
        raise OwnwordError(f"{clip.name} is silent, or only noise")
    sounding = speech.is_loud.sum() * HOP / RATE
    utterance = Utterance(
        clip.name, speech.sound, clip.text, clip.date, longest_pause=speech.longest_pause()
    )
    require(
        utterance.seconds <= LONGEST_SECONDS,
        f"{clip.name} has over {LONGEST_SECONDS} seconds of speech",
        "split it and its text",
    )
    require(
        len(letters) <= _MOST_LETTERS_A_SECOND * sounding,
        f"{clip.name} is too short for its text",
        "it may have been cut off",
    )
    # A distorted word is still the person's word, and may not be possible to record again.
    size = np.abs(utterance.audio)
    if (
        np.mean(size > 0.97 * min(float(size.max()), 1)) > _CLIPPED
    ):  # resampling overshoots a flat top
        log.warning("%s is clipped; it is used, but record more quietly.", clip.name)
    return utterance
