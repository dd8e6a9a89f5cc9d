"""Which words the model may suggest. It can read and score any others."""

from collections import Counter
from pathlib import Path

import regex
from cleaning import APOSTROPHES, EDITED, Sources
from offensive import CRUDE, OFFENSIVE

from ownword.inputs.words import Casing, count_forms, fold, words_of

# Words for illness and care, many of which the public text lacks.
_CARE = Path(__file__).with_name("care.txt")
_FEWEST_USES = 6  # in typed text, for a word that no proof-read line has
_FEWEST_IF_SHORT = 25  # nearly any three letters turn up by accident
# Errors so common that the proof-read lines have them too.
_MISSPELT = """
    acutally aint alot becasue daugther flase foward freind jessicas jewlery kicthen leats noone
    occured pauls poeple produ seperate thatll unfortunatley wether
"""


def vocabulary(sources: Sources, corpus: str) -> list[str]:
    """`corpus` is the text that is trained on, which has lost the lines with typos."""
    kept = set(words_of(fold(" ".join(set(corpus.split())))))
    kept -= {*APOSTROPHES, *_MISSPELT.split()}
    text = "\n".join(line for lines in sources.values() for line in lines)
    uses, usual = Counter(words_of(fold(text))), Casing(count_forms(text)).usual
    words_in = {name: set(words_of(fold("\n".join(sources[name])))) for name in EDITED}
    edited = set.union(*words_in.values())
    commonest_jumble = {"".join(sorted(word)): count for word, count in uses.most_common()[::-1]}

    def is_worth_offering(word: str) -> bool:
        if OFFENSIVE.search(word) or CRUDE.fullmatch(word.removesuffix("'s")):
            return False
        if word in edited:  # one seen once may be a far-off name, or cut short by a speaker
            is_plain = regex.fullmatch("[a-z]{4,}", usual.get(word, ""))
            return uses[word] > 1 or bool(is_plain and word not in words_in["meetings"])
        is_jumbled = commonest_jumble["".join(sorted(word))] > 200 * uses[word]  # "teh"
        is_drawn_out = regex.search(r"(.)\1\1", word)  # "sooo"
        fewest = _FEWEST_IF_SHORT if len(word) < 4 else _FEWEST_USES
        return uses[word] >= fewest and not is_jumbled and not is_drawn_out

    words = [form for word, form in usual.items() if word in kept and is_worth_offering(word)]
    return sorted({*words, *_CARE.read_text(encoding="utf-8").split()})
