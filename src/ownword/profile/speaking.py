"""How a person is to sound: their chosen voice, their pronunciations and their banked messages."""

from contextlib import suppress

from ownword.errors import OwnwordError
from ownword.profile.person import Person
from ownword.synthesis.bank import Bank
from ownword.synthesis.piper import VOICES, PiperVoice
from ownword.synthesis.synthesiser import Synthesiser, check_pronunciation
from ownword.text.files import one_line
from ownword.text.words import fold

NATURAL = "natural:"  # begins the setting for one of Piper's voices; any other is a browser's


def chosen_voice(person: Person) -> PiperVoice | None:
    """Only by its short name, as an imported setting must not lead to a file or a download."""
    name = str(person.settings.read().get("voice")).removeprefix(NATURAL)
    return PiperVoice.find(name) if name in VOICES else None


def synthesiser_for(person: Person, voice: PiperVoice | None) -> Synthesiser:
    with person.lock:
        banked = [(item.caption, person.bank.path(item.id)) for item in person.bank.kept()]
    settings, ways = person.settings.read(), pronunciations_of(person)
    with suppress(OwnwordError, TypeError):  # an import, or an editor, may have left anything
        speed, volume = settings.get("speed", 1), settings.get("volume", 1)
        return Synthesiser(voice, speed, volume, ways, Bank(banked))
    return Synthesiser(voice, pronunciations=ways, bank=Bank(banked))


def pronunciations_of(person: Person) -> dict[str, str]:
    ways = {}
    for word, sounds in person.pronunciations.read().items():
        with suppress(OwnwordError, TypeError):
            check_pronunciation(word, sounds)
            ways[word] = sounds
    return ways


def set_pronunciation(person: Person, word: str, sounds: str) -> None:
    """No sounds remove it."""
    word, sounds = one_line(word), one_line(sounds)
    if sounds:
        check_pronunciation(word, sounds)
    with person.pronunciations.changing() as ways:
        for other in [each for each in ways if fold(each) == fold(word)]:
            del ways[other]
        ways |= {word: sounds} if sounds else {}
