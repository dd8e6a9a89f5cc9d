"""What counts as a word, where sentences begin, and which capitals a word takes."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Mapping
from itertools import pairwise
from random import Random

import regex

_LETTERS = r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*"
# Apostrophes, the invisible joiners of Persian and Hindi, and the marks in 2.5, 7:30 and 120/80.
_JOINER = r"(?:['\u2019\u200c\u200d]|(?<=\d)[.,:/](?=\d))"
WORD = regex.compile(rf"{_LETTERS}(?:{_JOINER}{_LETTERS})*")
GAP = "…"  # stands where something was taken out, so that nothing is learnt across it

_ABBREVIATION = r"\b(?i:mr|mrs|ms|dr|prof|st|vs|\p{L}\.\p{L})"
_FULL_STOP = rf"[.!?](?<!{_ABBREVIATION}\.|\.\.)['\"\p{{Pf}}\p{{Pe}}]*\s"
_BREAK = rf"(?:\A|\n|{_FULL_STOP})[\s'\"\p{{Pi}}\p{{Ps}}¿¡]{{0,16}}"
_BREAK_BEFORE = regex.compile(_BREAK, regex.REVERSE)
_FIRST_WORD = regex.compile(rf"{_BREAK}({WORD.pattern})")

_PLAIN = str.maketrans("øØłŁđĐıðþ", "oOlLdDidt") | str.maketrans(
    {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)
_RARE_FORM = 0.03  # of a word's uses; below this, a way of writing it is taken for a slip
_LONGEST_ACRONYM = 5  # letters; a longer word that is known is in capitals for emphasis
_UNPUNCTUATED = 0.6  # of the lines of someone who pays for every key


def fold(text: str) -> str:
    """The spelling under which all ways of writing a word are the same word."""
    return text.lower().replace("\u2019", "'")


def without_accents(text: str) -> str:
    """Also spells out letters such as "ø" and "ß", which have no plain form in Unicode."""
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", text)).translate(_PLAIN)


def words_of(text: str) -> list[str]:
    return WORD.findall(text)


def spoken(text: str) -> str:
    """Its folded words, which are the same however it is punctuated."""
    return " ".join(words_of(fold(text)))


def without_words(text: str, unwanted: Container[str]) -> str:
    """With a gap for each. `unwanted` holds folded words."""
    if not unwanted:
        return text
    return WORD.sub(lambda word: GAP if fold(word[0]) in unwanted else word[0], text)


def between_gaps(lines: Iterable[str]) -> list[str]:
    """The parts of the lines that run unbroken."""
    return [part.strip() for line in lines for part in line.split(GAP) if WORD.search(part)]


def starts_sentence(text: str, position: int) -> bool:
    return bool(_BREAK_BEFORE.match(text, endpos=position))


def sentences_of(line: str) -> list[str]:
    starts = [word.start() for word in WORD.finditer(line) if starts_sentence(line, word.start())]
    return [line[start:end].strip() for start, end in pairwise([*starts, len(line)])]


def capitalised(word: str) -> str:
    return word.capitalize() if word.islower() else word  # "iPhone" stays as it is


def opens_in_capitals(text: str) -> bool:
    """Whether sentences do as a rule, unlike those of a list of names or a lower-cased corpus."""
    openers = _FIRST_WORD.findall(text[:100_000])
    return 2 * sum(word.islower() for word in openers) <= len(openers)


def count_forms(text: str, known: Casing | None = None) -> Counter[str]:
    """How often each word is written each way. A capital that opens a sentence is no evidence.

    With `known`, words take their capitals from it, unless they may be acronyms. One that it
    lacks is taken for a name.
    """
    everywhere: Counter[str] = Counter()
    for chunk, count in Counter(text.split()).items():
        for form in words_of(chunk):
            everywhere[form] += count
    opening = Counter(_FIRST_WORD.findall(text))
    forms: Counter[str] = Counter()
    for form, count in (everywhere - opening).items():
        if known and not _is_acronym(form):
            form = known.of(form, opens_sentence=False)
        forms[form] += count
    usual = Casing(forms).usual
    for form, count in opening.items():
        if known:
            plain = form if _is_acronym(form) else known.usual.get(fold(form), form)
        else:
            plain = form.lower() if form == form.capitalize() else form
        forms[usual.get(fold(form), plain)] += count
    totals: Counter[str] = Counter()
    for form, count in forms.items():
        totals[fold(form)] += count
    for form, count in list(forms.items()):
        if count < _RARE_FORM * totals[key := fold(form)] and form != usual.get(key, form):
            forms[usual[key]] += forms.pop(form)
    return forms


def _is_acronym(form: str) -> bool:
    return form.isupper() and 1 < len(form) <= _LONGEST_ACRONYM


class Casing:
    """Restores the capitals that a writer left out, and undoes Caps Lock."""

    def __init__(self, forms: Mapping[str, float], capitals: bool = True) -> None:
        """`forms` counts each way of writing a word; `capitals` is whether sentences take one."""
        self._forms, self._capitals = forms, capitals
        self.usual = {fold(form): form for form in sorted(forms, key=forms.__getitem__)}

    def of(self, word: str, *, opens_sentence: bool) -> str:
        if word.islower() or (word.isupper() and word not in self._forms):
            word = self.usual.get(fold(word), word)
        return capitalised(word) if opens_sentence and self._capitals else word

    def restored(self, text: str, start: int = 0) -> str:
        """The text from `start` on, with each word in its proper case."""

        def mended(word: regex.Match[str]) -> str:
            return self.of(word[0], opens_sentence=starts_sentence(text, start + word.start()))

        return WORD.sub(mended, text[start:])

    def unpunctuated(self, line: str) -> str:
        """The line as it is read when typed with letters and spaces alone."""
        return self.restored(" ".join(words_of(line)).lower())

    def as_typed(self, lines: Iterable[str], rng: Random) -> str:
        """The lines as prediction will read them, some with their punctuation and some without."""
        return "".join(
            (self.unpunctuated if rng.random() < _UNPUNCTUATED else self.restored)(line) + "\n"
            for line in lines
        )
