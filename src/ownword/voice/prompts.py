"""What is most worth recording next: everyday phrases, hard sounds and the person's own words."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain, zip_longest
from pathlib import Path

from ownword.text.words import fold, sentences_of, words_of

# Sounds by their usual spellings. That is rough for one word, and good enough over many.
_SPELLINGS = {
    "th": "th",
    "sh": "sh|(?:t|ss)i(?=on)",
    "ch": "t?ch",
    "ng": "ng",
    "j": r"j|dge|ge\b",
    "f": "ph|ff?",
    "k": "ck|c(?![eiy])|k(?!n)|q",
    "s": "ss?|c",
    "g": "gg?(?!h)",
    "h": r"\bh",
    "w": r"\bwh?",
    "ee": "ee|ea",
    "oo": "oo|ew",
    "ay": "ai|ay",
    "ow": "ou|ow",
    **{letter: f"{letter}+" for letter in "bdlmnprtvz"},
}
_SOUND = re.compile("|".join(f"(?P<{name}>{letters})" for name, letters in _SPELLINGS.items()))
_MOST_HARD, _FEWEST_FAILURES, _DOUBT = 5, 2, 5  # the last is added to each sound's count
_MOST_OWN, _FEWEST_USES, _MOST_LINES = 50, 2, 5000
_READABLE = re.compile(r"[A-Za-z][A-Za-z'\u2019, ]{5,60}[.?!]?")


@dataclass(frozen=True)
class Prompt:
    text: str
    reason: str = ""


def everyday_phrases() -> list[str]:
    """The most useful first. Together they have every English sound."""
    return Path(__file__).with_name("phrases.txt").read_text("utf-8").splitlines()


def hard_sounds(hearings: Iterable[tuple[str, str]]) -> list[str]:
    """From texts, each with what was heard. The worst first."""
    counts, failures = Counter[str](), Counter[str]()
    for said, heard in (map(_sounds_in, pair) for pair in hearings):
        counts.update(said)
        for change, start, end, *_ in SequenceMatcher(None, said, heard, False).get_opcodes():
            failures.update(said[start:end] * (change != "equal"))
    failing = [sound for sound, count in failures.items() if count >= _FEWEST_FAILURES]
    failing.sort(key=lambda sound: -failures[sound] / (counts[sound] + _DOUBT))
    return failing[:_MOST_HARD]


def prompts(recorded: Collection[str], hard: Collection[str], lines: list[str]) -> list[Prompt]:
    """Each kind takes its turn. `lines` are the person's writing."""
    done, waiting = set(map(_words, recorded)), dict[tuple[str, ...], Prompt]()
    everyday = [text for text in everyday_phrases() if _words(text) not in done]
    kinds = [[*map(Prompt, everyday)], _for_sounds(everyday, hard), _for_words(lines, recorded)]
    for prompt in filter(None, chain(*zip_longest(*kinds))):
        waiting.setdefault(_words(prompt.text), prompt)
    return list(waiting.values())


def _for_sounds(texts: list[str], hard: Collection[str]) -> list[Prompt]:
    found = {text: [sound for sound in _sounds_in(text) if sound in hard] for text in texts}
    richest = sorted(
        filter(found.get, texts), key=lambda text: -len(found[text]) / len(text) ** 0.5
    )
    return [
        Prompt(
            text,
            f"For the sound “{Counter(found[text]).most_common()[0][0]}”, which is often misheard.",
        )
        for text in richest
    ]


def _for_words(lines: list[str], recorded: Collection[str]) -> list[Prompt]:
    """For each of their commonest words that no other prompt has, a sentence of theirs with it."""
    lines = lines[-_MOST_LINES:]
    counts = Counter(chain(*map(_words, lines)))
    covered = set(chain(*map(_words, [*recorded, *everyday_phrases()])))
    sentences = [each for line in lines for each in sentences_of(line) if _READABLE.fullmatch(each)]
    latest = {word: sentence for sentence in sentences for word in _words(sentence)}
    found: list[Prompt] = []
    for word, count in counts.most_common():
        if count < _FEWEST_USES or len(found) == _MOST_OWN:
            break
        if word in latest and word not in covered:
            written = next(each for each in words_of(latest[word]) if fold(each) == word)
            found.append(Prompt(latest[word], f"For “{written}”, which you often write."))
            covered.update(_words(latest[word]))
    return found


def _sounds_in(text: str) -> list[str]:
    return [str(match.lastgroup) for match in _SOUND.finditer(text.lower())]


def _words(text: str) -> tuple[str, ...]:
    return tuple(words_of(fold(text)))
