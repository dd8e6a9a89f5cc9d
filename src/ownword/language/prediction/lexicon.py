"""The words that a model can suggest: how each is written, how common it is, and its tokens."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np

from ownword.inputs.secrets import looks_secret
from ownword.inputs.text import lines_of
from ownword.inputs.tokenizers import Ids, Tokenizer
from ownword.inputs.words import Casing, capitalised, count_forms, fold, opens_in_capitals, words_of
from ownword.language.prediction.history import LINE_START, UNKNOWN, History
from ownword.language.prediction.letters import LONGEST_WORD, Letters
from ownword.language.prediction.spellings import Spellings
from ownword.modelfile import Arrays
from ownword.runtime.stepper import Floats

# To the network, "What" at the start of a line, " What" and " what" are different tokens.
Place = Literal["line", "sentence", "inner"]
PLACES: tuple[Place, ...] = get_args(Place)

_MOST_FORMS = 50_000
_PECULIAR, _MOST_PECULIAR = 10, 500  # times as common as in general; and how many to list
_OWN_USE = 200  # uses in general text that one use by the person outweighs


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    """A word may have several forms, such as "may" and "May". Its id is its first form's index."""

    forms: list[str]
    counts: Floats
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
        empty = cls([], np.empty(0, np.float32), nothing, opens_in_capitals(text))
        return empty._with_forms(forms, tokenizer, weight=1)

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

    def without(self, words: Iterable[str]) -> Self:
        """Leave no trace of these folded words."""
        stays = np.ones(len(self.forms), bool)
        stays[[form for word in words for form in self.forms_of.get(word, [])]] = False
        if stays.all():
            return self
        # The two marks are negative, so they look themselves up from the end.
        new_ids = np.r_[np.where(stays, stays.cumsum() - 1, UNKNOWN), UNKNOWN, LINE_START]
        return replace(
            self,
            forms=[form for form, kept in zip(self.forms, stays, strict=True) if kept],
            counts=self.counts[stays],
            tokens={place: self.spellings[place].only(stays) for place in PLACES},
            histories=tuple(
                replace(history, words=new_ids[history.words].astype(np.int32))
                for history in self.histories
            ),
        )

    def peculiar_forms(self, general: "Lexicon") -> list[str]:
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
        """The histories as text, which has no punctuation."""
        spelling = [*self.forms, "", "\n"]  # UNKNOWN and LINE_START count from the end
        text = " ".join(spelling[word] for past in self.histories for word in past.words.tolist())
        return [" ".join(words) for line in text.split("\n") if (words := line.split())]

    def respelt(self, tokenizer: Tokenizer) -> Self:
        return replace(self, tokens=self._spell(self.forms, tokenizer))

    def written(self, form: str, place: Place) -> str:
        return capitalised(form) if self.capitals and place != "inner" else form

    def ids_in(self, line: str) -> list[int]:
        forms_of = self.forms_of
        return [LINE_START, *(forms_of.get(word, [UNKNOWN])[0] for word in words_of(fold(line)))]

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
    def casing(self) -> Casing:
        return Casing(dict(zip(self.forms, self.counts.tolist(), strict=True)), self.capitals)

    @cached_property
    def letters(self) -> Letters:
        return Letters(self.words)

    @cached_property
    def spellings(self) -> dict[Place, Spellings]:
        return {place: Spellings(self.tokens[place], self.counts) for place in PLACES}

    def saved(self) -> tuple[dict[str, Any], Arrays]:
        strengths = [history.strength for history in self.histories]
        description = {"forms": self.forms, "capitals": self.capitals, "histories": strengths}
        arrays: Arrays = {"counts": self.counts}
        arrays |= {f"tokens.{place}": tokens for place, tokens in self.tokens.items()}
        arrays |= {f"history.{index}": past.words for index, past in enumerate(self.histories)}
        return description, arrays

    @classmethod
    def from_saved(cls, description: dict[str, Any], arrays: Arrays) -> Self:
        return cls(
            description["forms"],
            arrays["counts"],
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
            tokens={place: np.concatenate([self.tokens[place], added[place]]) for place in PLACES},
        )

    def _spell(self, forms: list[str], tokenizer: Tokenizer) -> dict[Place, Ids]:
        def lines(place: Place) -> str:
            space = "" if place == "line" else " "
            return "".join(f"{space}{self.written(form, place)}\n" for form in forms)

        return {place: tokenizer.encode(lines(place)) for place in PLACES}
