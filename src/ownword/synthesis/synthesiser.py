"""What `ownword.load_synthesiser` returns."""

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

import numpy as np
import regex

from ownword.audio.devices import play
from ownword.audio.encoding import Format, encoded
from ownword.audio.mel import Sound
from ownword.audio.resampling import resampled
from ownword.errors import OwnwordError, Template, require
from ownword.output import check_writable, write_atomically
from ownword.synthesis.bank import Bank, playable
from ownword.synthesis.piper import PiperVoice
from ownword.text.files import PathLike, one_line
from ownword.text.words import WORD, fold, starts_sentence

SPEECH_RATE = 24_000
SLOWEST, FASTEST = 0.25, 4.0
MOST_CHARACTERS = 100_000
_LONGEST_PART = 90  # characters, so that the first sound of a long sentence comes soon
_BETWEEN_SENTENCES = 0.25  # seconds
# espeak-ng, which reads for Piper, would say "dollar five".
_MONEY = re.compile(
    r"([$£€])(\d+(?:,\d{3})*)\b(?:((?:\.\d+)? (?:[bm]illion|thousand)\b)|\.(\d\d)\b|(?!\.\d))"
)
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_PEAK = 0.9  # resampling overshoots


@dataclass(frozen=True)
class Synthesiser:
    voice: PiperVoice | None  # with none, only what is banked can be said
    speed: float = 1.0
    volume: float = 1.0
    pronunciations: Mapping[str, str] = field(default_factory=dict)  # words, and how to say each
    bank: Bank = field(default_factory=Bank)

    rate = SPEECH_RATE

    def __post_init__(self) -> None:
        require(SLOWEST <= self.speed <= FASTEST, Template("{speed} must be from 0.25 to 4"))
        require(0 <= self.volume <= 1, Template("{volume} must be from 0 to 1"))
        for word, sounds in self.pronunciations.items():
            check_pronunciation(word, sounds)

    def prepare(self) -> None:
        """Fetch and open the voice now, so that the first text does not wait for that."""
        if self.voice:
            self.voice.open()

    def say(self, text: str, must_stop: Callable[[], bool] = lambda: False) -> None:
        """Through the computer's loudspeaker. It returns when the text has been said."""
        play(self.stream(text), self.rate, must_stop)

    def synthesise(self, text: str) -> Sound:
        """Samples at `rate`."""
        return np.concatenate(list(self.stream(text)))

    def save(self, text: str, path: PathLike, *, force: bool = False) -> None:
        """The suffix sets the format."""
        kind: Any = Path(path).suffix[1:].lower()
        suffixes = ", ".join(f".{each}" for each in get_args(Format))
        require(kind in get_args(Format), f"cannot write {path}", f"end its name with {suffixes}")
        check_writable(Path(path), replace=force)
        write_atomically(Path(path), encoded(self.synthesise(text), self.rate, kind))

    def stream(self, text: str) -> Iterator[Sound]:
        """Part by part, as each is made. A text that cannot be said is refused before any of it."""
        require(len(text) <= MOST_CHARACTERS, f"that is over {MOST_CHARACTERS:,} characters")
        require(WORD.search(text), "there are no words to say")
        whole = self.bank.file_for(one_line(text))
        parts: list[Path | str] = [whole] if whole else list(map(self._part, _sentences(text)))
        return (sound * (_PEAK * self.volume) for sound in self._sounds(parts))

    def _part(self, sentence: str) -> Path | str:
        if file := self.bank.file_for(sentence):
            return file
        if not self.voice:
            raise OwnwordError("there is no natural voice yet")
        said = self._as_pronounced(sentence)
        is_foreign = regex.search(r"(?=\p{L})\P{Latin}", re.sub(r"\[\[.*?]]", "", said))
        require(
            not (is_foreign and self.voice.is_english),
            f"the voice {self.voice.name} reads only the Latin alphabet",
            "choose one for that language",
        )
        return _MONEY.sub(_amount_in_words, said) if self.voice.is_english else said

    def _as_pronounced(self, sentence: str) -> str:
        ways = {fold(word): sounds for word, sounds in self.pronunciations.items()}

        def said(word: regex.Match[str]) -> str:
            name = fold(word[0]).removesuffix("'s")
            return (
                ways.get(fold(word[0]))
                or ways.get(name, word[0][: len(name)]) + word[0][len(name) :]
            )

        return WORD.sub(said, sentence.replace("[", "(").replace("]", ")"))  # [[ opens phonemes

    def _sounds(self, parts: list[Path | str]) -> Iterator[Sound]:
        for place, part in enumerate(parts):
            if place:
                yield np.zeros(round(_BETWEEN_SENTENCES / self.speed * self.rate), np.float32)
            if isinstance(part, Path):
                yield playable(part, self.rate)
            elif voice := self.voice:
                for clause in _clauses(part):
                    for sound in voice.speak(clause, self.speed):
                        yield resampled(sound, voice.rate, self.rate)


def check_pronunciation(word: str, sounds: str) -> None:
    require(WORD.fullmatch(word), f"{word!r} is not one word", "give each word of a name by itself")
    require(
        WORD.search(sounds) and len(sounds) <= _LONGEST_PART,
        f"the way to say {word} must be 1 to {_LONGEST_PART} letters",
        "spell it as it sounds",
    )
    require(not re.search(r"\[\[[^]]* ", sounds), "leave out the spaces between [[ and ]]")


def _amount_in_words(money: re.Match[str]) -> str:
    sign, whole, scale, cents = money.groups("")
    unit = _CURRENCIES[sign] + "s" * (whole + scale != "1")
    return f"{whole}{scale} {unit} {cents.lstrip('0')}".rstrip()


def _sentences(text: str) -> list[str]:
    text = "\n".join(map(one_line, text.splitlines()))
    ends = [gap.end() for gap in re.finditer(r"\s+", text) if starts_sentence(text, gap.end())]
    parts = (text[start:end].strip() for start, end in pairwise([0, *ends, len(text)]))
    return list(filter(WORD.search, parts))


def _clauses(sentence: str) -> list[str]:
    """A long one is cut at its commas, or failing that between words."""
    if len(sentence) <= _LONGEST_PART:
        return [sentence]
    clauses = re.split(r"(?<=[^,;:]{20}[,;:]) ", sentence)
    wrap = textwrap.TextWrapper(_LONGEST_PART, break_on_hyphens=False).wrap
    return [part for clause in clauses for part in wrap(clause)]
