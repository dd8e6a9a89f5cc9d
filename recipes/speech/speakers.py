"""Simulated speakers: a Piper voice, with consistent errors of articulation, pace and breath."""

import re
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np

from ownword.audio.mel import RATE, Sound
from ownword.audio.resampling import resampled
from ownword.synthesis.piper import PiperVoice

Error = tuple[str, str]  # a pattern of phonemes, and what is said in its place

_END = "(?![^ ,.?!])"  # of a word
# What each sound may turn into: stopping, fronting, backing, gliding, wrong voicing, a leak
# through the nose, a closure that is not quite made, a centred vowel, or nothing at all.
_SUBSTITUTES = {
    "tʃ": ["ʃ", "t", "ts", "s", "dʒ"],
    "dʒ": ["ʒ", "d", "j", "tʃ", "z"],
    "aɪ": ["ɑː", "a", "əɪ", "ɔɪ"],
    "eɪ": ["ɛ", "iː", "aɪ", "ə"],
    "əʊ": ["ɔː", "ɒ", "ə", "uː"],
    "aʊ": ["a", "ɑː", "əʊ"],
    "iː": ["ɪ", "eɪ", "ə", "ɛ"],
    "uː": ["ʊ", "əʊ", "ə", "ɔː"],
    "ɜː": ["ʌ", "ɔː", "ɑː"],
    "ɔː": ["ɒ", "ɑː", "əʊ"],
    "s(?=[ptkmnlw])": ["", "h", "ʃ"],
    "(?<=[pbkɡf])l": ["", "w", "əl"],
    "(?<=[pbtdkɡfθ])ɹ": ["", "w", "əɹ"],
    f"[td]{_END}": ["", "ʔ", "n", "ə"],
    f"[sz]{_END}": ["", "h", "t", "θ"],
    f"[pbkɡ]{_END}": ["", "ʔ", "h"],
    f"l{_END}": ["", "ʊ", "ə"],
    f"[nm]{_END}": ["", "ŋ", "d"],
    "p": ["b", "f", "m", "h", "t"],
    "b": ["p", "m", "v", "w", "d"],
    "t": ["d", "k", "s", "n", "h", "θ"],
    "d": ["t", "n", "ɡ", "ð", "l", "j"],
    "k": ["t", "ɡ", "h", "ŋ", "x", ""],
    "ɡ": ["d", "k", "ŋ", "j", "", "h"],
    "f": ["p", "v", "h", "θ", "b", "w"],
    "v": ["b", "f", "w", "m", ""],
    "θ": ["f", "t", "s", "h", "d"],
    "ð": ["d", "v", "z", "n", "l", ""],
    "s": ["t", "θ", "ʃ", "z", "h", "d"],
    "z": ["d", "s", "ð", "ʒ", "n"],
    "ʃ": ["s", "t", "ʒ", "h", "tʃ"],
    "ɹ": ["w", "l", "", "j", "v"],
    "l": ["w", "j", "n", "", "ɹ", "d"],
    "m": ["b", "n", "w"],
    "n": ["d", "l", "m", "ŋ"],
    "ŋ": ["n", "ɡ", ""],
    "w": ["v", "", "m"],
    "h": ["", "x", "k"],
    "j": ["", "l", "ʒ"],
    "(?<![aeɔ])ɪ": ["iː", "ə", "ɛ"],
    "ɛ": ["a", "ɪ", "ʌ"],
    "a": ["ɛ", "ʌ", "ɑː"],
    "ɒ": ["ʌ", "ɔː", "a"],
    "ʌ": ["a", "ɒ", "ɜː"],
}


def errors(*, held_out: bool) -> dict[str, list[str]]:
    """One substitute of each sound, drawn by lot, is kept for the benchmark and never learnt."""
    rng = Random(0)
    drawn = {sound: rng.choice(choices) for sound, choices in _SUBSTITUTES.items()}
    return {
        sound: [each for each in choices if (each == drawn[sound]) == held_out]
        for sound, choices in _SUBSTITUTES.items()
    }


def some_errors(choices: dict[str, list[str]], count: int, rng: Random) -> list[Error]:
    chosen = rng.sample(list(choices), count)
    return [(sound, rng.choice(choices[sound])) for sound in choices if sound in chosen]


@dataclass(frozen=True)
class Speaker:
    voice: str  # a Piper voice's name
    errors: list[Error]
    consistency: float = 0.85  # the chance that an error is made
    slowness: float = 1.0  # as a factor on each sound's length
    unevenness: float = 0.6  # Piper's noise in those lengths
    breathlessness: float = 0.0  # the chance of a breath after a word
    size: float = 1.0  # of the vocal tract; a larger one sounds deeper

    def say(self, text: str, rng: Random) -> Sound:
        from piper_tts import SynthesisConfig

        voice, parts = _voice(self.voice), []
        sentences = " ".join(map("".join, voice.phonemize(text)))
        for group in self._breath_groups(self._misspoken(sentences, rng), rng):
            length = self.slowness / self.size * rng.uniform(0.9, 1.1)
            pace = SynthesisConfig(length_scale=length, noise_w_scale=self.unevenness)
            samples = voice.phoneme_ids_to_audio(voice.phonemes_to_ids(list(group)), pace)
            sound = resampled(samples, round(voice.config.sample_rate / self.size))
            parts += [_breath(rng), sound * (0.4 / np.abs(sound).max())]
        return np.pad(np.concatenate(parts[1:]), RATE // 5)

    def _misspoken(self, phonemes: str, rng: Random) -> str:
        def said(match: re.Match[str]) -> str:
            is_wrong = match.lastindex and rng.random() < self.consistency
            return self.errors[match.lastindex - 1][1] if is_wrong else match[0]

        return re.sub("|".join(f"({sound})" for sound, _ in self.errors), said, phonemes)

    def _breath_groups(self, phonemes: str, rng: Random) -> list[str]:
        def gap(_: re.Match[str]) -> str:
            return ",\n" if rng.random() < self.breathlessness else " "

        return re.sub(" +", gap, phonemes.strip()).splitlines()


def _breath(rng: Random) -> Sound:
    length = round(rng.uniform(0.15, 0.6) * RATE)
    hiss = np.random.default_rng(rng.getrandbits(32)).standard_normal(length)
    soft = np.convolve(hiss, np.hanning(rng.randint(5, 12)), "same") * np.hanning(length)
    return (soft * 10 ** rng.uniform(-3.5, -2.2)).astype(np.float32)


@cache
def _voice(name: str):
    return PiperVoice.find(name).open(parallel=False)  # training has the other cores
