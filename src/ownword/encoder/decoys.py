"""Inputs that belong to no label, made from those that do. They teach "none of these"."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ownword.encoder.features import BANDS
from ownword.encoder.variation import bands_moved, stretched, wavering
from ownword.inputs.mel import Power
from ownword.inputs.tokenizers import Tokenizer

_ALPHABETS = [range(97, 123)] * 4 + [range(0x430, 0x450), range(0x4E00, 0x9000), range(48, 58)]


def gibberish(tokenizer: Tokenizer, chance: Generator) -> str:
    """Tokens in no order, or letters in none, as from another language or a slip of the hand."""
    if chance.random() < 0.5:
        tokens = chance.integers(tokenizer.banned.stop, len(tokenizer), chance.integers(1, 12))
        return tokenizer.decode(tokens.tolist())
    return random_letters(chance)


def random_letters(chance: Generator) -> str:
    letters = _ALPHABETS[chance.integers(len(_ALPHABETS))]
    lengths = chance.integers(2, 9, chance.integers(1, 4))
    words = (chance.integers(letters.start, letters.stop, length) for length in lengths)
    return " ".join("".join(map(chr, word)) for word in words)


def text_decoy(example: str, filler: str, chance: Generator) -> str:
    """An example's first words, carried on by others.

    It ends as the example does, or the network would learn to go by the punctuation.
    """
    words, others = example.split(), re.findall(r"[\w']+", filler)
    opening = words[: chance.integers(min(4, len(words) // 2) + 1)]
    ending = example[len(example.rstrip(".?!。")) :]
    return " ".join(opening + others[bool(opening) :]) + ending


def sound_decoy(one: Power, others: Sequence[Power], chance: Generator) -> Power:
    """Something that the same person might say, or noise. `others` have another label."""
    makers = [_spliced, _jumbled, _distorted, _patched] * 2 + [_reversed, _blended, _noise]
    make = makers[chance.integers(len(makers))]
    return make(one / one.max(), [other / other.max() for other in others], chance)


def _spliced(one: Power, others: list[Power], chance: Generator) -> Power:
    """The start of one command and the end of another."""
    head, tail = chance.uniform(0.3, 0.5, size=2) * [len(one), len(others[0])]
    return np.concatenate([one[: int(head) + 1], others[0][int(tail) :]])


def _jumbled(one: Power, others: list[Power], chance: Generator) -> Power:
    """Scraps of several, some of them backwards."""
    scraps = []
    for power in [one, *others[: chance.integers(1, len(others) + 1)]]:
        length = 1 + int(len(power) * chance.uniform(0.15, 0.35))
        start = chance.integers(len(power) - length + 1)
        scraps.append(power[start : start + length][:: chance.choice([-1, 1])])
    return stretched(np.concatenate(scraps), 3 + int(len(one) * chance.uniform(0.7, 1.2)))


def _distorted(one: Power, _: list[Power], chance: Generator) -> Power:
    """With its resonances moved so far that the vowels are others."""
    shift = wavering(BANDS, 7, chance)
    return bands_moved(one, shift / shift.std() * chance.uniform(1.8, 4))


def _patched(one: Power, others: list[Power], chance: Generator) -> Power:
    """With a third to a half of it changed, as in a word that rhymes."""
    length = 1 + int(len(one) * chance.uniform(0.3, 0.55))
    room = len(one) - length
    start = np.clip(chance.integers(-room, 2 * room + 1), 0, room)  # mostly at one end
    part, patched = slice(start, start + length), one.copy()
    if chance.random() < 0.5:
        patch = _distorted(_distorted(one, others, chance), others, chance)[part]
    else:
        patch = stretched(_jumbled(others[0], others[1:], chance), length)
    patched[part] = patch * one[part].mean() / patch.mean()
    return patched


def _reversed(one: Power, others: list[Power], chance: Generator) -> Power:
    return one[::-1]


def _blended(one: Power, others: list[Power], chance: Generator) -> Power:
    """Half way to another."""
    share = chance.uniform(0.35, 0.6)
    return one**share * stretched(others[0], len(one)) ** (1 - share)


def _noise(one: Power, _: list[Power], chance: Generator) -> Power:
    """A hiss, hum or rumble, which may swell and fade."""
    frames = 3 + int(len(one) * chance.uniform(0.2, 2.5))
    tilt = np.linspace(0, chance.uniform(-6, 6), BANDS)
    colour = tilt + wavering(BANDS, 6, chance) * chance.uniform(0, 2)
    swell = wavering(frames, 5, chance) * chance.choice([0, 2])
    flicker = chance.gamma(shape := chance.uniform(1, 8), 1 / shape, (frames, BANDS))
    noise: Power = np.exp(colour + swell[:, None]) * flicker
    return noise
