"""The base recogniser, running on ONNX Runtime."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from operator import attrgetter

import numpy as np
from tokenizers import Tokenizer

from ownword.audio.mel import Sound, log_mel
from ownword.audio.vad import Speech, voiced_seconds
from ownword.modelfile import Arrays, ModelFile
from ownword.networks.config import TransducerShape
from ownword.runtime.quantize import AFTER_SILU, ANY, Rounding
from ownword.runtime.sequences import on_all_cores
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats, Stepper
from ownword.text.words import without_accents
from ownword.voice.search import Reading, Scorer, Search, Token

KIND = "converted recogniser"  # of its model file
FRAMES_A_STEP = 8
_STEPS_AT_ONCE = 512  # enough to be worth each trip through the weights
_STEPS_IN_HAND = 4096
# What the base makes of a knock or a puff of air. Alone and unvoiced, each must be this likely.
_LEAST_CHANCE = dict.fromkeys(["yeah", "oh", "ah", "uh", "um", "mm", "hmm", "mm-hmm"], 0.6)
_LEAST_CHANCE |= dict.fromkeys(["okay", "thank you"], 0.35)
_VOICED_WORD, _VOICED_PHRASE = 0.08, 0.25  # seconds, at least
_WHISPERED_PHRASE = 70  # frames, at least
_EARLY, _LATE = 0.25, 0.1  # seconds by which a word's start may miss its sound
_MARKS = " .,?!"

Piece = tuple[int, Speech | None]  # with the number of its recording


@dataclass(frozen=True)
class Word:
    text: str
    start: float  # seconds into the recording
    end: float
    confidence: float = 1.0  # the recogniser's chance of its letters


@dataclass(frozen=True)
class Span:
    start: float  # seconds into the recording
    end: float


@dataclass(frozen=True)
class Heard:
    words: list[Word]
    unclear: list[Span]  # sound that gave no words
    others: tuple[tuple[str, float], ...] = ()  # as a `Reading` has them


def rounding_of(weight: str) -> Rounding | None:
    """How the input of each matrix is rounded. None for a weight that stays in float32."""
    if re.search(r"(before|after|convolution)\.output\.weight", weight):
        return AFTER_SILU
    return ANY if re.search(r"(expand|output)\.weight|weight_[ih]h", weight) else None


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
        self._surprisals: dict[str, float] = {}

    def hear(
        self, pieces: Iterable[Piece], adapters: Arrays, scorer: Scorer | None
    ) -> Iterator[tuple[int, Heard]]:
        """For each numbered piece, in order.

        The base may write nothing at all for speech that breaks off and is followed by quiet,
        whatever the noise in it. So such speech is heard again, ending where it broke off.
        """
        for run in _runs(pieces, lambda piece: _steps(piece[1]), _STEPS_IN_HAND):
            first = self._words_in([speech for _, speech in run if speech], adapters, scorer)
            missed = {speech: _unheard(speech, heard.words) for speech, heard in first.items()}
            second = self._words_in(
                [*filter(_may_be_speech, chain(*missed.values()))], adapters, scorer
            )
            for number, speech in run:
                heard = first[speech] if speech else Heard([], [])
                for part in missed[speech] if speech else []:
                    if part in second and (more := second[part].words):
                        words = sorted(heard.words + more, key=attrgetter("start"))
                        heard = Heard(words, heard.unclear)
                    else:
                        start, end = part.bursts()[0].start, len(part.frames)
                        heard.unclear.append(Span(part.seconds(start), part.seconds(end)))
                yield number, heard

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

    def surprisal(self, word: str) -> float:
        """Under the internal language model (Meng et al., 2021): in mid-sentence, with no sound."""
        if word not in self._surprisals:
            (predicted, state), nats = self._mid_sentence, 0.0
            for token in self.tokens_of(word):
                (log_probs,), _ = self._joint_log_probs(np.zeros_like(predicted), predicted)
                nats += np.logaddexp.reduce(log_probs[:-1]) - log_probs[token]  # less the blank
                predicted, state = self._predictor.read([token], state)
            self._surprisals[word] = float(nats)
        return self._surprisals[word]

    @cached_property
    def _mid_sentence(self) -> tuple[Floats, Floats]:
        lead_in = [len(self._ids) - 1, *self.tokens_of("I think")]
        return self._predictor.read(lead_in, self._predictor.initial_state())

    def _words_in(
        self, speeches: list[Speech], adapters: Arrays, scorer: Scorer | None
    ) -> dict[Speech, Heard]:
        def best(encoded: Floats) -> Reading:
            return Search(self._predictor, self._joint_log_probs, self._spellings, scorer).best(
                encoded
            )

        heard = {}
        # Attention pads each clip to the longest, so those of like length go together.
        for batch in _runs(sorted(speeches, key=_steps), _steps, _STEPS_AT_ONCE):
            encoded = self.encode([speech.sound for speech in batch], adapters)
            # A scorer spends its time in Python, where threads would only take turns.
            found = map(best, encoded) if scorer else on_all_cores(best, encoded)
            for speech, reading in zip(batch, found, strict=True):
                is_noise = _is_noise(reading.tokens, speech, scorer)
                words = _words(reading.tokens, speech)
                heard[speech] = Heard([], []) if is_noise else Heard(words, [], reading.others)
        return heard

    def _joint_log_probs(self, encoded: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        tokens, durations = self._joint.run(None, {"encoded": encoded, "predicted": predicted})
        return tokens, durations


def _steps(speech: Speech | None) -> float:
    return len(speech.frames) / FRAMES_A_STEP if speech else 0


def _runs[Item](
    items: Iterable[Item], size: Callable[[Item], float], most: int
) -> Iterator[list[Item]]:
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


def _unheard(speech: Speech, words: list[Word]) -> list[Speech]:
    """Each burst in which no word begins. Where others gave words, only a voiced one counts."""

    def is_heard(burst: range) -> bool:
        start, end = speech.seconds(burst.start) - _EARLY, speech.seconds(burst[-1]) + _LATE
        return any(start <= word.start <= end for word in words)

    parts = [speech.ending_with(burst) for burst in speech.bursts() if not is_heard(burst)]
    return [part for part in parts if not words or voiced_seconds(part.sound) >= _VOICED_PHRASE]


def _may_be_speech(part: Speech) -> bool:
    """Given a second try, the base would find a word in some knocks."""
    return int(part.is_loud.sum()) > _WHISPERED_PHRASE or voiced_seconds(part.sound) >= _VOICED_WORD


def _is_noise(tokens: Sequence[Token], speech: Speech, scorer: Scorer | None) -> bool:
    said = "".join(token.text for token in tokens).lower().strip(_MARKS)
    if said not in _LEAST_CHANCE:
        return not said
    logprob = sum(token.logprob for token in tokens if token.text.strip(_MARKS))
    bonus = scorer.bonus(f"{said}\n") if scorer else 0
    is_doubtful = np.exp(logprob + bonus) < _LEAST_CHANCE[said]
    return bool(is_doubtful and voiced_seconds(speech.sound) < _VOICED_WORD)


def _words(tokens: Iterable[Token], speech: Speech) -> list[Word]:
    words: list[Word] = []
    for token in tokens:
        start = speech.seconds(FRAMES_A_STEP * token.step)
        end = speech.seconds(FRAMES_A_STEP * (token.step + max(token.duration, 1)) - 1)
        is_spoken = any(map(str.isalnum, token.text))
        chance = math.exp(token.logprob * is_spoken)
        if token.text.startswith(" ") or not words:
            words.append(Word(token.text.strip(), start, end, chance))
        else:
            last = words.pop()
            end = end if is_spoken else last.end
            words.append(Word(last.text + token.text, last.start, end, last.confidence * chance))
    return [word for word in words if word.text]
