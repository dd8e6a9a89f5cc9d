"""Adding recordings to a person's bank of messages."""

import re
from dataclasses import replace
from pathlib import Path

from ownword.audio.encoding import encoded
from ownword.audio.files import Audio, is_recording, read_sound
from ownword.audio.recordings import Clip, clips_beside, find_clips, table_of
from ownword.audio.resampling import resampled
from ownword.audio.vad import speech_in
from ownword.errors import OwnwordError, require, require_extra
from ownword.profile.person import Person
from ownword.synthesis.bank import LONGEST_SECONDS
from ownword.text.files import one_line
from ownword.text.words import WORD

_RATE = 48_000  # so that little of a recording is lost
_RECORDERS_NAME = re.compile(  # such as "REC001", "2026-03-01" or "New Recording 3"
    r".*\d{3}.*|(new|rec|recording|voice|audio|sound|track|memo|take|untitled|[\W\d])*",
    re.IGNORECASE,
)


def bank_clips(person: Person, clips: list[Clip]) -> tuple[list[str], list[OwnwordError]]:
    """The texts of those that were banked, and why each of the others was left out."""
    require_extra("speak", "av")
    texts, failures = [], []
    for clip in clips:
        try:
            require(WORD.search(clip.text), f"{clip.name} has no text", "name it with what it says")
            person.bank.add(_as_wav(clip.audio, clip.name), clip.text)
            texts.append(clip.text)
        except OwnwordError as error:
            failures.append(error)
    return texts, failures


def clips_to_bank(path: Path, text: str | None = None) -> list[Clip]:
    """As `enroll` takes them. A recording with no text beside it is known by its name."""
    if is_recording(path):
        return [Clip(str(path), path, one_line(text or _text_in_name(path)))]
    require(text is None, "a text goes with one recording, and not with a folder")
    if table_of(path):
        return find_clips(path)
    return [
        clip if clip.text_file else replace(clip, text=_text_in_name(Path(clip.name)))
        for clip in clips_beside(path)
    ]


def _text_in_name(path: Path) -> str:
    # Less a place in a list, as in "01 " or "12 - ", and the number of a copy.
    name = re.sub(r"^(0\d+[ _.-]+|\d+ ?[.-] )| ?\(\d+\)$", "", path.stem).replace("_", " ")
    return "" if _RECORDERS_NAME.fullmatch(name) else one_line(name)


def _as_wav(audio: Audio, name: str) -> bytes:
    sound = read_sound(audio, LONGEST_SECONDS, _RATE)
    require(speech_in(resampled(sound, _RATE)), f"{name} is silent, or only noise")
    return encoded(sound, _RATE)
