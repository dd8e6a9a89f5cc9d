"""The base recogniser, running on ONNX Runtime."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ownword.inputs.mel import Sound, log_mel
from ownword.modelfile import Arrays, ModelFile
from ownword.networks.settings import TransducerShape
from ownword.runtime.session import open_session
from ownword.runtime.stepper import Floats, Stepper
from ownword.voice.pauses import Speech
from ownword.voice.search import Scorer, Search, Token

FRAMES_A_STEP = 8
_STEPS_AT_ONCE = 256  # enough to be worth each trip through the weights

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
        self._spellings = [token.replace("▁", " ") for token in base.description["tokens"]]
        graphs, weights = base.graphs, base.weights
        self._subsampling = open_session(graphs["subsampling"], weights, parallel=True)
        self._encoder = open_session(graphs["encoder"], weights, parallel=True)
        self._joint = open_session(graphs["joint"], weights, parallel=False)
        self._predictor = Stepper(graphs["predictor"], weights)

    def hear(
        self, pieces: Iterable[Piece], adapters: Arrays, scorer: Scorer | None
    ) -> Iterator[tuple[int, list[Word]]]:
        """The words of each numbered piece, in order. Only a batch is held at a time."""
        for batch in _batches(pieces):
            sounds = [speech.sound for _, speech in batch if speech]
            encoded = iter(self.encode(sounds, adapters) if sounds else [])
            for number, speech in batch:
                yield number, _words(self._best(next(encoded), scorer), speech) if speech else []

    def encode(self, sounds: list[Sound], adapters: Arrays) -> list[Floats]:
        """(steps, hidden) for each. Without adapters, as the base hears them."""
        blocks, width = self.shape.blocks, self.shape.width
        voice = adapters or {
            "down": np.zeros((blocks, width, 1)),
            "up": np.zeros((blocks, 1, width)),
        }
        frames = [log_mel(sound, self.shape.bands) for sound in sounds]
        clips = [self._subsampling.run(None, {"frames": clip})[0] for clip in frames]
        steps = np.array([len(clip) for clip in clips])
        inputs = {name: np.asarray(weight, np.float32) for name, weight in voice.items()}
        inputs |= {"x": np.concatenate(clips), "heard": np.arange(steps.max()) < steps[:, None]}
        return np.split(self._encoder.run(None, inputs)[0], steps.cumsum()[:-1])

    def _best(self, encoded: Floats, scorer: Scorer | None) -> Iterable[Token]:
        return Search(self._predictor, self._odds, self._spellings, scorer).best(encoded)

    def _odds(self, encoded: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        tokens, durations = self._joint.run(None, {"encoded": encoded, "predicted": predicted})
        return tokens, durations


def _batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    for piece in pieces:
        lengths = [len(speech.frames) / FRAMES_A_STEP for _, speech in [*batch, piece] if speech]
        # Attention pads each clip to the longest.
        if batch and max(sum(lengths), len(batch) * max(lengths, default=0) / 4) > _STEPS_AT_ONCE:
            yield batch
            batch = []
        batch.append(piece)
    yield batch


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
