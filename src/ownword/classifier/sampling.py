"""Examples to learn from, drawn from templates and then varied as speakers and recognisers do."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

from hassil.expression import (
    Alternative,
    Expression,
    Group,
    ListReference,
    Permutation,
    RuleReference,
    TextChunk,
)
from hassil.intents import RangeSlotList, SlotList, TextSlotList
from unicode_rbnf import RbnfEngine

from ownword.classifier.data import PretrainedModel
from ownword.classifier.examples import Example
from ownword.classifier.slots.grammar import Block, Grammar, wildcard_kinds, wordings
from ownword.classifier.slots.markup import Slot
from ownword.classifier.slots.negation import is_negated
from ownword.classifier.slots.values import in_figures
from ownword.text.words import words_of

_Part = tuple[str, str | None]  # some text, and the slot that it fills

_EXAMPLES, _FEWEST_EACH = 3000, 40
_BEFORE = ["please", "can you", "could you", "would you please", "hey", "okay", "um", "now", "just"]
_BEFORE += ["i want to", "i'd like to", "i need you to", "go ahead and", "let's", "so", "and"]
_AFTER = ["please", "now", "thanks", "thank you", "for me", "right now", "for me please", "okay"]
_WITHIN = ["the", "a", "my", "uh", "um", "that", "please", "of", "and", "to", "in"]
_SYNONYMS = [
    each.split("/")
    for each in [
        *("turn/switch/put", "set/start/make/create", "get/give/bring/fetch", "want/need/like"),
        *(
            "light/lights/lamp",
            "tell/give",
            "close/shut",
            "cancel/delete/remove",
            "call/phone/ring",
        ),
        *("the/my/that", "a/an/one", "what's/what is", "i'd/i would", "can/could/may"),
    ]
]
_ALIKE_SOUNDS = ["aeiouy", "bpv", "dt", "gck", "mn", "sz", "fv", "lrw"]
# The chances for each sentence, and then for each word.
_VERBATIM, _POLITE, _SLOT_LEFT_OUT, _UNLISTED, _IN_FIGURES, _STRAY = 0.25, 0.3, 0.05, 0.06, 0.4, 0.1
_DROPPED, _MISHEARD, _ADDED, _REWORDED = 0.1, 0.06, 0.04, 0.3
_ALWAYS_WHOLE = 2  # words; a shorter command would be another without one of them


def sampled_examples(grammar: Grammar, english: PretrainedModel, seed: int) -> list[Example]:
    """The model's own words stand in for a wildcard."""
    fillers = english.generate(n=500, max_tokens=14, seed=seed)
    sampler, examples = (
        _Sampler(fillers, grammar.templates["language"], Random(seed)),
        list[Example](),
    )
    for label, blocks in grammar.blocks.items():
        templates = [(block, each.expression) for block in blocks for each in block.data.sentences]
        count = max(_EXAMPLES // max(len(grammar.blocks), 2), _FEWEST_EACH, len(templates))
        examples += (sampler.example(label, *each) for each in islice(cycle(templates), count))
    return [example for example in examples if example.input]


class _Sampler:
    def __init__(self, fillers: Sequence[str], language: str, rng: Random) -> None:
        self._fillers, self._rng = list(filter(None, map(words_of, fillers))), rng
        self._is_english, self._numbers = language.startswith("en"), RbnfEngine.for_language("en")

    def example(self, label: str, block: Block, template: Expression) -> Example:
        parts: list[_Part] = []
        for text, name in self._expanded(template, block):
            goes_on = parts and not name and not parts[-1][1]  # as in "light[s]"
            parts.append((parts.pop()[0] + text, None) if goes_on else (text, name))
        if not self._happens(_VERBATIM):
            parts = self._varied(parts)
        plain, slots = "", []
        for text, name in parts:
            if text := " ".join(text.split()):
                plain = f"{plain} {text}".lstrip()
                slots += (
                    [Slot(name, text, text, len(plain) - len(text), len(plain))] if name else []
                )
        return Example(f"a sentence of {label}", plain, label, slots)

    def _expanded(self, expression: Expression, block: Block) -> Iterator[_Part]:
        match expression:
            case TextChunk():
                yield expression.text, None
            case ListReference():
                name = None if expression.is_capture else expression.slot_name
                yield self._value(block.list_of(expression)), name
            case RuleReference():
                yield from self._expanded(block.rules[expression.rule_name].expression, block)
            case Alternative(items=items):
                yield from self._expanded(self._rng.choice(items), block)
            case Permutation(items=items):
                for item in self._rng.sample(items, len(items)):
                    yield from [(" ", None), *self._expanded(item, block), (" ", None)]
            case Group(items=items):
                for item in items:
                    yield from self._expanded(item, block)

    def _value(self, choices: SlotList) -> str:
        rng = self._rng
        if isinstance(choices, RangeSlotList):
            return self._number(choices.start, choices.stop)
        if isinstance(choices, TextSlotList):
            # So that a value which is not listed is found, and can be asked about.
            if self._happens(_UNLISTED):
                return max(rng.choice(self._fillers), key=len)
            return rng.choice(wordings(rng.choice(choices.values).text_in))
        match wildcard_kinds(choices):
            case ["number"]:
                return self._number(0, 100)
            case ["duration"]:
                unit = rng.choice(["second", "minute", "minute", "hour"])
                usual = f"{self._number(1, 60)} {unit}{rng.choice(['s', 's', ''])}"
                longer = f"{self._number(1, 3)} hours and {self._number(1, 59)} minutes"
                return rng.choice(
                    [usual] * 6 + [longer, "half an hour", "an hour", "a minute and a half"]
                )
            case ["time"]:
                hour, half = self._number(1, 12), rng.choice(["am", "pm", "o'clock", ""])
                ways = [
                    f"{hour} {half}",
                    f"{hour} {self._number(10, 59)} {half}",
                    f"half past {hour}",
                ]
                return rng.choice([*ways, f"{rng.randint(1, 12)}:{rng.randint(10, 59)} {half}"])
        words = rng.choice(self._fillers)
        return " ".join(words[-rng.choice([1, 1, 2, 2, 3, 5, 8]) :])

    def _number(self, least: int, most: int) -> str:
        number = self._rng.randint(least, most)
        is_spelt = self._is_english and self._happens(0.5)
        return str(self._numbers.format_number(number).text if is_spelt else number)

    def _varied(self, parts: list[_Part]) -> list[_Part]:
        rng, varied = self._rng, list[_Part]()
        is_long = sum(len(text.split()) for text, name in parts if not name) > _ALWAYS_WHOLE
        for text, name in parts:
            if not name:
                words = (self._reworded(word, may_drop=is_long) for word in text.split())
                varied.append((" ".join(words), None))
            elif not self._happens(_SLOT_LEFT_OUT):
                text = in_figures(text) if self._happens(_IN_FIGURES) else text
                varied.append((" ".join(map(self._misheard, text.split())), name))
        before, after = (
            (rng.choice(each) * (self._is_english and self._happens(_POLITE)), None)
            for each in (_BEFORE, _AFTER)
        )
        stray = " ".join(rng.choice(self._fillers)[: rng.randint(1, 2)]) * self._happens(_STRAY)
        return [before, *varied, after, (stray * (not is_negated(stray)), None)]

    def _reworded(self, word: str, *, may_drop: bool) -> str:
        if may_drop and self._happens(_DROPPED):
            return ""
        if self._happens(_REWORDED):
            word = self._rng.choice(
                [w for each in _SYNONYMS if word in each for w in each] or [word]
            )
        added = self._rng.choice(_WITHIN) * self._happens(_ADDED)
        return f"{added} {self._misheard(word)}"

    def _misheard(self, word: str) -> str:
        if len(word) < 4 or not word.isalpha() or not self._happens(_MISHEARD):
            return word
        at = self._rng.randrange(len(word))
        alike = next((each for each in _ALIKE_SOUNDS if word[at] in each), "")
        return word[:at] + self._rng.choice([*alike, "", f"{word[at]} "]) + word[at + 1 :]

    def _happens(self, chance: float) -> bool:
        return self._rng.random() < chance
