"""Real English words, whether or not a model would suggest them."""

import gzip
from functools import cache
from pathlib import Path

DICTIONARY = Path(__file__).with_name("dictionary.txt.gz")  # made by recipes/english
_FLOORS = (5e-5, 2e-6)  # of the common swear words, and of the rest


def is_real_word(word: str) -> bool:
    """Of a folded word."""
    return f"\n{word}\n" in _dictionary()


def begins_swear_word(letters: str) -> bool:
    return any(word.startswith(letters) for word in swear_words())


@cache
def swear_words() -> dict[str, float]:
    """Each with the probability to offer it at. There are no slurs among them."""
    tiers = Path(__file__).with_name("swearing.txt").read_text("utf-8").split("\n\n")
    return {
        word: floor for tier, floor in zip(tiers, _FLOORS, strict=True) for word in tier.split()
    }


@cache
def _dictionary() -> str:
    """As one string, which is searched in less time than a set would take to make."""
    return gzip.decompress(DICTIONARY.read_bytes()).decode()
