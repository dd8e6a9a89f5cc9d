"""From a text to a request: by the templates if it matches one, and otherwise by the network."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec

from ownword.assistant.commands import Commands
from ownword.classifier.hearing import best_reading
from ownword.classifier.model import Classifier
from ownword.classifier.slots.grammar import Grammar
from ownword.classifier.slots.markup import Slot
from ownword.classifier.slots.negation import is_filler, is_negated
from ownword.classifier.slots.tagging import word_spans
from ownword.errors import OwnwordError
from ownword.modelfile import ModelFile
from ownword.output import make_private_folder
from ownword.pretrained.cache import cache_folder
from ownword.text.words import fold, words_of

SURE_FIT = 0.8
_LONGEST_ANSWER = 8  # words, within which a slot's value is looked for

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    text: str
    intent: str
    slots: list[Slot]
    is_sure: bool

    @property
    def values(self) -> dict[str, object]:
        return {slot.name: slot.value for slot in self.slots if slot.value is not None}

    @property
    def may_be_negated(self) -> bool:
        """A wildcard can swallow a change of mind: "unlock the door, no, don't"."""
        return any(slot.value == slot.text and is_negated(slot.text) for slot in self.slots)

    def with_slot(self, slot: Slot, *, is_sure: bool) -> Request:
        slots = [each for each in self.slots if each.name != slot.name]
        return replace(self, slots=[*slots, slot], is_sure=self.is_sure and is_sure)


class Understanding:
    def __init__(self, commands: Commands, train: Callable[[Grammar], Classifier]) -> None:
        self.grammar, self._path, self._train = commands.grammar, commands.path, train

    @cached_property
    def network(self) -> Classifier | None:
        """Trained once for each file, and again when its sentences change."""
        name = hashlib.sha256(str(self._path).encode()).hexdigest()[:16]
        path = cache_folder() / "sentences" / f"{name}.ownword"
        with suppress(OwnwordError):
            kept = Classifier.from_file(ModelFile.read(path, Classifier.kind))
            if kept.grammar and kept.grammar.templates == self.grammar.templates:
                return kept
        if not find_spec("torch"):
            log.warning("Without the 'train' extra, only the exact sentences are understood.")
            return None
        log.info("Learning the sentences. This happens once, and again when they change.")
        network = self._train(self.grammar)
        if not (network.training and network.training.finished):
            raise KeyboardInterrupt
        with suppress(OwnwordError):  # then it is only trained again next time
            make_private_folder(path.parent)
            network.save(path, force=True)
        return network

    def request(self, text: str, alternatives: Sequence[str], *, is_sure: bool) -> Request | None:
        """`alternatives` are the recogniser's other readings, and `is_sure` is whether it was."""
        best = best_reading(text, list(alternatives), self.grammar)
        if match := self.grammar.match(best):
            # Doubt about a word does not matter, if each other reading is the same or no command.
            request = Request(best, match.label, match.slots, True)
            is_rivalled = any(self._differs(each, request) for each in alternatives)
            is_settled = best == text and bool(alternatives) and not is_rivalled
            return replace(request, is_sure=best == text and (is_sure or is_settled))
        found = self.network.classifications(text)[0] if self.network else None
        if not (found and found.label):
            return None
        return Request(text, found.label, found.slots, is_sure and found.fit >= SURE_FIT)

    def answered(self, request: Request, name: str, text: str, *, is_sure: bool) -> Request:
        """With the slot that was asked for, from a text such as "in the hall, please"."""
        blocks = self.grammar.blocks[request.intent]
        lists = [each for block in blocks for each in block.choices.get(name, [])]
        words, best = word_spans(text), (0.0, 0, Slot(name, text, None, None, None))
        spans = (
            [(a, b) for a, _ in words for _, b in words if a < b]
            if len(words) <= _LONGEST_ANSWER
            else []
        )
        for start, end in spans or [(0, len(text))] if lists else []:
            value, likeness = self.grammar.value(text[start:end], lists)
            if likeness and (likeness, end - start) > best[:2]:
                best = likeness, end - start, Slot(name, text[start:end], value, None, None)
        likeness, _, slot = best
        if is_negated(rest := text.replace(slot.text, " ")):
            return request
        # With other words, it may be another command or be said to someone else.
        others = [word for word in words_of(fold(rest)) if not is_filler(word)]
        is_plain = all(any(word in block.words for block in blocks) for word in others)
        return request.with_slot(slot, is_sure=is_sure and is_plain and likeness in (0, 1))

    def _differs(self, text: str, request: Request) -> bool:
        if not (match := self.grammar.match(text)):
            return is_negated(text)
        other = Request(text, match.label, match.slots, True)
        return (other.intent, other.values) != (request.intent, request.values)
