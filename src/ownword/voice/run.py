"""One enrolment, from checked recordings to a saved voice."""

import hashlib
import logging
import secrets
import time
from collections.abc import Callable
from dataclasses import replace

import torch

from ownword.errors import require
from ownword.inputs.mel import log_mel
from ownword.modelfile import Arrays, halved
from ownword.training.checkpoint import checkpointing, restore
from ownword.training.destination import Destination
from ownword.training.export import weights_of
from ownword.training.interrupt import deferred_interrupt
from ownword.training.loop import Trainer
from ownword.training.schedule import Schedule, resumed_deadline
from ownword.training.settings import Progress, Recipe
from ownword.voice.evaluation import WordErrors
from ownword.voice.lessons import Example, Lessons
from ownword.voice.model import Voice
from ownword.voice.report import EnrolmentReport
from ownword.voice.samples import Sample, divided
from ownword.voice.spelling import Speller
from ownword.voice.task import Adapters, Listening, frozen_base

_RATE, _FURTHER_RATE = 1e-3, 4e-4  # a voice that is adapted already has less to learn
_WITH_MINUTES = 4  # times the usual steps may be taken, when a time is given
_FEWEST_STEPS = 4
_WORDS_A_CHECK, _MOST_CHECKS = 40, 5  # on fewer words, the best of several checks is just luck
_STRENGTHS = (1.0, 0.5, 0.25)
_CLOSING_SECONDS = 2.0  # to finish a step, save and let Python exit

log = logging.getLogger(__name__)


class Run:
    def __init__(
        self,
        start: Voice,
        samples: list[Sample],
        minutes: float | None,
        seed: int | None,
        started: float,
        destination: Destination | None,
    ) -> None:
        self.start, self.started, self.destination = start, started, destination
        self.learnt, self.held_out = divided(samples)
        checkpoint = destination.resumed if destination else None
        earlier = checkpoint.description if checkpoint else {}
        inputs = _digest(start, samples)
        require(
            not earlier or (earlier.get("inputs") == inputs and seed in (None, earlier["seed"])),
            "the unfinished run had other recordings, or another --base or --seed; give the same, "
            "or start again with --force in place of --resume",
        )
        self.seed = earlier.get("seed", secrets.randbelow(2**31) if seed is None else seed)
        minutes = minutes or earlier.get("minutes")
        log.info(f"Learning from {len(self.learnt)} clips, and holding out {len(self.held_out)}.")
        if dated := sum(sample.date is not None for sample in samples):
            log.info(f"{dated} of them have dates, and the newest count for most.")

        shape = start.base.recogniser.shape
        judging = time.monotonic()
        self.before = self._errors(start)
        # Still to come after training: a check, and judging each strength.
        closing = _CLOSING_SECONDS + (1 + len(_STRENGTHS)) * (time.monotonic() - judging)
        self.deadline = minutes and started + 60 * minutes - closing

        speller = Speller(start)
        lessons = Lessons(self.learnt, speller, shape.bands, self.seed)
        held_out = [
            Example(log_mel(sample.sound, shape.bands), tokens)
            for sample, tokens in zip(self.held_out, speller.restyled(self.held_out), strict=True)
        ]
        torch.manual_seed(self.seed)
        adapters = Adapters(shape, start.adapters)
        self.enough_steps, self.origin = lessons.enough_steps, weights_of(adapters)
        steps = earlier.get("steps", lessons.enough_steps * (_WITH_MINUTES if minutes else 1))
        checks = min(max(self.before.words // _WORDS_A_CHECK, 1), _MOST_CHECKS)
        rate = _FURTHER_RATE if start.adapters else _RATE
        recipe = Recipe(steps, checks, rate, other_share=1, weight_decay=0)
        task = Listening(frozen_base(start.base.read()), adapters, lessons, held_out)
        self.trainer = Trainer(task, recipe)
        self.description = {"inputs": inputs, "seed": self.seed, "minutes": minutes, "steps": steps}
        if checkpoint:
            restore(self.trainer, checkpoint)
            progress = self.trainer.record.progress
            self.deadline = resumed_deadline(self.deadline, minutes, earlier["minutes"], progress)

    def finish(self, report: Callable[[Progress], None]) -> Voice:
        """Train until the end or Ctrl-C, and save the result."""
        trainer = self.trainer
        schedule = Schedule(
            trainer.recipe.steps,
            self.started,
            self.deadline,
            closing_checks=0,
            resumed_from=trainer.record.progress,
            fewest_steps=_FEWEST_STEPS,
        )
        checkpoint = checkpointing(trainer, self.destination, self.description)
        with deferred_interrupt() as interrupt:
            finished = trainer.fit(schedule, interrupt, report, checkpoint)
            if finished and 2 * trainer.record.step < self.enough_steps:
                log.warning(
                    "There was time for under half the usual training; allow more --minutes."
                )
            voice, strength, after = self._first_no_worse(trainer.best_weights)
            enrolment = EnrolmentReport(
                finished=finished,
                seconds=trainer.record.seconds,
                seed=self.seed,
                clips=len(self.learnt),
                speech_seconds=sum(sample.seconds for sample in self.learnt),
                held_out_clips=len(self.held_out),
                held_out_words=after.words,
                wer_before=self.before.wer,
                wer_after=after.wer,
                strength=strength,
                history=trainer.record.history,
            )
            voice = replace(voice, enrolment=enrolment)
            if self.destination:
                self.destination.save_model(voice.as_file(), finished=finished)
        return voice

    def _first_no_worse(self, trained: Arrays) -> tuple[Voice, float, WordErrors]:
        """Back off towards the start until the held-out clips have no more errors than they had."""
        for strength in _STRENGTHS:
            blend = {
                name: was + strength * (trained[name] - was) for name, was in self.origin.items()
            }
            voice = replace(self.start, adapters=halved(blend))
            if (after := self._errors(voice)).errors <= self.before.errors:
                return voice, strength, after
        log.warning("Training did not help on the held-out clips, so the voice is as it started.")
        return self.start, 0.0, self.before

    def _errors(self, voice: Voice) -> WordErrors:
        return voice.evaluate((sample.sound, sample.text) for sample in self.held_out)


def _digest(start: Voice, samples: list[Sample]) -> str:
    digest = hashlib.sha256(start.base.identity.fingerprint.encode())
    for _, weight in sorted(start.adapters.items()):
        digest.update(weight.tobytes())
    for sample in samples:
        digest.update(sample.sound.tobytes() + f"{sample.text} {sample.date}".encode())
    return digest.hexdigest()
