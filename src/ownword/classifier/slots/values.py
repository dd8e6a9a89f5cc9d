"""The value of a number, a duration or a time of day, as it is said or written in English."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Literal

import pytimeparse2
from text_to_num import alpha2digit

from ownword.text.words import fold, without_accents, words_of

ValueKind = Literal["number", "duration", "time"]

_ONE_IN = 3  # of a slot's examples must have a kind of value, for the slot to be of that kind
_UNIT = r"(seconds|minute|hour|day|week)s?"
# The ways of saying a duration that the library does not know, in the order to rewrite them.
_IDIOMS = [
    (r"^(?:for|in|after|about) | from now$| long$", ""),
    (rf"\b(?:a )?half (?:of )?(?:an? )?{_UNIT}", r"0.5 \1"),
    (rf"\b3 quarters of an? {_UNIT}", r"0.75 \1"),
    (rf"\b(?:a |1 )?quarter (?:of )?(?:an? )?{_UNIT}", r"0.25 \1"),
    (rf"\ban? {_UNIT}", r"1 \1"),
    (r"(\d+) and 0\.", r"\1."),
    (rf"(\d+) {_UNIT} and a half$", r"\1.5 \2"),
    (r" and ", " "),
]
_CLOCK = re.compile(
    r"(?:(?:at|for|by) )?(?:(?:a )?(?P<offset>half|quarter|\d+)(?: minutes?)? (?P<way>past|to) )?"
    r"(?P<hour>\d\d?|noon|midday|midnight)(?:(?:[:. ]| oh? (?=\d\b))(?P<minute>\d\d?))?"
    r"(?: o'? ?clock| noon)?"
    r" ?(?:(?P<early>a\.? ?m|(?:in the|this) morning)"
    r"|(?P<late>p\.? ?m|(?:in the|this) (?:afternoon|evening))|(?P<night>at night|tonight))?"
)
_NAMED = {"noon": 12, "midday": 12, "midnight": 0, "half": 30, "quarter": 15}


def in_figures(text: str) -> str:
    """Folded, and with "twenty-one" as 21."""
    words = re.sub(r"(?<=\w)-(?=[^\W\d])", " ", fold(text)).strip(" .,?!")
    words = re.sub(r"\ba (?=hundred|thousand|million)", "one ", words)
    return str(alpha2digit(words, "en", 0.0))


def plain_words(text: str) -> list[str]:
    """They are the same however it is accented, punctuated or has its numbers written."""
    return words_of(without_accents(in_figures(text)))


def number_of(text: str) -> float | None:
    pattern = r"(?:to |by )?(-|minus |negative )?(\d+(?:,\d{3})*(?:\.\d+)?)( and a half)?"
    found = re.fullmatch(
        pattern + r"(?:st|nd|rd|th| ?%| per ?cent| ?°| degrees?)?", in_figures(text)
    )
    if not found:
        return None
    size = float(found[2].replace(",", "")) + 0.5 * bool(found[3])
    return _plain(-size if found[1] else size)


def duration_of(text: str) -> float | None:
    """In seconds."""
    words = in_figures(re.sub(r"\bsecond\b", "seconds", fold(text)))  # not "2nd"
    for idiom, usual in _IDIOMS:
        words = re.sub(idiom, usual, words)
    has_unit = re.fullmatch(r"\d.*[a-z]", words)  # or "10" would be taken for seconds
    seconds = pytimeparse2.parse(words) if has_unit else None
    return _plain(float(seconds)) if isinstance(seconds, int | float) else None


def time_of(text: str) -> str | None:
    """As "19:30". An hour with nothing to place it, as in "at seven", is taken as it stands."""
    if not (found := _CLOCK.fullmatch(in_figures(text))):
        return None
    hour, minute, offset = (
        _NAMED[part] if part in _NAMED else int(part or 0)
        for part in found.group("hour", "minute", "offset")
    )
    if hour > 23 or minute > 59 or offset > 59 or (found["early"] and hour > 12):
        return None
    if found["early"] or found["late"] or found["night"]:
        is_late = found["late"] or (found["night"] and hour % 12 >= 5)
        hour = hour % 12 + 12 * bool(is_late)
    minutes = (60 * hour + minute + (-offset if found["way"] == "to" else offset)) % (24 * 60)
    return f"{minutes // 60:02}:{minutes % 60:02}"


PARSERS: dict[ValueKind, Callable[[str], float | str | None]] = {
    "number": number_of,
    "duration": duration_of,
    "time": time_of,
}


def kind_named(name: str) -> ValueKind | None:
    """Such as `duration` or `start_time`."""
    last = re.split(r"[_.-]|(?<=[a-z])(?=[A-Z])", name)[-1].lower()
    return next((kind for kind in PARSERS if kind == last), None)


def kinds_of(name: str, texts: Iterable[str]) -> list[ValueKind]:
    """Those that a slot takes, going by its name and its examples. So a song is never a number."""
    texts, named = list(texts), kind_named(name)
    if name.lower().startswith("time") or named == "time":
        return ["time", "duration"]  # as in "at six" and "in an hour"
    firsts = Counter(
        next((kind for kind in PARSERS if PARSERS[kind](text) is not None), None) for text in texts
    )
    usual = (kind for kind in PARSERS if _ONE_IN * firsts[kind] >= len(texts))
    return list(dict.fromkeys([*filter(None, [named]), *usual]))


def value_of(text: str, kinds: Iterable[ValueKind]) -> float | str | None:
    values = (PARSERS[kind](text) for kind in kinds)
    return next((value for value in values if value is not None), None)


def _plain(number: float) -> float:
    return int(number) if number.is_integer() else number
