"""Sentence templates: matching a text exactly, or else giving values to its slots."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from hassil import Intents
from hassil.expression import Expression, ListReference, TextChunk
from hassil.intents import IntentData, RangeSlotList, SlotList, TextSlotList, WildcardSlotList
from hassil.recognize import RecognizeResult, recognize_ranked
from hassil.sample import sample_expression

from ownword.classifier.slots.markup import Slot
from ownword.classifier.slots.negation import is_filler, is_negated, opens_with
from ownword.classifier.slots.tagging import few_enough
from ownword.classifier.slots.templates import leaves, read_templates
from ownword.classifier.slots.values import ValueKind, kind_named, number_of, plain_words, value_of
from ownword.text.files import suffix_of
from ownword.text.words import fold, words_of

_LONGEST = 400  # characters; wildcards make matching a longer text slow
# A misheard value is so like the right one, and so much more like it than any other.
_ALIKE, _AHEAD = 0.7, 0.02
_TWICE = 0.9  # the likeness, at most, when a slot is found twice


@dataclass(frozen=True)
class Match:
    label: str
    slots: list[Slot]
    likeness: float = 1.0  # of the least sure value to its text


class Block:
    """Some templates of an intent, which share their lists and the slots that they set."""

    def __init__(self, data: IntentData, whole: Intents) -> None:
        self.data, self.rules = data, whole.expansion_rules | data.expansion_rules
        self._lists = whole.slot_lists | data.slot_lists
        parts = [leaf for each in data.sentences for leaf in leaves(each.expression, self.rules)]
        self.phrases = [part.text for part in parts if isinstance(part, TextChunk)]
        self.words = set(words_of(fold(" ".join(self.phrases))))
        self.choices: dict[str, list[SlotList]] = {}
        for part in parts:
            if isinstance(part, ListReference) and not part.is_capture:
                known = self.choices.setdefault(part.slot_name, [])
                known += [each for each in [self.list_of(part)] if each not in known]
        self.fixed = [Slot(name, "", value, None, None) for name, value in data.slots.items()]

    @property
    def values(self) -> Iterator[str]:
        """Each way to say a value of its lists."""
        for choices in chain.from_iterable(self.choices.values()):
            for value in choices.values if isinstance(choices, TextSlotList) else []:
                yield from wordings(value.text_in)

    def list_of(self, reference: ListReference) -> SlotList:
        if limits := reference.get_inline_range():
            return RangeSlotList(None, *limits)
        return self._lists[reference.list_name]

    def with_fixed(self, slots: list[Slot]) -> list[Slot]:
        return slots + [each for each in self.fixed if each.name not in {s.name for s in slots}]


class Grammar:
    def __init__(self, templates: dict[str, Any]) -> None:
        """From `read_templates`."""
        self.templates, self._intents = templates, Intents.from_dict(templates)
        self.blocks = {
            label: [Block(data, self._intents) for data in intent.data]
            for label, intent in self._intents.intents.items()
        }
        self._spellings: dict[int, dict[str, Any]] = {}

    @cached_property
    def phrases(self) -> list[str]:
        """To steer a recogniser: the values, and then the other words."""
        blocks = [block for each in self.blocks.values() for block in each]
        values = (text for block in blocks for text in block.values)
        others = (phrase.strip() for block in blocks for phrase in block.phrases)
        return few_enough(filter(words_of, [*values, *others]))

    def __reduce__(self) -> tuple[type[Grammar], tuple[object]]:
        return type(self), (self.templates,)

    def match(self, text: str) -> Match | None:
        """Of several, the first whose slots all have values."""
        results = recognize_ranked(text, self._intents) if len(text) <= _LONGEST else []
        matches = list(filter(None, (self._match_of(text, result) for result in results)))
        return min(matches, key=lambda m: any(s.value is None for s in m.slots), default=None)

    def is_complete(self, text: str) -> bool:
        """Whether it matches, and not with a last slot that takes any words."""
        if not (match := self.match(text)):
            return False
        last = (slot for slot in match.slots if slot.end and not words_of(text[slot.end :]))
        lists = (
            each
            for s in last
            for block in self.blocks[match.label]
            for each in block.choices.get(s.name, [])
        )
        is_open = any(
            isinstance(each, WildcardSlotList) and not wildcard_kinds(each) for each in lists
        )
        return not is_open and all(slot.value is not None for slot in match.slots)

    def resolved(self, text: str, label: str, slots: list[Slot]) -> Match:
        """With the values that the lists give. Templates that differ in meaning must not tie."""
        words, names = set(words_of(fold(text))), {slot.name for slot in slots}

        def fit(block: Block) -> tuple[int, int]:
            return len(names & block.choices.keys()), len(words & block.words)

        best, *others = sorted(self.blocks[label], key=fit, reverse=True)
        is_tied = any(fit(each) == fit(best) and each.fixed != best.fixed for each in others)
        found = [
            (s, *self.value(s.text, best.choices[s.name])) for s in slots if s.name in best.choices
        ]
        likeness = min((alike for _, value, alike in found if value is not None), default=1.0)
        known = [slot.name for slot, value, _ in found if value is not None]
        valued = [
            replace(slot, value=value)
            for slot, value, _ in found
            if value is not None
            or not (slot.name in known or all(map(is_filler, words_of(fold(slot.text)))))
        ]
        likeness = min(likeness, _TWICE) if len(names) < len(slots) else likeness
        # Only hassil checks a context, so templates that have one must match exactly.
        is_unsafe = is_tied or best.data.requires_context or best.data.excludes_context
        return Match(label, best.with_fixed(valued), 0.0 if is_unsafe else likeness)

    def value(self, text: str, lists: list[SlotList]) -> tuple[Any, float]:
        """And how like the text it is, from 0 to 1. None if the lists have nothing so near."""
        return max((self._value_in(each, text) for each in lists), key=lambda pair: pair[1])

    def _value_in(self, choices: SlotList, text: str) -> tuple[Any, float]:
        if isinstance(choices, TextSlotList):
            return _nearest(_key(text), self._spellings_of(choices))
        if isinstance(choices, RangeSlotList):
            number = number_of(text)
            is_in_range = number is not None and choices.start <= number <= choices.stop
            if (
                number is None
                or not is_in_range
                or ((number - choices.start) % choices.step and not choices.fraction_type)
            ):
                return None, 0.0
            return number * (choices.multiplier or 1), 1.0
        kinds = wildcard_kinds(choices)
        value = value_of(text, kinds) if kinds else text
        return value, float(value is not None)

    def _spellings_of(self, choices: TextSlotList) -> dict[str, Any]:
        if id(choices) not in self._spellings:
            self._spellings[id(choices)] = {
                _key(text): text if value.value_out is None else value.value_out
                for value in choices.values
                for text in wordings(value.text_in)
            }
        return self._spellings[id(choices)]

    def _match_of(self, text: str, result: RecognizeResult) -> Match | None:
        label, slots = result.intent.name, []
        block = next(each for each in self.blocks[label] if each.data is result.intent_data)
        for entity in result.entities_list:
            if not entity.text_span or entity.name not in block.choices:
                continue
            start, end = _trimmed(text, *entity.text_span)
            slot = Slot(entity.name, text[start:end], entity.value, start, end)
            if entity.is_wildcard:
                if is_negated(slot.text) and opens_with(slot, text):
                    return None
                slot = replace(slot, value=self.value(slot.text, block.choices[slot.name])[0])
            elif isinstance(slot.value, float) and slot.value.is_integer():
                slot = replace(slot, value=int(slot.value))
            slots.append(slot)
        return Match(label, block.with_fixed(slots))


def grammar_in(source: object) -> Grammar | None:
    """If that is the path of a file of templates."""
    is_yaml = isinstance(source, str | os.PathLike) and suffix_of(Path(source)) in (".yaml", ".yml")
    return Grammar(read_templates(Path(str(source)))) if is_yaml else None


def wildcard_kinds(choices: SlotList) -> list[ValueKind]:
    return list(filter(None, [kind_named(choices.name or "")]))


def wordings(value: Expression) -> list[str]:
    """Each way to say one of a list's values."""
    return [" ".join(text.split()) for text in sample_expression(value)]


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    kept = part.strip(" ,.?!")
    return start + part.index(kept), start + part.index(kept) + len(kept)


def _key(text: str) -> str:
    return " ".join(plain_words(text))


def _nearest(heard: str, values: dict[str, Any]) -> tuple[Any, float]:
    if heard in values:
        return values[heard], 1.0
    figures = re.findall(r"\d+", heard)  # "room 2" is no mishearing of "room 3"
    ranked = sorted(
        (
            (SequenceMatcher(None, heard, key).ratio(), key)
            for key in values
            if re.findall(r"\d+", key) == figures
            and key not in (f"un{heard}", heard.removeprefix("un"))
        ),
        reverse=True,
    )
    if not ranked or ranked[0][0] < _ALIKE:
        return None, 0.0
    (likeness, best), *others = ranked
    is_tied = any(
        alike > likeness - _AHEAD and values[key] != values[best] for alike, key in others
    )
    return (None, 0.0) if is_tied else (values[best], likeness)
