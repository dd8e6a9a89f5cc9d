"""Following a text that is being typed, without reading it again at every key."""

from typing import TypeVar

import regex

from ownword.language.prediction.lexicon import Lexicon, Place
from ownword.language.prediction.network import Network
from ownword.language.prediction.next_word import NextWord
from ownword.runtime.stepper import Floats
from ownword.text.encoding import clean
from ownword.text.words import starts_sentence

# The network starts reading at a multiple of the stride, at least the lead-in back. That bounds
# the cost of a pasted text, and the answer depends on the text alone, not on how it was typed.
_STRIDE, _LEAD_IN = 1024, 128
_MOST_STATES, _MOST_PLACES = 1024, 16
_LAST_RUN = regex.compile(r"(?:[ ]?[^ \n]+|\n)", regex.REVERSE)
_OPENERS = regex.compile(r"(?<!\S)[\"'\p{Pi}\p{Ps}]+$")


Value = TypeVar("Value")


class ContextReader:
    def __init__(self, network: Network, lexicon: Lexicon) -> None:
        self.network, self.lexicon = network, lexicon
        self._states: dict[str, Floats] = {}  # after each beginning of recent contexts
        self._places: dict[str, NextWord] = {}

    def after(self, text: str) -> NextWord:
        """The word that follows this text, whatever its letters turn out to be."""
        context = self._context(text)
        if context not in self._places:
            _remember(self._places, context, self._next_word(context), _MOST_PLACES)
        return self._places[context]

    def _context(self, text: str) -> str:
        start = max(len(text) - _LEAD_IN, 0) // _STRIDE * _STRIDE
        if start:
            start = max(text.find(" ", start) + 1, start)
        context = clean(text[start:])
        return context.rpartition("\n")[2] if self.network.layout == "lines" else context

    def _next_word(self, context: str) -> NextWord:
        opens_sentence = starts_sentence(context, len(context))
        context = self.lexicon.with_apostrophes(_OPENERS.sub("", context))
        lines = [" ".join(line.split()) for line in context.split("\n")]
        place: Place = "line" if not lines[-1] else "sentence" if opens_sentence else "inner"
        text = "\n".join(lines)
        ends = [len(text)]  # of the runs between spaces, back to one whose state is known
        while ends[-1] and (len(ends) == 1 or text[: ends[-1]] not in self._states):
            run = _LAST_RUN.match(text, endpos=ends[-1])
            assert run
            ends.append(run.start())
        start = ends.pop()
        state = self._states[text[:start]] if start else None
        for end in reversed(ends or [0]):
            reading = self.network.read(self.lexicon.casing.restored(text[:end], start), state)
            start, state = end, reading.state
            _remember(self._states, text[:end], state, _MOST_STATES)
        return NextWord(self.network, self.lexicon, reading, place, lines[-1][-_LEAD_IN:])


def _remember(memory: dict[str, Value], key: str, value: Value, room: int) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > room:
        del memory[next(iter(memory))]
