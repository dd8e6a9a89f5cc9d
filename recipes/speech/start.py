"""Make the starting voice: adapters trained on many unusual speakers, real and simulated.

    python recipes/speech/start.py DATA WORK [--minutes N] [--base VOICE] [--resume]

DATA holds the public `speech` and `text`, as docs/starting-voice.md describes. The result is
WORK/start.ownword.
"""

import argparse
import logging
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from random import Random

import numpy as np
from distortions import another_voice, impaired, in_a_room, unevenly_slowed
from speakers import Speaker, errors, some_errors

import ownword
from ownword.audio.mel import HOP, RATE, mel_power
from ownword.audio.recordings import find_clips
from ownword.modelfile import to_float16
from ownword.text.files import lines_of, read_text
from ownword.text.words import WORD, fold, words_of
from ownword.training.options import Options
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import fit
from ownword.voice.augment import spec_augment, with_noise
from ownword.voice.batches import Spectrogram
from ownword.voice.data import usable_utterances
from ownword.voice.spelling import in_style
from ownword.voice.task import AdapterTask

VOICE = "en_US-ljspeech-medium"  # the benchmark's simulated speakers have the other voices
VALID_EVERY, SAMPLED_EVERY = 160, 10  # of the real clips
QUESTION = re.compile(r"(do|does|did|is|are|was|were|can|could|will|would|what|where|who|why|how) ")
REAL_A_STEP, STEP_SECONDS = 2, 13  # clips; and then simulated ones, until there is this much
ORDINARY, ONE_WORD, RARE_WORD = 0.25, 0.15, 0.4  # of the simulated clips


def sentences(data):
    """Short and plain, and none of them among those that the benchmarks speak."""

    def lines(*names):
        return [line for name in names for line in lines_of(read_text(data / "text" / name))]

    tested = {tuple(words_of(fold(line))) for line in lines("aac/dev.txt", "aac/test.txt")}
    tested |= {tuple(words_of(fold(line))) for line in ownword.phrases()}
    casing = ownword.load().known_words().casing
    everyday = [in_style(casing.restored(line), "") for line in lines("aac/train.txt") if line]
    return [
        line
        for line in 2 * everyday + Random(0).sample(lines("base/tatoeba.txt.gz"), 30_000)
        if re.fullmatch(r"[A-Z][A-Za-z', ]{4,50}[.?]", line)
        and not re.search(r"\b(Tom|Mary|Sami|Layla|Ziri)\b", line)  # Tatoeba is full of them
        and tuple(words_of(fold(line))) not in tested
    ]


def rare_words(data):
    """Or the voice would learn to drop a name. None is among the benchmark's."""
    counts = Counter(words_of(read_text(data / "text/base/tatoeba_wide.txt.gz")))
    tested = (Path(__file__).parents[2] / "benchmarks/names.txt").read_text().lower().split()
    return [
        word
        for word, count in counts.items()
        if count <= 2 and re.fullmatch("[A-Za-z][a-z]{5,11}", word) and word.lower() not in tested
    ]


def by_difficulty(base, clips):
    """Most of the group are easily understood, and have little to teach.

    So a speaker's clips come once for every 5% of their words that the base mishears.
    """
    repeated = []
    for _, own in groupby(clips, lambda clip: Path(clip.name).parent):
        own = list(own)
        repeated += own * max(round(base.evaluate(own[::SAMPLED_EVERY]).wer / 5), 1)
    return repeated


class StartTask(AdapterTask):
    title = "the starting voice"

    def __init__(self, base, clips, texts, rare, device):
        super().__init__(base, clips[::VALID_EVERY], device)
        self.texts, self.rare, self.bands = texts, rare, self.shape.bands
        self.real = by_difficulty(
            replace(base, adapters={}), [c for place, c in enumerate(clips) if place % VALID_EVERY]
        )
        self.config = TrainerConfig(steps=12_000, checks=1, rate=3e-4, weight_decay=0.05)
        self.pool, self.coming = ThreadPoolExecutor(1), {}

    def forward(self, step):
        for ahead in range(step, step + 4):  # Piper speaks on another core meanwhile
            if ahead not in self.coming:
                self.coming[ahead] = self.pool.submit(self.batch, ahead)
        return self.loss_on(self.coming.pop(step).result())

    def batch(self, step):
        rng = np.random.default_rng([step, 0])
        passes, place = divmod(step * REAL_A_STEP, len(self.real))
        order = np.random.default_rng([passes, 1]).permutation(len(self.real))
        clips = [self.real[index] for index in order[place : place + REAL_A_STEP]]
        batch = [self.recorded(rng, clip) for clip in clips]
        batch.append(self.simulated(rng))
        while sum(len(each.frames) for each in batch) < STEP_SECONDS * RATE / HOP:
            batch.append(self.simulated(rng))
        return batch

    def recorded(self, rng, clip):
        tokens = self.speller.tokens(in_style(clip.text, "?" * bool(QUESTION.match(clip.text))))
        power = mel_power(clip.audio, self.bands)
        if rng.random() < 0.6:
            power = another_voice(power, rng.uniform(0.75, 1.3), rng.uniform(0.9, 1.1))
        if rng.random() < 0.4:
            power = in_a_room(impaired(power, 0.8, rng), rng)
        if rng.random() < 0.4 and clip.seconds < 5:
            power = unevenly_slowed(power, 1.9, rng)
        return Spectrogram(spec_augment(with_noise(power, rng), rng), tokens)

    def simulated(self, rng):
        """Each clip is by a new speaker."""
        draw, is_ordinary = Random(rng.random()), rng.random() < ORDINARY
        text, severity = draw.choice(self.texts), 0 if is_ordinary else rng.uniform(0.2, 1)
        if rng.random() < ONE_WORD:  # with no context, wrong sounds would leave nothing to go by
            # The longest, or the voice would learn to hear a lone "to" or "a", which nobody says.
            text, severity = in_style(max(words_of(text), key=len), ""), severity / 3
        if rng.random() < RARE_WORD:  # nor is there anything to go by for these
            word = draw.choice(list(WORD.finditer(text))[-3:])
            text = in_style(text[: word.start()] + draw.choice(self.rare) + text[word.end() :], "")
            severity /= 3
        speaker = Speaker(
            VOICE,
            some_errors(errors(held_out=False), round(26 * severity), draw),
            consistency=rng.uniform(0.6, 1),
            slowness=rng.uniform(0.85, 1.05 + severity),
            unevenness=rng.uniform(0.3, 0.6 + 0.6 * severity),
            breathlessness=0.4 * severity * rng.random() ** 2,
            size=rng.uniform(0.92, 1.2),
        )
        power = mel_power(speaker.say(text, draw), self.bands)
        power = another_voice(power, rng.uniform(0.5, 1.15), rng.uniform(0.92, 1.06))
        power = with_noise(in_a_room(impaired(power, 0.7 * severity, rng), rng), rng)
        return Spectrogram(spec_augment(power, rng), self.speller.tokens(text), is_ordinary)

    def finish(self, report, best):
        return replace(self.start, adapters=to_float16(best))


def show(progress):
    if progress.check:
        print(f"{progress.fraction:.0%}: {progress.check}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--base", type=Path, help="go on from an earlier result")
    parser.add_argument("--resume", action="store_true")
    options = vars(parser.parse_args())
    data, work, earlier = map(options.pop, ["data", "work", "base"])
    work.mkdir(exist_ok=True)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    run = Run(Options, work / "start.ownword", seed=1, on_progress=show, **options)
    clips = usable_utterances(find_clips(data / "speech/speechocean762_group"))
    base = ownword.load_voice(earlier)
    base.base.prepare()
    fit(run, partial(StartTask, base, clips, sentences(data), rare_words(data)))
