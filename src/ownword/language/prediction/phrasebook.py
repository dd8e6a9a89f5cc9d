"""A person's whole phrases: those that they saved, and those that they have said."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import regex

from ownword.language.prediction.cursor import Cursor, Suggestion
from ownword.language.prediction.initials import TERM, Slot, terms_of
from ownword.text.files import lines_of
from ownword.text.words import GAP, fold, sentences_of, starts_sentence, words_of

_FEWEST_LETTERS = 2  # typed of a saved phrase, for it to be offered
_SIEVED = 3  # initials
_LOOKED_BACK = 1000  # characters
_CLOSING = regex.compile(r"[\s.]+$")


@dataclass(frozen=True, eq=False, repr=False)
class Phrasebook:
    saved: Mapping[str, str] = field(default_factory=dict)  # each with its short form, or ""
    messages: Callable[[], str] = str  # the oldest first; read only when they are wanted
    banned: Container[str] = ()  # folded words

    def completions(self, text: str) -> Iterator[Suggestion]:
        """The phrase whose short form ends the text, and the rest of those that it begins."""
        cursor = Cursor.after(text)
        for phrase in self.with_short_form(cursor.typed):
            yield cursor.suggestion(phrase, 1.0)
        before = cursor.before[-_LOOKED_BACK:]
        words = list(TERM.finditer(before)) if self._saved else []
        starts = [at for at, word in enumerate(words) if starts_sentence(before, word.start())]
        for start in [*starts, len(words)][: len(starts) + starts_sentence(before, len(before))]:
            begun = [*(Slot(word[0], is_whole=True) for word in words[start:]), Slot(cursor.typed)]
            if sum(len(slot.letters) for slot in begun) < _FEWEST_LETTERS:
                continue
            for phrase, folded in self._saved.items():
                if len(folded) >= len(begun) and all(map(Slot.fits, begun, folded, strict=False)):
                    rest = list(TERM.finditer(phrase))[len(begun) - 1].start() if begun[1:] else 0
                    yield cursor.suggestion(phrase[rest:], 1.0)

    def with_short_form(self, letters: str) -> list[str]:
        letters = fold(letters.strip())
        return [each for each in self._saved if letters and fold(self.saved[each]) == letters]

    def fitting(self, slots: Sequence[Slot]) -> list[str]:
        """Saved phrases first, and then what was said most often and most lately."""
        # A loose pattern rules out nearly every line, far quicker than splitting them all would.
        terms = (regex.escape(fold(slot.letters)[0]) + r"\S{0,40}" for slot in slots[:_SIEVED])
        sieve = regex.compile(r"[^\w\n]{1,9}?".join(terms), regex.IGNORECASE)
        said = Counter(part for line in filter(sieve.search, self._lines) for part in _parts(line))
        return [
            phrase
            for phrase in (*self._saved, *(phrase for phrase, _ in said.most_common()))
            if len(found := terms_of(phrase)) == len(slots)
            and all(map(Slot.fits, slots, found, strict=True))
            if self._is_allowed(phrase)
        ]

    def _is_allowed(self, phrase: str) -> bool:
        return not any(word in self.banned for word in words_of(fold(phrase)))

    @cached_property
    def _saved(self) -> dict[str, list[str]]:
        return {phrase: terms_of(phrase) for phrase in filter(self._is_allowed, self.saved)}

    @cached_property
    def _lines(self) -> list[str]:
        return lines_of(self.messages())[::-1]


def _parts(line: str) -> Iterable[str]:
    """It and its sentences. One that has lost a word is not what the person said."""
    parts = dict.fromkeys([line, *sentences_of(line)])
    return (_CLOSING.sub("", part).strip() for part in parts if GAP not in part)
