"""The lexicon: each word that a model can suggest, with its forms, its count and its tokens."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np
import regex
from numpy.typing import NDArray

from ownword.language.prediction.capitals import leading_capitals
from ownword.language.prediction.dictionary import swear_words
from ownword.language.prediction.history import LINE_START, UNKNOWN, History
from ownword.language.prediction.letters import LONGEST_WORD, Letters
from ownword.language.prediction.spellings import Spellings
from ownword.modelfile import Arrays
from ownword.runtime.stepper import Floats
from ownword.text.files import as_lines, lines_of
from ownword.text.secrets import looks_secret
from ownword.text.tokenizers import Ids, Tokenizer
from ownword.text.words import (
    GAP,
    WORD,
    Casing,
    capitalised,
    count_forms,
    fold,
    opens_in_capitals,
    words_of,
)

# To the network, "What" at the start of a line, " What" and " what" are different tokens.
Place = Literal["line", "sentence", "inner"]
PLACES: tuple[Place, ...] = get_args(Place)

_MOST_FORMS = 50_000
_PECULIAR, _MOST_PECULIAR = 10, 500  # times as common as in general; and how many to list
_OWN_USE = 200  # uses in general text that one use by the person outweighs
_ASKED_FOR = 5e-5  # the floor of a word that the person has asked to have suggested
_CONTRACTION = 2e-5  # of all words; anything rarer with an apostrophe is likely a possessive
_WORD_OR_GAP = regex.compile(f"{WORD.pattern}|{GAP}")


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """A word may have several forms, such as "may" and "May". Its id is its first form's index."""

    forms: list[str]
    counts: Floats
    floors: Floats  # the least probability of each form, for those that the network hardly knows
    tokens: dict[Place, Ids]  # for each form in turn, its tokens and then END
    capitals: bool  # whether sentences open with one
    histories: tuple[History, ...] = ()

    @classmethod
    def learn(cls, text: str, tokenizer: Tokenizer, only: str | None = None) -> Self:
        """The commonest words of `text`, or else those of `only`, however rare in the text."""
        forms = count_forms(text)
        if only is None:
            forms = Counter(dict(forms.most_common(_MOST_FORMS)))
        else:
            listed = {fold(form): form for form in words_of(only)}
            forms = Counter({form: n for form, n in forms.items() if fold(form) in listed})
            seen = set(map(fold, forms))
            forms.update(form for word, form in listed.items() if word not in seen)
        nothing = dict.fromkeys(PLACES, np.empty(0, np.int32))
        empty = cls(
            [], np.empty(0, np.float32), np.empty(0, np.float32), nothing, opens_in_capitals(text)
        )
        return empty._with_forms(forms, tokenizer, weight=1)

    def with_text(self, text: str, tokenizer: Tokenizer) -> Self:
        """Add the commonest words of more training text."""
        forms = Counter(dict(count_forms(text, known=self.casing).most_common(_MOST_FORMS)))
        return self.respelt(tokenizer)._with_forms(forms, tokenizer, weight=1)

    def with_writing(self, text: str, tokenizer: Tokenizer, strength: float) -> Self:
        """Add a person's words, and remember the order that they wrote them in."""
        # Caps Lock says nothing of how a word is written.
        lines = [
            line.lower() if line.isupper() and " " in line else line for line in lines_of(text)
        ]
        forms = count_forms("\n".join(lines), known=self.casing)
        grown = self._with_forms(forms, tokenizer, weight=_OWN_USE * min(strength, 1))
        words = [word for line in lines for word in grown.ids_in(line)]
        history = History(np.array(words, np.int32), strength)
        return replace(grown, histories=(*self.histories, history))

    def with_floors(self, floors: Mapping[str, float], tokenizer: Tokenizer) -> Self:
        """Offer these forms with at least these probabilities, whatever the network says."""
        new = Counter(sorted(floors.keys() - set(self.forms)))
        grown = self._with_forms(new, tokenizer, weight=1)
        given = np.array([floors.get(form, 0) for form in grown.forms], np.float32)
        return replace(grown, floors=np.maximum(grown.floors, given))

    def with_words(self, words: Iterable[str], tokenizer: Tokenizer) -> Self:
        """Add any of these folded words that it lacks."""
        missing = {word: _ASKED_FOR for word in words if word not in self.forms_of}
        return self.with_floors(missing, tokenizer) if missing else self

    def with_swearing(self, tokenizer: Tokenizer) -> Self:
        return self.with_floors(swear_words(), tokenizer)

    def without(self, words: Container[str]) -> Self:
        """Leave no trace of these folded words."""
        stays = np.fromiter((word not in words for word in self.words) if words else (), bool)
        if stays.all():
            return self
        # The two marks are negative, so they look themselves up from the end.
        new_ids = np.r_[np.where(stays, stays.cumsum() - 1, UNKNOWN), UNKNOWN, LINE_START]
        return replace(
            self,
            forms=[form for form, kept in zip(self.forms, stays, strict=True) if kept],
            counts=self.counts[stays],
            floors=self.floors[stays],
            tokens={place: self.spellings[place].only(stays) for place in PLACES},
            histories=tuple(
                replace(history, words=new_ids[history.words].astype(np.int32))
                for history in self.histories
            ),
        )

    def peculiar_forms(self, general: Lexicon) -> list[str]:
        """The commonest first. An unknown word that is one slip from a known one is left out."""
        forms: list[str] = []
        for index in np.argsort(-self.counts, kind="stable"):
            known = general.forms_of.get(word := self.words[index], [])
            usual = sum(map(general.frequencies.item, known))
            if self.frequencies[index] > _PECULIAR * usual and (
                known or not len(general.letters.near(word))
            ):
                forms.append(self.forms[index])
                if len(forms) == _MOST_PECULIAR:
                    break
        return forms

    def remembered_lines(self) -> list[str]:
        """The histories as text, which has no punctuation, and a new line at each gap."""
        spelling = [*self.forms, "\n", "\n"]  # UNKNOWN and LINE_START count from the end
        text = " ".join(spelling[word] for past in self.histories for word in past.words.tolist())
        return [" ".join(words) for line in text.split("\n") if (words := line.split())]

    def respelt(self, tokenizer: Tokenizer) -> Self:
        return replace(self, tokens=self._spell(self.forms, tokenizer))

    def written(self, form: str, place: Place) -> str:
        return capitalised(form) if self.capitals and place != "inner" else form

    def spaced(self, place: Place, forms: list[str] | None = None) -> list[str]:
        """Each form, of these or of all, as it would be added to a text."""
        space = "" if place == "line" else " "
        return [
            space + self.written(form, place) for form in (self.forms if forms is None else forms)
        ]

    def ids_in(self, line: str) -> list[int]:
        forms_of = self.forms_of
        words = _WORD_OR_GAP.findall(fold(line))
        return [LINE_START, *(forms_of.get(word, [UNKNOWN])[0] for word in words)]

    def with_apostrophes(self, text: str) -> str:
        """With "can't" for "cant", unless that is a word here too."""
        contractions = self.contractions
        return WORD.sub(lambda word: contractions.get(word[0].lower(), word[0]), text)

    @cached_property
    def words(self) -> list[str]:
        """Each form, folded."""
        return lines_of(fold("\n".join(self.forms)))

    @cached_property
    def forms_of(self) -> dict[str, list[int]]:
        forms: dict[str, list[int]] = {}
        for index, word in enumerate(self.words):
            forms.setdefault(word, []).append(index)
        return forms

    @cached_property
    def frequencies(self) -> Floats:
        return self.counts / float(self.counts.sum())

    @cached_property
    def all_floors(self) -> float:
        return float(self.floors.sum())

    @cached_property
    def casing(self) -> Casing:
        return Casing(dict(zip(self.forms, self.counts.tolist(), strict=True)), self.capitals)

    @cached_property
    def leading_capitals(self) -> NDArray[np.int8]:
        """For each form, the most that any form of its word begins with."""
        most = np.zeros(len(self.forms), np.int8)
        for form, word in zip(self.forms, self.words, strict=True):
            for index in self.forms_of[word] if form != word else []:
                most[index] = max(most.item(index), leading_capitals(form))
        return most

    @cached_property
    def contractions(self) -> dict[str, str]:
        """By their folded spelling without an apostrophe."""
        common = (self.forms[index] for index in np.flatnonzero(self.frequencies > _CONTRACTION))
        bare = {fold(form).replace("'", ""): form for form in common if form[1:].islower()}
        return {word: form for word, form in bare.items() if word not in self.forms_of}

    @cached_property
    def letters(self) -> Letters:
        return Letters(self.words)

    @cached_property
    def spellings(self) -> dict[Place, Spellings]:
        return {place: Spellings(self.tokens[place], self.counts) for place in PLACES}

    def __getstate__(self) -> dict[str, Any]:
        """Without its indexes, which are quicker to make than to send."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def saved(self) -> tuple[dict[str, Any], Arrays]:
        strengths = [history.strength for history in self.histories]
        description = {"forms": self.forms, "capitals": self.capitals, "histories": strengths}
        arrays: Arrays = {"counts": self.counts, "floors": self.floors}
        arrays |= {f"tokens.{place}": tokens for place, tokens in self.tokens.items()}
        arrays |= {f"history.{index}": past.words for index, past in enumerate(self.histories)}
        return description, arrays

    @classmethod
    def from_saved(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(
            description["forms"],
            arrays["counts"],
            arrays.get("floors", np.zeros_like(arrays["counts"])),
            {place: arrays[f"tokens.{place}"] for place in PLACES},
            description["capitals"],
            tuple(
                History(arrays[f"history.{index}"], strength)
                for index, strength in enumerate(description["histories"])
            ),
        )

    def _with_forms(self, found: Counter[str], tokenizer: Tokenizer, weight: float) -> Self:
        counts = Counter(dict(zip(self.forms, self.counts.tolist(), strict=True)))
        for form, count in found.most_common():
            if len(fold(form)) <= LONGEST_WORD and not looks_secret(form):
                counts[form] += weight * count  # type: ignore[assignment]
        forms = list(counts)
        added = self._spell(forms[len(self.forms) :], tokenizer)
        return replace(
            self,
            forms=forms,
            counts=np.array(list(counts.values()), np.float32),
            floors=np.pad(self.floors, (0, len(forms) - len(self.forms))),
            tokens={place: np.concatenate([self.tokens[place], added[place]]) for place in PLACES},
        )

    def _spell(self, forms: list[str], tokenizer: Tokenizer) -> dict[Place, Ids]:
        return {place: tokenizer.encode(as_lines(self.spaced(place, forms))) for place in PLACES}
