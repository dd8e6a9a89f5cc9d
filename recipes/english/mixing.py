"""How often each line is seen in a pass."""

import math
import random
from collections import Counter
from collections.abc import Iterator

import regex
from cleaning import Sources

from ownword.text.words import Casing, count_forms, fold, words_of

MESSAGES = "aac"  # the source that is most like what the model is for
_COPIES = {
    MESSAGES: 13,
    "chitchat": 3.5,
    "tatoeba": 3,
    "goemotions": 3,
    "meetings": 2.6,
    "tatoeba_wide": 2.6,
    "selfdialogue": 1.6,  # the largest, but all on films, music and sport
    "casino": 1,  # all on food, water and firewood
}
_UNPUNCTUATED = 0.45  # people who pay for every key leave out commas and full stops
_INNER_PUNCTUATION = regex.compile(r"[^\w\s'].*\w")


def mixed(sources: Sources, rng: random.Random) -> Iterator[str]:
    everything = "\n".join(line for lines in sources.values() for line in lines)
    casing = Casing(count_forms(everything))
    leaning = word_leanings(fold("\n".join(sources[MESSAGES])), fold(everything))
    sentences = Counter(map(_bare, regex.split(r"[.!?]\s|\n", everything)))
    for name, lines in sources.items():
        for line in lines:
            if not (words := words_of(fold(line))):
                continue
            copies = _COPIES[name]
            if name != MESSAGES:
                copies *= math.exp(sum(map(leaning.__getitem__, words)) / (len(words) + 2))
                # Repeated lines were removed from the sources, which leaves "Thank you." as rare
                # as any other. Its uses within longer lines show how common it is.
                copies *= sentences[_bare(line)] ** 0.8 or 1
            for _ in range(int(copies + rng.random())):
                if _INNER_PUNCTUATION.search(line) and rng.random() < _UNPUNCTUATED:
                    yield casing.unpunctuated(line) + line[len(line.rstrip(".!?")) :]
                else:
                    yield line


def word_leanings(messages: str, everything: str) -> dict[str, float]:
    """For each word, the log of how much likelier everyday messages make it."""
    own, general = Counter(words_of(messages)), Counter(words_of(everything))
    scale = general.total() / own.total()
    return {
        word: math.log(0.6 + 0.4 * min(scale * own[word] / count, 20))
        for word, count in general.items()
    }


def _bare(sentence: str) -> str:
    return fold(sentence).strip(" .!?")
