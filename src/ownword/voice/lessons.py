"""What is heard at each step of training: some of the person, and some ordinary speech."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ownword.inputs.audio import read_sound
from ownword.inputs.mel import HOP, RATE, Sound, mel_power
from ownword.runtime.stepper import Floats
from ownword.voice.samples import Sample
from ownword.voice.spelling import Speller
from ownword.voice.variation import as_if_recorded, in_another_room, varied_frames

_OWN_SECONDS, _ORDINARY_SECONDS = 4.8, 1.2  # a step has at least this much of each
_FEWEST_STEPS = 64
_HALF_LIFE_DAYS, _LEAST_FAVOUR = 60, 0.1


@dataclass(frozen=True)
class Example:
    frames: Floats  # (frames, bands)
    tokens: list[int]
    is_ordinary: bool = False


class Lessons:
    """A step's examples depend only on the seed and the step, so a resumed run is exact."""

    def __init__(
        self,
        samples: list[Sample],
        speller: Speller,
        bands: int,
        seed: int,
        favour: Floats | None = None,
    ) -> None:
        """`favour` is each clip's chance of being in a pass; by default, that goes by its age."""
        self._speller, self._bands, self._seed = speller, bands, seed
        self._samples, self._ordinary = samples, _ordinary_speech()
        some = np.concatenate([sound for sound, _ in self._ordinary[:30]])
        self._usual = mel_power(some, bands).mean(axis=0)
        self._favour = favour_by_age(samples) if favour is None else favour
        self._batches: list[list[Sample]] = []
        self._passes = 0
        self._add_pass()
        # Little speech is gone over many times, and much speech once or twice.
        self.steps_a_pass = batches = len(self._batches)
        self.enough_steps = round(max(_FEWEST_STEPS, 18 * math.sqrt(batches), 1.5 * batches))

    def __getitem__(self, step: int) -> list[Example]:
        while step >= len(self._batches):
            self._add_pass()
        chance, examples = np.random.default_rng([self._seed, step, 0]), []
        batch = self._batches[step]
        for sample, tokens in zip(batch, self._speller.restyled(batch), strict=True):
            own = mel_power(sample.sound, self._bands)
            examples.append(Example(varied_frames(in_another_room(own, chance), chance), tokens))
        wanted = _ORDINARY_SECONDS * RATE / HOP
        while wanted > 0:
            sound, text = self._ordinary[chance.integers(len(self._ordinary))]
            power = mel_power(sound, self._bands)
            # Or adapters could learn that this microphone only ever hears the practised words.
            if chance.random() < 0.5:
                power = as_if_recorded(power, self._usual, own, chance)
            examples.append(Example(varied_frames(power, chance), self._speller.tokens(text), True))
            wanted -= len(power)
        return examples

    def _add_pass(self) -> None:
        chance = np.random.default_rng([self._seed, self._passes, 1])
        self._passes += 1
        (chosen,) = np.nonzero(chance.random(len(self._samples)) < self._favour)
        batches: list[list[Sample]] = [[]]
        for index in chance.permutation(chosen):
            if sum(sample.seconds for sample in batches[-1]) >= _OWN_SECONDS:
                batches.append([])
            batches[-1].append(self._samples[index])
        self._batches += batches


def favour_by_age(samples: list[Sample]) -> Floats:
    """1 for the newest. Among dated clips, one without a date counts as the oldest."""
    days = [sample.date and sample.date.timestamp() / 86_400 for sample in samples]
    known = [day for day in days if day] or [0.0]
    ages = max(known) - np.array([day or min(known) for day in days])
    return np.asarray(np.maximum(0.5 ** (ages / _HALF_LIFE_DAYS), _LEAST_FAVOUR), np.float32)


def _ordinary_speech() -> list[tuple[Sound, str]]:
    """One recording, and a table of each part's samples and text. `recipes/speech` makes them."""
    table = Path(__file__).with_name("ordinary.tsv")
    rows = [line.split("\t") for line in table.read_text("utf-8").splitlines()]
    ends = np.cumsum([int(length) for length, _ in rows])
    parts = np.split(read_sound(table.with_suffix(".ogg"), math.inf), ends[:-1])
    return [(part, text) for part, (_, text) in zip(parts, rows, strict=True)]
