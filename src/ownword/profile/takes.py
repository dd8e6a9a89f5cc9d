"""Checking a recording when it is made, while it can still be made again."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from ownword.audio.files import Audio, read_sound
from ownword.audio.recordings import Clip
from ownword.audio.vad import Speech, speech_in, voiced_seconds
from ownword.errors import OwnwordError, require
from ownword.profile.filestore import FileStore
from ownword.profile.person import Person
from ownword.synthesis.bank import LONGEST_SECONDS
from ownword.voice.data import utterance_of
from ownword.wake.takes import check_phrase, take_of

_LEAST_SHARE = 0.6  # of the earlier take's speech; with less, a new one is likely a fragment
_LEAST_VOICED = 0.15  # seconds; a take with less was whispered
_CLICKS = 22  # frames of sound, as from the two presses of a button


class UnfitTakeError(OwnwordError):
    """It is of no use, and nor is sending it again."""


@dataclass(frozen=True)
class Take:
    id: str  # of the one that counts now
    remark: str = ""


def add_take(
    person: Person, store: FileStore, wav: bytes, text: str, replaces: str | None = None
) -> Take:
    """One that is of no use is refused. Of two takes, the worse goes to Deleted."""
    require(wav[:4] + wav[8:12] == b"RIFFWAVE", "that is not a WAV file", "record it again")
    if not find_spec("av"):  # nothing can judge it yet, so nothing makes way for it
        return Take(store.add(wav, text))
    try:
        speech = _speech_of(wav)
        if store is person.recordings:
            utterance_of(Clip("that take", wav, text))
        elif store is person.wake:
            check_phrase(text)
            take_of(wav, "that take")
    except OwnwordError as error:
        raise UnfitTakeError(error.cause, *error.remedies) from error
    with person.lock:
        earlier = next((item for item in store.kept() if item.id == replaces), None)
        id = store.add(wav, text)
        if not earlier or earlier.id == id:
            return Take(id)
        if _is_fragment(speech, store.path(earlier.id)):
            store.delete(id)
            remark = "It has far less speech than the earlier take, so that one stays."
            return Take(earlier.id, f"{remark} This one is under Deleted, in My data.")
        store.delete(earlier.id)
    return Take(id, "The earlier take is under Deleted, in My data.")


def _speech_of(audio: Audio) -> Speech:
    speech = speech_in(read_sound(audio, LONGEST_SECONDS))
    if not speech:
        raise OwnwordError("that take is silent, or only noise")
    has_voice = speech.is_loud.sum() > _CLICKS or voiced_seconds(speech.sound) >= _LEAST_VOICED
    require(has_voice, "that take has only a click or a knock")
    return speech


def _is_fragment(speech: Speech, earlier: Path) -> bool:
    try:
        whole = _speech_of(earlier)
    except OwnwordError:
        return False
    if (voiced := voiced_seconds(whole.sound)) >= _LEAST_VOICED:
        return voiced_seconds(speech.sound) < _LEAST_SHARE * voiced
    return bool(speech.is_loud.sum() < _LEAST_SHARE * whole.is_loud.sum())
