"""A person's recordings, checked, and divided into those to learn from and to be judged on."""

import hashlib
import logging
from dataclasses import dataclass
from datetime import datetime
from random import Random

import numpy as np

from ownword.errors import OwnwordError, require
from ownword.inputs.audio import read_sound
from ownword.inputs.mel import HOP, RATE, Sound
from ownword.inputs.recordings import Clip
from ownword.inputs.words import fold, without_accents, words_of
from ownword.voice.pauses import LONGEST_SECONDS, speech_in

_LONGEST_WITH_PAUSES, _MOST_HOURS = 120, 4  # seconds a clip; and in all, as they stay in memory
_FEWEST_CLIPS = 3
_HELD_OUT, _MOST_HELD_OUT = 0.15, 24
_MOST_LETTERS_A_SECOND = 55  # of sound; a short word, quickly said, can reach 50
_CLIPPED = 0.01  # of the samples are at the peak; in whole speech, under a sixth as many

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    sound: Sound  # with its pauses shortened
    text: str
    date: datetime | None
    sounding_seconds: float  # without the quiet that is kept around each sound

    @property
    def seconds(self) -> float:
        return len(self.sound) / RATE


def usable_samples(clips: list[Clip]) -> list[Sample]:
    """Each clip that is left out is named, with the reason."""
    samples: dict[bytes, Sample] = {}
    seconds = 0.0
    for clip in clips:
        try:
            sample = checked(clip)
            first = samples.setdefault(hashlib.sha256(sample.sound.data).digest(), sample)
            require(first is sample, f"{clip.name} is a copy of {first.name}")
        except OwnwordError as error:
            log.warning("Skipped: %s", error)
            continue
        seconds += sample.seconds
        too_much = f"there are over {_MOST_HOURS} hours of recordings; give the latest or best"
        require(seconds <= _MOST_HOURS * 3600, too_much)
    require(
        len(samples) >= _FEWEST_CLIPS,
        f"{len(samples)} of the recordings can be used, and at least {_FEWEST_CLIPS} are needed; "
        "`ownword phrases` prints some to read",
    )
    return list(samples.values())


def divided(samples: list[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Every other one of the newest is held out, so that today's voice is both learnt and judged.

    The very newest is learnt. The same recordings are always divided alike.
    """
    order = Random(0).sample(samples, len(samples))
    order.sort(key=lambda sample: sample.date.timestamp() if sample.date else 0, reverse=True)
    count = min(max(round(_HELD_OUT * len(samples)), 1), _MOST_HELD_OUT)
    held_out = order[1 : 2 * count : 2]
    return [sample for sample in samples if sample not in held_out], held_out


def checked(clip: Clip) -> Sample:
    """Refuses one that is unfit to learn from."""
    letters = without_accents(fold("".join(words_of(clip.text))))
    require(letters.isascii() and letters, f"the text of {clip.name} is not English words")
    sound = read_sound(clip.audio, _LONGEST_WITH_PAUSES)
    if not (speech := speech_in(sound)):
        raise OwnwordError(f"{clip.name} is silent, or only noise")
    sample = Sample(
        clip.name, speech.sound, clip.text, clip.date, speech.is_loud.sum() * HOP / RATE
    )
    require(
        sample.seconds <= LONGEST_SECONDS,
        f"{clip.name} has over {LONGEST_SECONDS} seconds of speech; split it and its text",
    )
    require(
        len(letters) <= _MOST_LETTERS_A_SECOND * sample.sounding_seconds,
        f"{clip.name} is too short for its text; it may have been cut off",
    )
    # A distorted word is still the person's word, and may not be possible to record again.
    size = np.abs(sample.sound)
    if np.mean(size > 0.97 * min(size.max(), 1)) > _CLIPPED:  # resampling overshoots a flat top
        log.warning("%s is clipped; it is used, but record more quietly.", clip.name)
    return sample
