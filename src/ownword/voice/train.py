"""Speaker adaptation: training a voice's adapters, in two stages.

The first is judged on held-out clips. The second learns those too, so that none is wasted.
"""

import logging
import time
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ownword.errors import Advice, Template
from ownword.modelfile import Arrays, to_float16
from ownword.training.export import weights_of
from ownword.training.holdout import first_no_worse
from ownword.training.options import Options
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Trainer, fit
from ownword.voice.adapters import Adapters
from ownword.voice.batches import RehearsalBatches, recency_weights
from ownword.voice.corrections import CorrectionTask
from ownword.voice.data import Utterance, split_by_date, usual_pause
from ownword.voice.evaluation import EnrolmentReport, WordErrors
from ownword.voice.model import Voice
from ownword.voice.prompts import hard_sounds
from ownword.voice.task import AdapterTask

_RATE, _LAST_RATE = 3.5e-4, 2e-4
# Speech that is misheard more than this takes longer to learn, in proportion, up to a limit.
_USUAL_WER, _MOST_EFFORT, _SAMPLE = 20, 2.5, 30  # percent; times the usual steps; clips
_WITH_MINUTES = 4  # times the usual steps may be taken, when a time is given
_WORDS_A_CHECK, _MOST_CHECKS = 40, 5  # on fewer words, the best of several checks is just luck
_STRENGTHS = (1.0, 0.5, 0.25)
_HELD_OUT_WEIGHT = 4
_JUDGED_AT = 0.8  # of the run

log = logging.getLogger(__name__)


def train(run: Run[Options], start: Voice, utterances: list[Utterance], *, quick: bool) -> Voice:
    run.require_same(
        "other recordings, or another base",
        (start.base.identity.fingerprint, [(each.text, each.date) for each in utterances], quick),
        *(start.adapters[name] for name in sorted(start.adapters)),
        *(each.audio for each in utterances),
    )
    if quick:
        return fit(run, partial(CorrectionTask, run, start, utterances))
    learnt, held_out = split_by_date(utterances)
    log.info(
        f"Learning from {len(learnt)} clips, and last from {len(held_out)} held out to judge by."
    )
    if dated := sum(each.date is not None for each in utterances):
        log.info(f"{dated} of them have dates, and the newest count for most.")
    return fit(run, partial(AdaptationTask, run, start, learnt, held_out))


class AdaptationTask(AdapterTask):
    def __init__(
        self,
        run: Run[Options],
        start: Voice,
        learnt: list[Utterance],
        held_out: list[Utterance],
        device: torch.device,
    ) -> None:
        super().__init__(start, held_out, device)
        self.run, self.learnt, self.held_out = run, learnt, held_out
        self.before, self.origin = self._judge(start), weights_of(self.network)
        self.batches = RehearsalBatches(learnt, self.speller, self.shape.bands, run.seed)
        self.enough_steps = round(self.batches.enough_steps * self._effort())
        steps = self.enough_steps * (_WITH_MINUTES if run.options.minutes else 1)
        self.config = TrainerConfig(
            steps=run.remember("steps", int, lambda: steps),
            checks=min(max(self.before.words // _WORDS_A_CHECK, 1), _MOST_CHECKS),
            rate=_RATE,
            fewest_steps=4,
            span=(0, _JUDGED_AT),
        )

    def _effort(self) -> float:
        if not self.start.adapters:
            return _MOST_EFFORT
        sample = self.learnt[:: 1 + len(self.learnt) // _SAMPLE]
        return min(max(self.speller.errors(sample).wer / _USUAL_WER, 1), _MOST_EFFORT)

    def forward(self, step: int) -> Tensor:
        return self.loss_on(self.batches[step])

    def finish(self, report: Report, best: Arrays) -> Voice:
        """Back off towards the start until the held-out clips have no more errors than they had."""
        began = time.monotonic()
        if report.finished and 2 * report.steps < self.enough_steps:
            cause = "There was time for under half the usual training"
            log.warning(Advice(cause, Template("allow more {minutes}.")))

        def blended(strength: float) -> Voice:
            blend = {name: was + strength * (best[name] - was) for name, was in self.origin.items()}
            return replace(self.start, adapters=to_float16(blend)) if strength else self.start

        found = first_no_worse(_STRENGTHS, lambda each: self._judge(blended(each)), self.before)
        strength, after = found or (0.0, self.before)
        if not strength:
            log.warning(
                "Training did not help on the held-out clips, so the voice is as it started."
            )
        voice = blended(strength)
        if report.finished:
            taught = self._learn_held_out(voice, report.steps)
            voice = taught if self._judge(taught).is_no_worse_than(after) else voice
        enrolment = EnrolmentReport(
            **vars(replace(report, seconds=report.seconds + time.monotonic() - began)),
            clips=len(self.learnt),
            speech_seconds=sum(each.seconds for each in self.learnt),
            held_out_clips=len(self.held_out),
            held_out_words=after.words,
            wer_before=self.before.wer,
            wer_after=after.wer,
            strength=strength,
            pause_seconds=usual_pause(self.learnt + self.held_out),
            hard_sounds=self._hard_sounds(after),
        )
        return replace(voice, enrolment=enrolment)

    def _learn_held_out(self, voice: Voice, earlier_steps: int) -> Voice:
        """The second stage. Each pass has all of those clips, and as many of the others."""
        usual, count, seed = recency_weights(self.learnt), len(self.held_out), self.run.seed
        weights = np.r_[usual * count / usual.sum(), [1] * count].astype(np.float32)
        everything = self.learnt + self.held_out
        self.batches = RehearsalBatches(
            everything, self.speller, self.shape.bands, seed + 1, weights
        )
        torch.manual_seed(seed)
        self.network = Adapters(self.shape, voice.adapters)
        steps = max(round(earlier_steps * (1 / _JUDGED_AT - 1)), self.batches.steps_a_pass)
        self.config = TrainerConfig(steps, 0, _LAST_RATE, fewest_steps=2, span=(_JUDGED_AT, 1))
        self.run.release("validation")
        Trainer(self, self.device).fit(self.run)
        return replace(voice, adapters=to_float16(weights_of(self.network)))

    def _hard_sounds(self, after: WordErrors) -> list[str]:
        """Each clip as it was heard before it was learnt. The few held-out ones are up to date."""
        earlier = [(each.text, heard) for each, heard in self.speller.heard.items()]
        return hard_sounds(earlier + _HELD_OUT_WEIGHT * [(c.text, c.heard) for c in after.clips])

    def _judge(self, voice: Voice) -> WordErrors:
        with self.run.reserving("judging", 1.5):  # the first stage's time has more to spare
            return voice.evaluate(self.held_out)
