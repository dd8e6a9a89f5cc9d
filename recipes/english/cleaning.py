"""Making the public text fit to suggest from: no abuse, no typos, no cast of stock characters."""

import random
from collections import Counter

import regex
from offensive import OFFENSIVE

from ownword.text.words import WORD, Casing, count_forms, fold, words_of

Sources = dict[str, list[str]]

EDITED = ("tatoeba", "tatoeba_wide", "meetings")  # proof-read, unlike the typed chat
_CONTRACTIONS = """
    I'm I've don't doesn't didn't can't won't isn't wasn't aren't weren't haven't hasn't hadn't
    wouldn't couldn't shouldn't that's what's there's he's she's who's how's where's here's
    you're they're you've they've we've you'll they'll it'll you'd they'd would've could've
"""
APOSTROPHES = {fold(word).replace("'", ""): word for word in _CONTRACTIONS.split()}

_MEN = """
    Adam Alex Ali Andrew Ben Brian Carlos Chris Dan David Ed Eric Frank George Harry Henry Jack
    James Jason Jim Joe John Kevin Luis Mark Matt Michael Mike Nick Omar Paul Peter Richard
    Robert Ryan Sam Scott Steve Tim Tom Tony William
"""
_WOMEN = """
    Alice Amy Ann Anna Barbara Beth Carol Claire Diana Elizabeth Emily Emma Fatima Hannah Helen
    Jane Jennifer Jessica Julia Karen Kate Laura Linda Lisa Lucy Maria Mary Michelle Nancy Olivia
    Rachel Rebecca Ruth Sarah Sophie Susan
"""
_PLACES = """
    Amsterdam Atlanta Berlin Boston Chicago Dallas Denver Dublin Edinburgh Houston London Madrid
    Manchester Miami Paris Rome Seattle Sydney Toronto Vancouver
"""
# Tatoeba's writers reuse a few names: "Tom" is in one sentence in seven.
_STAND_INS = {
    name: choices.split()
    for names, choices in [
        ("Tom Ziri Sami Yanni Walid Mennad Fadil", _MEN),
        ("Mary Rima Layla Skura Nuja", _WOMEN),
        ("Boston", _PLACES),
    ]
    for name in names.split()
}
_STOCK_NAME = regex.compile(rf"\b(?:{'|'.join(_STAND_INS)})\b")
_PET_TOPIC = regex.compile(r"Algeri|Algiers|Berber|Kabyl|Amazigh|Tatoeba|Esperanto")


def cleaned(sources: Sources, rng: random.Random) -> Sources:
    sources = {
        name: [line for line in lines if not OFFENSIVE.search(line)]
        for name, lines in sources.items()
    }
    for name in ("tatoeba", "tatoeba_wide"):
        lines = [
            line for line in sources[name] if not _PET_TOPIC.search(line) or rng.random() < 0.1
        ]
        sources[name] = [_recast(line, rng) for line in lines]

    edited = count_forms("\n".join(line for name in EDITED for line in sources[name]))
    chats = [name for name in sources if name not in EDITED]
    typed = count_forms("\n".join(line for name in chats for line in sources[name]))
    casing = Casing(typed + Counter({form: 20 * count for form, count in edited.items()}))
    typos = _typos(typed, edited, casing)
    for name in chats:
        lines = list(map(with_apostrophes, sources[name]))
        lines = [line for line in lines if typos.isdisjoint(words_of(fold(line)))]
        # A few keep their missing capitals, as prompts and text to score may lack them too.
        sources[name] = [casing.restored(line) if rng.random() < 0.9 else line for line in lines]
    return sources


def _recast(line: str, rng: random.Random) -> str:
    """Vary the names. A sentence that opens on one mostly gets a pronoun instead."""
    opener = regex.match(r"(\w+) (?!and\b)", line)
    if opener and opener[1] in _STAND_INS.keys() - {"Boston"} and rng.random() < 0.8:
        line = ("He" if "Tom" in _STAND_INS[opener[1]] else "She") + line[opener.end(1) :]
    cast = {name: rng.choice(_STAND_INS[name]) for name in _STOCK_NAME.findall(line)}
    return _STOCK_NAME.sub(lambda name: cast[name[0]], line)


def with_apostrophes(line: str) -> str:
    return WORD.sub(lambda word: APOSTROPHES.get(word[0].lower(), word[0]), line)


def _typos(typed: Counter[str], edited: Counter[str], casing: Casing) -> set[str]:
    """Words that no proof-read line has, and that are one slip from a far commoner word."""
    counts: Counter[str] = Counter()
    for form, count in (typed + edited).items():
        counts[fold(form)] += count
    known = {fold(form) for form in edited}
    commonest_near: Counter[str] = Counter()
    for word in known:
        for stem in _one_letter_short(word):
            commonest_near[stem] = max(commonest_near[stem], counts[word])

    def is_typo(word: str) -> bool:
        is_name = not casing.usual[word].islower() and counts[word] >= 3
        is_inflection = word.endswith("s") and word[:-1].removesuffix("'") in known
        rival = max(commonest_near[stem] for stem in _one_letter_short(word))
        return not is_name and not is_inflection and rival >= 8 * counts[word]

    return {word for word in counts.keys() - known if len(word) >= 4 and is_typo(word)}


def _one_letter_short(word: str) -> list[str]:
    """Two words share one of these if they differ by a letter or by a swap of two."""
    return [word, *(word[:index] + word[index + 1 :] for index in range(len(word)))]
