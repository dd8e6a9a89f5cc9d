"""Which words the model may suggest. It can read and score any others."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import regex
from cleaning import APOSTROPHES, EDITED, Sources
from offensive import CRUDE, OFFENSIVE

from ownword import LanguageModel
from ownword.language.prediction.dictionary import is_real_word
from ownword.text.words import Casing, count_forms, fold, without_accents, words_of

_WORDS = Path(__file__).with_name("words")
_SCOWL_LISTS = regex.compile(
    r"(?:english|american|british(?:_z)?|(?:british_)?variant_1)"
    r"-(?:words|upper|contractions|proper-names)\.(?:[1-5]\d|60)"  # past 60, words are obscure
)
_SMALL_NUMBER = regex.compile(r"[1-9]\d?(?:st|nd|rd|th|[ap]m|0s)?")
_FEWEST_USES = 6  # in typed text, for a word that no proof-read line has
_FEWEST_IF_SHORT = {1: 50_000, 2: 60, 3: 6}  # by length, as a few letters turn up by accident
_FEWEST_IF_NAME, _FEWEST_IF_UNLISTED = 4, 8
_CARE_FLOORS = (3e-5, 4e-6)  # of the commoner words of care, and of the rarer


def read_dictionary(scowl: Path, kind: str = "") -> set[str]:
    """Folded, with and without accents, and less the possessives. "words" leaves out names."""
    lists = [path for path in scowl.glob(f"*{kind}.*") if _SCOWL_LISTS.fullmatch(path.name)]
    text = fold("\n".join(path.read_text("utf-8") for path in lists))
    return {word.removesuffix("'s") for word in f"{text}\n{without_accents(text)}".split()}


def vocabulary(sources: Sources, corpus: str, dictionary: set[str]) -> list[str]:
    """`corpus` is the text that is trained on, which has lost the lines with typos."""
    kept = set(words_of(fold(" ".join(set(corpus.split()))))) - APOSTROPHES.keys()
    texts = {name: "\n".join(lines) for name, lines in sources.items()}
    uses_in = {name: Counter(words_of(fold(text))) for name, text in texts.items()}
    uses, usual = (
        sum(uses_in.values(), Counter()),
        Casing(count_forms("\n".join(texts.values()))).usual,
    )
    informal = set(_uncommented((_WORDS / "informal.txt").read_text("utf-8")).split())

    def is_worth_offering(word: str, form: str) -> bool:
        stem, places = word.removesuffix("'s"), {name for name in sources if word in uses_in[name]}
        if OFFENSIVE.search(word) or CRUDE.fullmatch(stem):
            return False
        if word in informal:
            return True
        if any(map(str.isdigit, word)):  # what others counted says nothing of this person's dose
            return bool(_SMALL_NUMBER.fullmatch(word)) and uses[word] >= _FEWEST_USES
        if uses[stem] < _FEWEST_IF_SHORT.get(len(stem), 0) or (len(stem) == 1 and stem != word):
            return False
        if stem not in dictionary:  # so a fragment, a typo or another language, unless a name
            return not form.islower() and uses[word] >= _FEWEST_IF_UNLISTED and len(places) > 1
        if stem != word or not form.islower():
            return uses[word] >= _FEWEST_IF_NAME
        return uses[word] >= _FEWEST_USES or not places.isdisjoint(EDITED)

    return sorted(
        form for word, form in usual.items() if word in kept and is_worth_offering(word, form)
    )


def care_words() -> dict[str, float]:
    """Words for illness and care, which the public text mostly lacks, each with its floor."""
    tiers = (_WORDS / "care.txt").read_text("utf-8").split("\n# Rarer\n")
    return {
        form: floor
        for tier, floor in zip(tiers, _CARE_FLOORS, strict=True)
        for form in _uncommented(tier).split()
    }


def with_care_words(model: LanguageModel) -> LanguageModel:
    return replace(model, lexicon=model.known_words().with_floors(care_words(), model.tokenizer))


def without_shouting(model: LanguageModel, plain_words: set[str]) -> LanguageModel:
    """A rare word, or a typo, may have been written in capitals often enough to be listed so."""
    known = model.known_words()
    upper = {fold(form) for form in known.forms if form.isupper() and len(form) > 4}
    typos = {word for word in upper.intersection(known.forms) if not is_real_word(word)}
    plain = dict.fromkeys(upper & plain_words, 0.0)
    lexicon = known.without(plain.keys() | typos).with_floors(plain, model.tokenizer)
    return replace(model, lexicon=lexicon)


def _uncommented(text: str) -> str:
    return regex.sub("#.*", "", text)
