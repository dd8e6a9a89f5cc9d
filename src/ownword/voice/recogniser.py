"""The base recogniser, running on ONNX Runtime."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
from tokenizers import Tokenizer

from ownword.inputs.mel import Sound, log_mel
from ownword.inputs.words import without_accents
from ownword.modelfile import Arrays, ModelFile
from ownword.networks.settings import TransducerShape
from ownword.runtime.sequences import on_all_cores
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats, Stepper
from ownword.voice.pauses import Speech
from ownword.voice.search import Scorer, Search, Token

FRAMES_A_STEP = 8
_STEPS_AT_ONCE = 512  # enough to be worth each trip through the weights
_STEPS_IN_HAND = 4096
# What the base makes of a knock or a puff of air. Alone, each is believed only if this likely.
_LEAST_CHANCE = dict.fromkeys(["yeah", "oh", "ah", "uh", "um", "mm", "hmm", "mm-hmm"], 0.6)
_LEAST_CHANCE |= dict.fromkeys(["okay", "thank you"], 0.35)
_MARKS = " .,?!"

Item = TypeVar("Item")
Piece = tuple[int, Speech | None]  # with the number of its recording


@dataclass(frozen=True)
class Word:
    text: str
    start: float  # seconds into the recording
    end: float


class Recogniser:
    """Holds no voice, so that several can share it."""

    def __init__(self, base: ModelFile) -> None:
        self.shape = TransducerShape(**base.description["shape"])
        self._tokenizer = Tokenizer.from_str(base.description["tokenizer"])
        self._ids = {token: id for id, token in enumerate(base.description["tokens"])}
        self._spellings = [token.replace("▁", " ") for token in self._ids]
        graphs, weights = base.graphs, base.weights
        self._subsampling, self._encoder = (
            open_session(graphs[name], weights, parallel=True, takes_turns=True)
            for name in ("subsampling", "encoder")
        )
        self._joint = open_session(graphs["joint"], weights, parallel=False)
        self._predictor = Stepper(graphs["predictor"], weights)

    def hear(
        self, pieces: Iterable[Piece], adapters: Arrays, scorer: Scorer | None
    ) -> Iterator[tuple[int, list[Word]]]:
        """The words of each numbered piece, in order. Only a few batches are held at a time."""
        for run in _runs(pieces, lambda piece: _steps(piece[1]), _STEPS_IN_HAND):
            # Attention pads each clip to the longest, so those of like length go together.
            by_length = sorted((speech for _, speech in run if speech), key=_steps)
            words: dict[Speech | None, list[Word]] = {None: []}
            for batch in _runs(by_length, _steps, _STEPS_AT_ONCE):
                encoded = self.encode([speech.sound for speech in batch], adapters)
                # A scorer spends its time in Python, where threads would only take turns.
                each = map if scorer else on_all_cores
                found = each(partial(self._best, scorer=scorer), encoded)
                words |= zip(batch, map(_words, found, batch), strict=True)
            yield from ((number, words[speech]) for number, speech in run)

    def encode(self, sounds: list[Sound], adapters: Arrays) -> list[Floats]:
        """(steps, hidden) for each. Without adapters, as the base hears them."""
        blocks, width = self.shape.blocks, self.shape.width
        voice = adapters or {
            "down": np.zeros((blocks, width, 1)),
            "up": np.zeros((blocks, 1, width)),
        }
        frames = on_all_cores(partial(log_mel, bands=self.shape.bands), sounds)
        clips = [self._subsampling.run(None, {"frames": clip})[0] for clip in frames]
        steps = np.array([len(clip) for clip in clips])
        inputs = {name: np.asarray(weight, np.float32) for name, weight in voice.items()}
        inputs |= {"x": np.concatenate(clips), "heard": np.arange(steps.max()) < steps[:, None]}
        return np.split(self._encoder.run(None, inputs)[0], steps.cumsum()[:-1])

    def tokens_of(self, text: str) -> list[int]:
        """Marks that the base cannot write are left out."""
        plain = without_accents(text).replace("\u2019", "'")
        pieces = self._tokenizer.encode(plain, add_special_tokens=False).tokens
        return [self._ids[piece] for piece in pieces if piece in self._ids]

    def surprise(self, word: str) -> float:
        """Nats, in mid-sentence and with no sound to go on (Meng et al., 2021)."""
        lead_in, nats = [len(self._ids) - 1, *self.tokens_of("I think")], 0.0
        predicted, state = self._predictor.read(lead_in, self._predictor.initial_state())
        for token in self.tokens_of(word):
            odds = self._odds(np.zeros_like(predicted), predicted)[0][0, :-1]  # without the blank
            nats += np.log(np.exp(odds - odds[token], dtype=np.float64).sum())
            predicted, state = self._predictor.read([token], state)
        return nats

    def _best(self, encoded: Floats, scorer: Scorer | None) -> Sequence[Token]:
        tokens = Search(self._predictor, self._odds, self._spellings, scorer).best(encoded)
        return () if _is_noise(tokens, scorer) else tokens

    def _odds(self, encoded: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        tokens, durations = self._joint.run(None, {"encoded": encoded, "predicted": predicted})
        return tokens, durations


def _steps(speech: Speech | None) -> float:
    return len(speech.frames) / FRAMES_A_STEP if speech else 0


def _runs(items: Iterable[Item], size: Callable[[Item], float], most: int) -> Iterator[list[Item]]:
    """Neighbours, in lists whose sizes add up to at most so much."""
    run: list[Item] = []
    total = 0.0
    for item in items:
        total += size(item)
        if run and total > most:
            yield run
            run, total = [], size(item)
        run.append(item)
    if run:
        yield run


def _is_noise(tokens: Sequence[Token], scorer: Scorer | None) -> bool:
    said = "".join(token.text for token in tokens).lower().strip(_MARKS)
    if said not in _LEAST_CHANCE:
        return not said
    logprob = sum(token.logprob for token in tokens if token.text.strip(_MARKS))
    bonus = max(scorer(f"{said}\n"), 0) if scorer else 0
    return bool(np.exp(logprob + bonus) < _LEAST_CHANCE[said])


def _words(tokens: Iterable[Token], speech: Speech) -> list[Word]:
    words: list[Word] = []
    for token in tokens:
        start = speech.seconds(FRAMES_A_STEP * token.step)
        end = speech.seconds(FRAMES_A_STEP * (token.step + max(token.duration, 1)) - 1)
        if token.text.startswith(" ") or not words:
            words.append(Word(token.text.strip(), start, end))
        else:
            last, is_spoken = words.pop(), any(map(str.isalnum, token.text))
            words.append(Word(last.text + token.text, last.start, end if is_spoken else last.end))
    return [word for word in words if word.text]
