"""One enrolment, from checked recordings to a saved voice."""

import logging
import time
from dataclasses import replace
from functools import partial
from threading import Event

import numpy as np
import torch

from ownword.inputs.mel import log_mel
from ownword.modelfile import Arrays, halved
from ownword.training.export import weights_of
from ownword.training.fitting import fit
from ownword.training.job import Job, fingerprint
from ownword.training.loop import Trainer
from ownword.training.schedule import Margins, Schedule
from ownword.training.settings import Progress, Recipe
from ownword.voice.evaluation import WordErrors
from ownword.voice.lessons import Example, Lessons, favour_by_age
from ownword.voice.model import Voice
from ownword.voice.report import EnrolmentReport
from ownword.voice.samples import Sample, divided
from ownword.voice.spelling import Speller
from ownword.voice.task import Adapters, Listening, frozen_base

_RATE, _FURTHER_RATE = 1e-3, 4e-4  # a voice that is adapted already has less to learn
_LAST_RATE = 5e-4
_WITH_MINUTES = 4  # times the usual steps may be taken, when a time is given
_FEWEST_STEPS = 4
_WORDS_A_CHECK, _MOST_CHECKS = 40, 5  # on fewer words, the best of several checks is just luck
_STRENGTHS = (1.0, 0.5, 0.25)
_STEP_SECONDS = 1.2
_JUDGED_AT = 0.8  # of the run; the rest goes to learning the clips that were held out

log = logging.getLogger(__name__)


def enrolled(start: Voice, samples: list[Sample], job: Job, device: torch.device) -> Voice:
    settings = (start.base.identity.fingerprint, job.seed, [(s.text, s.date) for s in samples])
    arrays = [*map(start.adapters.__getitem__, sorted(start.adapters)), *(s.sound for s in samples)]
    inputs = fingerprint(settings, arrays)
    notes = job.notes_on(inputs, "other recordings, or another --base or --seed")
    learnt, held_out = divided(samples)
    log.info(
        f"Learning from {len(learnt)} clips, and last from {len(held_out)} held out to judge by."
    )
    if dated := sum(sample.date is not None for sample in samples):
        log.info(f"{dated} of them have dates, and the newest count for most.")

    speller, judging = Speller(start), time.monotonic()
    before = _errors(start, held_out)
    # Still to come when time is up: the end of a step, a check, and judging each strength.
    judging = time.monotonic() - judging
    closing = _STEP_SECONDS + (1 + len(_STRENGTHS)) * judging

    torch.manual_seed(job.seed)
    task = _task(start, speller, learnt, held_out, job.seed, device)
    enough_steps, origin = task.lessons.enough_steps, weights_of(task.network)
    steps = job.earlier.get("steps", enough_steps * (_WITH_MINUTES if job.minutes else 1))
    checks = min(max(before.words // _WORDS_A_CHECK, 1), _MOST_CHECKS)
    rate = _FURTHER_RATE if start.adapters else _RATE
    trainer = Trainer(task, Recipe(steps, checks, rate, other_share=1, weight_decay=0), device)

    def with_held_out(voice: Voice, errors: WordErrors) -> Voice:
        """Each pass has all of those clips, and as many of the others."""
        usual = favour_by_age(learnt)
        favour = np.r_[usual * len(held_out) / usual.sum(), [1] * len(held_out)]
        bands = start.base.recogniser.shape.bands
        lessons = Lessons(learnt + held_out, speller, bands, job.seed + 1, favour)
        torch.manual_seed(job.seed)
        adapters = Adapters(start.base.recogniser.shape, voice.adapters)
        count = max(round(trainer.record.step * (1 / _JUDGED_AT - 1)), lessons.steps_a_pass)
        recipe = Recipe(count, 1, _LAST_RATE, other_share=1, weight_decay=0)
        last = Trainer(Listening(*task.bases, adapters, lessons, task.held_out), recipe, device)
        margins = Margins(closing_seconds=_STEP_SECONDS + 2 * judging, fewest_steps=2)
        schedule = Schedule(count, job.started, job.deadline, margins)
        last.fit(schedule, Event(), partial(_report, job, _JUDGED_AT, 1), lambda: None)
        taught = replace(voice, adapters=halved(last.best_weights))
        return taught if _errors(taught, held_out).errors <= errors.errors else voice

    def finish() -> Voice:
        record, ended = trainer.record, time.monotonic()
        if record.finished and 2 * record.step < enough_steps:
            log.warning("There was time for under half the usual training; allow more --minutes.")
        voice, strength, after = _first_no_worse(
            start, origin, trainer.best_weights, held_out, before
        )
        if record.finished:
            voice = with_held_out(voice, after)
        enrolment = EnrolmentReport(
            finished=record.finished,
            seconds=record.seconds + time.monotonic() - ended,
            seed=job.seed,
            clips=len(learnt),
            speech_seconds=sum(sample.seconds for sample in learnt),
            held_out_clips=len(held_out),
            held_out_words=after.words,
            wer_before=before.wer,
            wer_after=after.wer,
            strength=strength,
            history=record.history,
        )
        return replace(voice, enrolment=enrolment)

    spare = (1 - _JUDGED_AT) * max((job.deadline or 0) - time.monotonic(), 0)
    margins = Margins(closing_seconds=closing + spare, fewest_steps=_FEWEST_STEPS)
    first = replace(job, on_progress=partial(_report, job, 0, _JUDGED_AT))
    return fit(trainer, first, notes | {"steps": steps}, margins, finish)


def _report(job: Job, start: float, end: float, progress: Progress) -> None:
    """Of one stage, as a part of the whole. The last one's checks are no longer of unseen clips."""
    fraction = start + (end - start) * progress.fraction
    pace = progress.seconds_left / (end - fraction) if fraction < end else 0
    check = None if start else progress.check
    job.on_progress(
        replace(progress, fraction=fraction, seconds_left=pace * (1 - fraction), check=check)
    )


def _task(
    start: Voice,
    speller: Speller,
    learnt: list[Sample],
    held_out: list[Sample],
    seed: int,
    device: torch.device,
) -> Listening:
    shape = start.base.recogniser.shape
    lessons = Lessons(learnt, speller, shape.bands, seed)
    checked = [
        Example(log_mel(sample.sound, shape.bands), tokens)
        for sample, tokens in zip(held_out, speller.restyled(held_out), strict=True)
    ]
    adapters = Adapters(shape, start.adapters)
    return Listening(frozen_base(start.base.read(), device), adapters, lessons, checked)


def _first_no_worse(
    start: Voice, origin: Arrays, trained: Arrays, held_out: list[Sample], before: WordErrors
) -> tuple[Voice, float, WordErrors]:
    """Back off towards the start until the held-out clips have no more errors than they had."""
    for strength in _STRENGTHS:
        blend = {name: was + strength * (trained[name] - was) for name, was in origin.items()}
        voice = replace(start, adapters=halved(blend))
        if (after := _errors(voice, held_out)).errors <= before.errors:
            return voice, strength, after
    log.warning("Training did not help on the held-out clips, so the voice is as it started.")
    return start, 0.0, before


def _errors(voice: Voice, samples: list[Sample]) -> WordErrors:
    return voice.evaluate((sample.sound, sample.text) for sample in samples)
