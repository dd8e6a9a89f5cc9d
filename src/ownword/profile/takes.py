"""Checking a recording when it is made, while it can still be made again."""

from dataclasses import dataclass
from importlib.util import find_spec

from ownword.audio.recordings import Clip
from ownword.audio.vad import voiced_seconds
from ownword.errors import OwnwordError, require
from ownword.profile.person import Person
from ownword.voice.data import Utterance, utterance_of

_LEAST_SHARE = 0.6  # of the earlier take's speech; with less, a new one is likely a fragment
_LEAST_VOICED = 0.15  # seconds; a take with less was whispered


class UnfitTakeError(OwnwordError):
    """Training would skip it, so there is no use in sending it again."""


@dataclass(frozen=True)
class Take:
    id: str  # of the one that counts now
    remark: str = ""


def add_take(person: Person, wav: bytes, text: str, replaces: str | None = None) -> Take:
    """One that training would skip is refused. Of two takes, the worse goes to Deleted."""
    require(wav[:4] + wav[8:12] == b"RIFFWAVE", "that is not a WAV file", "record it again")
    store = person.recordings
    if not find_spec("av"):  # nothing can judge it yet, so nothing makes way for it
        return Take(store.add(wav, text))
    try:
        utterance = utterance_of(Clip("that take", wav, text))
    except OwnwordError as error:
        raise UnfitTakeError(error.cause, *error.remedies) from error
    with person.lock:
        earlier = next((item for item in store.kept() if item.id == replaces), None)
        id = store.add(wav, text)
        if not earlier or earlier.id == id:
            return Take(id)
        if _is_fragment(utterance, Clip("", store.path(earlier.id), earlier.caption)):
            store.delete(id)
            remark = "It has far less speech than the earlier take, so that one stays."
            return Take(earlier.id, f"{remark} This one is under Deleted, in My data.")
        store.delete(earlier.id)
    return Take(id, "The earlier take is under Deleted, in My data.")


def _is_fragment(utterance: Utterance, earlier: Clip) -> bool:
    try:
        whole = utterance_of(earlier)
    except OwnwordError:
        return False
    if (voiced := voiced_seconds(whole.audio)) >= _LEAST_VOICED:
        return voiced_seconds(utterance.audio) < _LEAST_SHARE * voiced
    return utterance.sounding_seconds < _LEAST_SHARE * whole.sounding_seconds
