"""Each step's batch: the person's speech, augmented, and ordinary speech for rehearsal."""

import math
from dataclasses import dataclass

import numpy as np

from ownword.audio.mel import HOP, RATE, Power, mel_power
from ownword.runtime.stepper import Floats
from ownword.voice.augment import channel_matched, spec_augment, with_noise
from ownword.voice.data import Utterance
from ownword.voice.ordinary import ordinary_speech
from ownword.voice.spelling import Speller

_OWN_SECONDS, _ORDINARY_SECONDS = 4.8, 1.2  # a step has at least this much of each
_FEWEST_STEPS = 24
_HALF_LIFE_DAYS, _LEAST_WEIGHT = 60, 0.1


@dataclass(frozen=True)
class Spectrogram:
    frames: Floats  # (frames, bands)
    tokens: list[int]
    is_ordinary: bool = False


class RehearsalBatches:
    """A step's examples depend only on the seed and the step, so a resumed run is exact."""

    def __init__(
        self,
        utterances: list[Utterance],
        speller: Speller,
        bands: int,
        seed: int,
        weights: Floats | None = None,
    ) -> None:
        """`weights` is each clip's chance of being in a pass; by default, that goes by its age."""
        self._speller, self._bands, self._seed = speller, bands, seed
        self._samples, self._ordinary = utterances, ordinary_speech()
        some = np.concatenate([sound for sound, _ in self._ordinary[:30]])
        self._usual = mel_power(some, bands).mean(axis=0)
        self._weights = recency_weights(utterances) if weights is None else weights
        self._batches: list[list[Utterance]] = []
        self._passes = 0
        self._add_pass()
        # Little speech is gone over many times, and much speech once.
        self.steps_a_pass = batches = len(self._batches)
        self.enough_steps = round(max(_FEWEST_STEPS, 7 * math.sqrt(batches), batches))

    def __getitem__(self, step: int) -> list[Spectrogram]:
        while step >= len(self._batches):
            self._add_pass()
        rng, examples = np.random.default_rng([self._seed, step, 0]), []
        batch = self._batches[step]
        for utterance, tokens in zip(batch, self._speller.restyled(batch), strict=True):
            own = mel_power(utterance.audio, self._bands)
            examples.append(Spectrogram(spec_augment(with_noise(own, rng), rng), tokens))
        wanted = _ORDINARY_SECONDS * RATE / HOP
        while wanted > 0:
            sound, text = self._ordinary[rng.integers(len(self._ordinary))]
            power: Power = mel_power(sound, self._bands)
            # Or adapters could learn that this microphone only ever hears the practised words.
            if rng.random() < 0.5:
                power = channel_matched(power, self._usual, own, rng)
            examples.append(Spectrogram(spec_augment(power, rng), self._speller.tokens(text), True))
            wanted -= len(power)
        return examples

    def _add_pass(self) -> None:
        rng = np.random.default_rng([self._seed, self._passes, 1])
        self._passes += 1
        (chosen,) = np.nonzero(rng.random(len(self._samples)) < self._weights)
        batches: list[list[Utterance]] = [[]]
        for index in rng.permutation(chosen):
            if sum(utterance.seconds for utterance in batches[-1]) >= _OWN_SECONDS:
                batches.append([])
            batches[-1].append(self._samples[index])
        self._batches += batches


def recency_weights(utterances: list[Utterance]) -> Floats:
    """1 for the newest. Among dated clips, one without a date counts as the oldest."""
    days = [utterance.date and utterance.date.timestamp() / 86_400 for utterance in utterances]
    known = [day for day in days if day] or [0.0]
    ages = max(known) - np.array([day or min(known) for day in days])
    return np.asarray(np.maximum(0.5 ** (ages / _HALF_LIFE_DAYS), _LEAST_WEIGHT), np.float32)
