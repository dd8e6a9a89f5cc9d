"""Telling a negated command from the command. A network alone goes by the words that they share.

A negation, with the words after it, is a cue. A label is refused to a text with a cue that none of
its own examples had. So "don't wake me" can still be taught as a way to cancel an alarm.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from ownword.classifier.slots.markup import Slot
from ownword.text.words import fold, words_of

_LONGEST_COMMAND = 30  # words; a longer text is taken for prose
_FILLERS = re.compile(
    r"a|an|the|my|to|you|i|i'd|we|please|ever|just|really|want|need|like|hey|ok|okay|oh|now|"
    r"can|could|would|will|um|uh|er|so|of|in|for|thanks|it|one"
)
_ANY = (
    r"\w+n't|(?:do|does|did|ca|wo|should|would|could|must|is|are)nt|cannot|not|never|no|nope|"
    r"neither|nor|nothing|nobody|none|except|without|avoid|refrain|instead of|forget (?:about|it)|"
    r"(?<= )(?:cancel|scratch) that|(?:stop|quit)(?= \w+ing\b)"
)
# Only what forbids, for a classifier that may be of complaints or reviews.
_FORBIDDING = (
    r"(?<!\bi )(?<!\bwe )(?<!\bthey )(?:don'?t|do not)|(?:don'?t|do not)(?= (?:want|need))"
    r"|^(?:please |no )?never|no need|not to|(?:please|let's|rather|better|you|should|must) not"
    r"|(?:you|we) (?:should|must|did)n'?t|(?:didn't|did not|never) (?:say|said|ask|asked|tell|told)"
)
_OPPOSITES = [
    pair.split("/")
    for pair in [
        *("on/off", "up/down", "open/close", "open/shut", "lock/unlock", "start/stop"),
        *("start/cancel", "set/cancel", "play/pause", "play/stop", "more/less", "raise/lower"),
        *("increase/decrease", "enable/disable", "arm/disarm", "mute/unmute", "add/remove"),
        *("add/delete", "louder/quieter", "warmer/cooler", "brighter/darker", "next/previous"),
        *("activate/deactivate", "connect/disconnect", "left/right", "higher/lower"),
    ]
]
_POLAR = {word for pair in _OPPOSITES for word in pair}


@dataclass(frozen=True)
class Negations:
    is_strict: bool  # for commands: then any negation counts, and so does a word's opposite
    seen: dict[str, list[str]]  # each label's cues, and those of its words that have opposites

    @classmethod
    def learn(cls, examples: Iterable[tuple[str, Sequence[Slot], str]], *, is_strict: bool) -> Self:
        """From each text, with its slots and its label."""
        seen = defaultdict[str, set[str]](set)
        for text, slots, label in examples:
            words = _command_words(text, slots)
            seen[label] |= _cues(words, is_strict) | _POLAR.intersection(words if is_strict else [])
        return cls(is_strict, {label: sorted(cues) for label, cues in seen.items()})

    def forbid(self, text: str, slots: Sequence[Slot], label: str) -> bool:
        words, seen = _command_words(text, slots), self.seen[label]
        if not _cues(words, self.is_strict).issubset(seen):
            return True
        return self.is_strict and any(
            said in words and said not in seen and meant in seen and meant not in words
            for pair in _OPPOSITES
            for said, meant in (pair, pair[::-1])
        )


def is_negated(text: str) -> bool:
    return bool(_cues(words_of(fold(text)), True))


def is_filler(word: str) -> bool:
    return bool(_FILLERS.fullmatch(word))


def opens_with(slot: Slot, text: str) -> bool:
    """Then a negation in it is more likely the command's than part of a title or a message."""
    return all(map(is_filler, words_of(fold(text[: slot.start]))))


def _command_words(text: str, slots: Sequence[Slot]) -> list[str]:
    """Less any slot, such as the title of a song, that has a negation of its own."""
    for slot in reversed(slots):
        if slot.value is not None and is_negated(str(slot.value)) and not opens_with(slot, text):
            text = f"{text[: slot.start]} {text[slot.end :]}"
    return words_of(fold(text))


def _cues(words: list[str], is_strict: bool) -> set[str]:
    if len(words) > _LONGEST_COMMAND and not is_strict:
        return set()
    text, cues = " ".join(words), set()
    for negation in re.finditer(rf"\b(?:{_ANY if is_strict else _FORBIDDING})(?![\w'])", text):
        after = [word for word in text[negation.end() :].split() if not is_filler(word)]
        cues.add(" ".join(["not", *after[:2]]))
    return cues
