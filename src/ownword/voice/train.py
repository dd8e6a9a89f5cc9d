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

from ownword.audio.mel import log_mel
from ownword.errors import Advice, Template
from ownword.modelfile import Arrays, to_float16
from ownword.training.export import weights_of
from ownword.training.holdout import first_no_worse
from ownword.training.options import Options
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, Trainer, fit
from ownword.voice.adapters import Adapters, adaptation_loss, frozen_base
from ownword.voice.batches import RehearsalBatches, Spectrogram, recency_weights
from ownword.voice.data import Utterance, split_by_date
from ownword.voice.evaluation import EnrolmentReport, WordErrors
from ownword.voice.model import Voice
from ownword.voice.spelling import Speller

_RATE, _FURTHER_RATE = 1e-3, 4e-4  # a voice that is adapted already has less to learn
_LAST_RATE = 5e-4
_WITH_MINUTES = 4  # times the usual steps may be taken, when a time is given
_WORDS_A_CHECK, _MOST_CHECKS = 40, 5  # on fewer words, the best of several checks is just luck
_STRENGTHS = (1.0, 0.5, 0.25)
_JUDGED_AT = 0.8  # of the run

log = logging.getLogger(__name__)


def train(run: Run[Options], start: Voice, utterances: list[Utterance]) -> Voice:
    run.require_same(
        "other recordings, or another base",
        (start.base.identity.fingerprint, [(each.text, each.date) for each in utterances]),
        *(start.adapters[name] for name in sorted(start.adapters)),
        *(each.audio for each in utterances),
    )
    learnt, held_out = split_by_date(utterances)
    log.info(
        f"Learning from {len(learnt)} clips, and last from {len(held_out)} held out to judge by."
    )
    if dated := sum(each.date is not None for each in utterances):
        log.info(f"{dated} of them have dates, and the newest count for most.")
    return fit(run, partial(AdaptationTask, run, start, learnt, held_out))


class AdaptationTask(Task[Voice]):
    network: Adapters
    title = "adapters"
    divergence_loss = 1000.0

    def __init__(
        self,
        run: Run[Options],
        start: Voice,
        learnt: list[Utterance],
        held_out: list[Utterance],
        device: torch.device,
    ) -> None:
        super().__init__()
        self.run, self.start, self.device = run, start, device
        self.learnt, self.held_out = learnt, held_out
        self.shape, self.speller = start.base.recogniser.shape, Speller(start)
        self.before = self._judge(start)
        self.network = Adapters(self.shape, start.adapters)
        self.origin = weights_of(self.network)
        # In a partial, the base stays out of the optimiser and the checkpoints.
        self.loss = partial(adaptation_loss, frozen_base(start.base.read(), device))
        self.batches = RehearsalBatches(learnt, self.speller, self.shape.bands, run.seed)
        self.valid = [
            Spectrogram(log_mel(each.audio, self.shape.bands), tokens)
            for each, tokens in zip(held_out, self.speller.restyled(held_out), strict=True)
        ]
        steps = self.batches.enough_steps * (_WITH_MINUTES if run.options.minutes else 1)
        self.config = TrainerConfig(
            steps=run.remember("steps", int, lambda: steps),
            checks=min(max(self.before.words // _WORDS_A_CHECK, 1), _MOST_CHECKS),
            rate=_FURTHER_RATE if start.adapters else _RATE,
            fewest_steps=4,
            span=(0, _JUDGED_AT),
        )

    def forward(self, step: int) -> Tensor:
        return self.loss(self.batches[step], self.network.down, self.network.up)

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        down, up = torch.as_tensor(weights["down"]), torch.as_tensor(weights["up"])
        return self.loss(self.valid, down, up).item(), ""

    def finish(self, report: Report, best: Arrays) -> Voice:
        """Back off towards the start until the held-out clips have no more errors than they had."""
        began = time.monotonic()
        if report.finished and 2 * report.steps < self.batches.enough_steps:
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
        )
        return replace(voice, enrolment=enrolment)

    def _learn_held_out(self, voice: Voice, earlier_steps: int) -> Voice:
        """The second stage. Each pass has all of those clips, and as many of the others."""
        usual, count, seed = recency_weights(self.learnt), len(self.held_out), self.run.seed
        weights = np.r_[usual * count / usual.sum(), [1] * count]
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

    def _judge(self, voice: Voice) -> WordErrors:
        with self.run.reserving("judging", 1.5):  # the first stage's time has more to spare
            return voice.evaluate(self.held_out)
