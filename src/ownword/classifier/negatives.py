"""Negative examples, made from the real ones, to teach "none of these" (outlier exposure)."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ownword.audio.mel import Power
from ownword.classifier.augment import frequency_warped, random_curve, time_stretched
from ownword.classifier.features import BANDS
from ownword.text.tokenizers import Tokenizer

_ALPHABETS = [range(97, 123)] * 4 + [range(0x430, 0x450), range(0x4E00, 0x9000), range(48, 58)]


def gibberish(tokenizer: Tokenizer, rng: Generator) -> str:
    """Tokens in no order, or letters in none, as from another language or a slip of the hand."""
    if rng.random() < 0.5:
        tokens = rng.integers(tokenizer.banned.stop, len(tokenizer), rng.integers(1, 12))
        return tokenizer.decode(tokens.tolist())
    return random_letters(rng)


def random_letters(rng: Generator) -> str:
    letters = _ALPHABETS[rng.integers(len(_ALPHABETS))]
    lengths = rng.integers(2, 9, rng.integers(1, 4))
    words = (rng.integers(letters.start, letters.stop, length) for length in lengths)
    return " ".join("".join(map(chr, word)) for word in words)


def text_negative(example: str, filler: str, rng: Generator) -> str:
    """An example's first words, carried on by others.

    It ends as the example does, or the network would learn to go by the punctuation.
    """
    words, others = example.split(), re.findall(r"[\w']+", filler)
    opening = words[: rng.integers(min(4, len(words) // 2) + 1)]
    ending = example[len(example.rstrip(".?!。")) :]
    return " ".join(opening + others[bool(opening) :]) + ending


def sound_negative(one: Power, others: Sequence[Power], rng: Generator) -> Power:
    """Something that the same person might say, or noise. `others` have another label."""
    makers = [_spliced, _jumbled, _distorted, _patched] * 2 + [_reversed, _blended, _noise]
    make = makers[rng.integers(len(makers))]
    return make(one / one.max(), [other / other.max() for other in others], rng)


def _spliced(one: Power, others: list[Power], rng: Generator) -> Power:
    """The start of one command and the end of another."""
    head, tail = rng.uniform(0.3, 0.5, size=2) * [len(one), len(others[0])]
    return np.concatenate([one[: int(head) + 1], others[0][int(tail) :]])


def _jumbled(one: Power, others: list[Power], rng: Generator) -> Power:
    """Scraps of several, some of them backwards."""
    scraps = []
    for power in [one, *others[: rng.integers(1, len(others) + 1)]]:
        length = 1 + int(len(power) * rng.uniform(0.15, 0.35))
        start = rng.integers(len(power) - length + 1)
        scraps.append(power[start : start + length][:: rng.choice([-1, 1])])
    return time_stretched(np.concatenate(scraps), 3 + int(len(one) * rng.uniform(0.7, 1.2)))


def _distorted(one: Power, _: list[Power], rng: Generator) -> Power:
    """With its resonances moved so far that the vowels are others."""
    shift = random_curve(BANDS, 7, rng)
    return frequency_warped(one, shift / shift.std() * rng.uniform(1.8, 4))


def _patched(one: Power, others: list[Power], rng: Generator) -> Power:
    """With a third to a half of it changed, as in a word that rhymes."""
    length = 1 + int(len(one) * rng.uniform(0.3, 0.55))
    room = len(one) - length
    start = np.clip(rng.integers(-room, 2 * room + 1), 0, room)  # mostly at one end
    part, patched = slice(start, start + length), one.copy()
    if rng.random() < 0.5:
        patch = _distorted(_distorted(one, others, rng), others, rng)[part]
    else:
        patch = time_stretched(_jumbled(others[0], others[1:], rng), length)
    patched[part] = patch * one[part].mean() / patch.mean()
    return patched


def _reversed(one: Power, others: list[Power], rng: Generator) -> Power:
    return one[::-1]


def _blended(one: Power, others: list[Power], rng: Generator) -> Power:
    """Half way to another."""
    share = rng.uniform(0.35, 0.6)
    return one**share * time_stretched(others[0], len(one)) ** (1 - share)


def _noise(one: Power, _: list[Power], rng: Generator) -> Power:
    """A hiss, hum or rumble, which may swell and fade."""
    frames = 3 + int(len(one) * rng.uniform(0.2, 2.5))
    tilt = np.linspace(0, rng.uniform(-6, 6), BANDS)
    colour = tilt + random_curve(BANDS, 6, rng) * rng.uniform(0, 2)
    swell = random_curve(frames, 5, rng) * rng.choice([0, 2])
    flicker = rng.gamma(shape := rng.uniform(1, 8), 1 / shape, (frames, BANDS))
    noise: Power = np.exp(colour + swell[:, None]) * flicker
    return noise
