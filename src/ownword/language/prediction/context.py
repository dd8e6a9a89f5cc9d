"""Following a text that is being typed, without reading it again at every key."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import regex

from ownword.language.forecast import Forecast
from ownword.language.prediction.conversation import Turns
from ownword.language.prediction.lexicon import Lexicon, Place
from ownword.language.prediction.network import Network, Reading
from ownword.language.prediction.next_word import NextWord
from ownword.runtime.stepper import Floats, Indices
from ownword.text.encoding import clean
from ownword.text.words import starts_sentence

if TYPE_CHECKING:
    from ownword.language.large.model import LargeModel

# The network starts reading at a multiple of the stride, at least the lead-in back. That bounds
# the cost of a pasted text, and the answer depends on the text alone, not on how it was typed.
_STRIDE, _LEAD_IN = 1024, 128
_MOST_STATES, _MOST_PLACES = 1024, 16
_ECHO, _ECHO_POWER = 0.003, 0.7  # chosen on the Turk Dialogues' dev split
_LAST_RUN = regex.compile(r"(?:[ ]?[^ \n]+|\n)", regex.REVERSE)
_OPENERS = regex.compile(r"(?<!\S)[\"'\p{Pi}\p{Ps}]+$")


@dataclass(frozen=True)
class _Context:
    text: str  # with its apostrophes and capitals, and single spaces
    place: Place  # of the next word
    line: str  # the end of the text, with the capitals that were typed


class ContextReader:
    def __init__(self, network: Network, lexicon: Lexicon, large: LargeModel | None) -> None:
        self.network, self.lexicon, self.large = network, lexicon, large
        self._states: dict[str, Floats] = {}  # after beginnings of recent texts
        self._propers: dict[str, str] = {}
        self._large_tokens: dict[Place, Indices] = {}
        self._places: dict[tuple[Turns, str], NextWord] = {}

    def after(self, text: str, turns: Turns = ()) -> NextWord:
        """The word that follows this text, whatever its letters turn out to be."""
        if (key := (turns, self._window(text))) not in self._places:
            _remember(self._places, key, self.after_each([text], turns)[0], _MOST_PLACES)
        return self._places[key]

    def has_read(self, text: str, turns: Turns) -> bool:
        return (turns, self._window(text)) in self._places

    def after_each(self, texts: list[str], turns: Turns) -> list[NextWord]:
        """As `after`, with each model reading them all at once."""
        lexicon, contexts = self.lexicon, [self._tidied(self._window(text)) for text in texts]
        turns = tuple(self._proper(turn) for turn in turns)
        readings = self._readings([self.network.opening(turns) + each.text for each in contexts])
        said = {word for turn in turns for word in lexicon.ids_in(turn) if word >= 0}
        forecasts = [
            [self._forecast(*each, list(said))] for each in zip(contexts, readings, strict=True)
        ]
        if self.large:
            rows = self.large.next_tokens(["\n".join([*turns, each.text]) for each in contexts])
            for context, row, own in zip(contexts, rows, forecasts, strict=True):
                guide = own[0].words + lexicon.floors
                own.append(self.large.forecast(row, self._large_tokens_at(context.place), guide))
        return [
            NextWord(self.network, lexicon, reading, each.place, each.line, *own)
            for each, reading, own in zip(contexts, readings, forecasts, strict=True)
        ]

    def _window(self, text: str) -> str:
        start = max(len(text) - _LEAD_IN, 0) // _STRIDE * _STRIDE
        if start:
            start = max(text.find(" ", start) + 1, start)
        window = clean(text[start:])
        return window.rpartition("\n")[2] if self.network.layout == "lines" else window

    def _tidied(self, text: str) -> _Context:
        opens_sentence = starts_sentence(text, len(text))
        text = _OPENERS.sub("", text)
        lines = [" ".join(line.split()) for line in text.split("\n")]
        place: Place = "line" if not lines[-1] else "sentence" if opens_sentence else "inner"
        line = self.lexicon.with_apostrophes(lines[-1][-_LEAD_IN:])
        return _Context(self._proper("\n".join(lines)), place, line)

    def _proper(self, text: str) -> str:
        """With its apostrophes and capitals. A text that has grown by a word costs only that."""
        if text not in self._propers:
            start = _last_run(text) if text[: _last_run(text)] in self._propers else 0
            mended = text[:start] + self.lexicon.with_apostrophes(text[start:])
            rest = self.lexicon.casing.restored(mended, start)
            _remember(self._propers, text, self._propers.get(text[:start], "") + rest, _MOST_STATES)
        return self._propers[text]

    def _readings(self, texts: list[str]) -> list[Reading]:
        """Each goes on from the state before its last run of characters between spaces."""
        before = [text[: _last_run(text)] for text in texts]
        rests = [text[len(known) :] for text, known in zip(texts, before, strict=True)]
        readings = self.network.read_each(rests, list(map(self._state_after, before)))
        for text, reading in zip(texts, readings, strict=True):
            _remember(self._states, text, reading.state, _MOST_STATES)
        return readings

    def _state_after(self, text: str) -> Floats | None:
        ends = [len(text)]  # of the runs, back to one whose state is known
        while ends[-1] and text[: ends[-1]] not in self._states:
            ends.append(_last_run(text[: ends[-1]]))
        state = self._states[text[: ends[-1]]] if ends[-1] else None
        for start, end in pairwise(reversed(ends)):
            state = self.network.read_each([text[start:end]], [state])[0].state
            _remember(self._states, text[:end], state, _MOST_STATES)
        return state

    def _forecast(self, context: _Context, reading: Reading, said: list[int]) -> Forecast:
        """Words that were just `said` are apt to come again, the more so where they fit."""
        spellings = self.lexicon.spellings[context.place]
        words = reading.next_token.take(spellings.first_tokens) * spellings.first_shares
        if said:
            words[said] += _ECHO * (words[said] / self.lexicon.frequencies[said]) ** _ECHO_POWER
        return self.network.endings.forecast(words, reading.next_token)

    def _large_tokens_at(self, place: Place) -> Indices:
        assert self.large
        if place not in self._large_tokens:
            self._large_tokens[place] = self.large.first_tokens(self.lexicon.spaced(place))
        return self._large_tokens[place]


def _last_run(text: str) -> int:
    return run.start() if (run := _LAST_RUN.match(text)) else 0


def _remember[Key, Value](memory: dict[Key, Value], key: Key, value: Value, room: int) -> None:
    memory.pop(key, None)
    memory[key] = value
    if len(memory) > room:
        del memory[next(iter(memory))]
