"""Made-up stretches of a stream to learn from: the wake word, or something else, among speech."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ownword.audio.mel import Power, Sound, mel_power
from ownword.classifier.augment import frequency_warped, perturbed, random_curve
from ownword.classifier.features import BANDS, without_silence
from ownword.classifier.negatives import sound_negative
from ownword.runtime.stepper import Floats
from ownword.voice.ordinary import ordinary_speech
from ownword.wake.features import FRAMES_A_STEP, steps_of
from ownword.wake.takes import Takes

_AROUND, _AFTER = 70, 18  # frames: besides the word, and at least so many after it
_SIZE, _ACCENT = 0.13, 2.0  # by which resonances move: all, as a share; one vowel's, in bands
_SYNTHETIC = 0.5  # of the takes, when there are recordings too
_HALVES, _BACKWARDS = 0.15, 0.15  # of the negatives; and of the other speech


@dataclass(frozen=True)
class Scene:
    steps: Floats  # (steps, inputs)
    word: range | None  # the steps of the wake word


class Scenes:
    def __init__(self, takes: Takes) -> None:
        self._recorded, self._synthetic = (
            list(map(_power, each)) for each in (takes.recorded, takes.synthetic)
        )
        self._is_lenient = takes.has_second_look  # which will turn away what is only alike
        self._speech = [without_silence(_power(sound)) for sound, _ in ordinary_speech()]
        self._usual = np.concatenate(self._speech).mean(axis=0)
        self.usual_frames = int(
            np.median([len(each) for each in self._recorded or self._synthetic])
        )
        self._frames = (int(1.3 * self.usual_frames) + _AROUND) // FRAMES_A_STEP * FRAMES_A_STEP

    def with_word(self, rng: Generator) -> Scene:
        word = self._varied(take := self._take(rng), rng)
        if self._is_lenient and rng.random() < 0.6:  # a third of it, in another accent
            start = int(len(word) * np.clip(rng.uniform(-0.2, 1), 0, 0.7))
            part = slice(start, start + len(word) // 3 + 1)
            word[part] = _moved(word[part], _ACCENT * random_curve(BANDS, 6, rng))
        word = word[-(self._frames - _AFTER) :]
        power, start = self._placed(word, rng)
        return Scene(
            self._heard(power, take, rng),
            range(start // FRAMES_A_STEP, (start + len(word)) // FRAMES_A_STEP),
        )

    def without_word(self, rng: Generator) -> Scene:
        """Speech; half of the word; or a distortion, which has the speaker's voice and room."""
        take, choice = self._take(rng), rng.random()
        if choice < _HALVES:
            part = int(len(take) * rng.uniform(0.25, 0.55)) + 2
            other = take[:part] if rng.random() < 0.5 else take[-part:]
        elif choice < _HALVES + (0.1 if self._is_lenient else 0.4):
            others = [self._other_speech(rng)[: len(take)] for _ in range(3)]
            other = sound_negative(take, others, rng)
        else:
            other = np.concatenate([self._other_speech(rng) for _ in range(2)])
        power, _ = self._placed(self._varied(other, rng)[: self._frames - _AFTER], rng)
        return Scene(self._heard(power, take, rng), None)

    def _take(self, rng: Generator) -> Power:
        is_synthetic = not self._recorded or (self._synthetic and rng.random() < _SYNTHETIC)
        takes = self._synthetic if is_synthetic else self._recorded
        return takes[rng.integers(len(takes))]

    def _other_speech(self, rng: Generator) -> Power:
        """Ordinary speech as the person's microphone might hear it, or a take played backwards."""
        take = self._take(rng)
        if rng.random() < _BACKWARDS:
            return take[::-1]
        speech = self._speech[rng.integers(len(self._speech))]
        speech = speech[rng.integers(max(len(speech) - 80, 1)) :][: self._frames]
        return _unit(speech * (take.mean(axis=0) / self._usual) ** rng.random())

    def _varied(self, power: Power, rng: Generator) -> Power:
        """Not always in every way, or the blur of it would be how the word is known."""
        power = perturbed(power, rng) if rng.random() < 0.65 else power
        return _unit(_moved(power, np.arange(BANDS) * _SIZE * rng.normal()))

    def _placed(self, sound: Power, rng: Generator) -> tuple[Power, int]:
        """With speech straight before it, or after it, or neither."""
        start = int(rng.integers(self._frames - _AFTER - len(sound) + 1))
        power, end = np.zeros((self._frames, BANDS), np.float32), start + len(sound)
        power[start:end] = sound
        for room, step in [
            (power[: max(start - rng.integers(20), 0)], -1),
            (power[end + rng.integers(15) :], 1),
        ]:
            if rng.random() < 0.45:
                speech = self._other_speech(rng)[::step][: len(room)] * np.exp(rng.normal())
                room[::step][: len(speech)] = speech
        return power, start

    def _heard(self, power: Power, take: Power, rng: Generator) -> Floats:
        """Through some room and microphone, with some noise."""
        if rng.random() < 0.4:
            echo, fading = power * rng.uniform(0.05, 0.4), rng.uniform(0.6, 0.88)
            for delay in (1, 2, 4, 8, 16):  # each doubles the length of an exponential tail
                echo[delay:] += fading**delay * echo[:-delay]
            power = power + echo
        if rng.random() < 0.2:
            far = self._other_speech(rng)
            power = power + np.resize(far, power.shape) * 10 ** -rng.uniform(1.2, 3)
        colour = np.exp(random_curve(BANDS, 5, rng)) * self._usual ** rng.random()
        flicker = rng.standard_gamma(2, power.shape, np.float32)
        noise = flicker * colour / colour.sum() * 10 ** -rng.uniform(1.2, 6)
        # The take's own background goes on round it, or its start and end would give the word away.
        noise += flicker * np.sort(take, axis=0)[len(take) // 10] * rng.uniform(0, 2)
        if rng.random() < 0.2:  # a microphone that mutes itself when it is quiet
            noise[rng.integers(len(noise)) :: rng.choice([-1, 1])] = noise.min()
        power = power + noise
        gain = np.exp(random_curve(BANDS, 5, rng))
        if rng.random() < 0.15:  # a telephone, or a cheap headset
            gain[rng.integers(28, BANDS) :] *= 1e-4
        return steps_of(power * gain, np.empty(0, np.float32))


def _moved(power: Power, bands: NDArray[np.float64]) -> Power:
    """By whole bands, which keeps its peaks sharp."""
    return frequency_warped(power, bands.round())


def _power(sound: Sound) -> Power:
    return _unit(mel_power(sound, BANDS))


def _unit(power: Power) -> Power:
    """With a loudest frame of 1."""
    return np.asarray(power / power.sum(axis=1).max(), np.float32)
