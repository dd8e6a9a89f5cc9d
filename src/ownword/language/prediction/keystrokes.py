"""Keystroke savings: the keys that suggestions save a typist who always takes the right one."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from string import ascii_lowercase

from ownword.errors import Template, require
from ownword.text.words import fold, words_of

Suggest = Callable[[str], list[str]]

_MARKS = str.maketrans(".,:/", "    ")  # even those within a number are not typed


@dataclass(frozen=True)
class Keystrokes:
    savings: float  # percent
    pressed: int
    characters: int


def count_keystrokes(suggest: Suggest, lines: Iterable[str], key_errors: float = 0) -> Keystrokes:
    """Each line is typed afresh, in lower case and without punctuation.

    Suggestions show before every key. Picking one costs a key, and types the space after it.
    """
    require(0 <= key_errors <= 1, Template("{key_errors} is a share of the keys, from 0 to 1"))
    rng = random.Random(0)
    pressed = characters = 0
    for line in lines:
        words, typed = words_to_type(line), ""
        for index, word in enumerate(words):
            space = index < len(words) - 1
            hit = "".join(_hit(letter, key_errors, rng) for letter in word)
            pressed += _keys_for(word, hit, space, typed, suggest)
            characters += len(word) + space
            typed += word + " "
    require(characters, "the text holds no words", "give some that does")
    return Keystrokes(100 * (1 - pressed / characters), pressed, characters)


def words_to_type(line: str) -> list[str]:
    return words_of(fold(line).translate(_MARKS))


def _hit(letter: str, key_errors: float, rng: random.Random) -> str:
    is_slip = rng.random() < key_errors
    return rng.choice(ascii_lowercase.replace(letter, "")) if is_slip else letter


def _keys_for(word: str, hit: str, space: bool, before: str, suggest: Suggest) -> int:
    """`hit` is what comes out of typing the word.

    The typist goes on past a slip. If the word has not been offered by its end, they delete back
    to the slip and type the rest again, this time rightly.
    """
    shown = [hit[:length] for length in range(len(word) + 1)]  # before each key
    if hit != word:
        slip = next(at for at in range(len(word)) if hit[at] != word[at])
        shown += [hit[:length] for length in reversed(range(slip, len(word)))]
        shown += [word[:length] for length in range(slip + 1, len(word) + 1)]
    for keys, letters in enumerate(shown[:-1]):
        if word in map(fold, suggest(before + letters)):
            return keys + 1
    return len(shown) - 1 + space
