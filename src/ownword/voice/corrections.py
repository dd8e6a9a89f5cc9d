"""Learning a few corrected clips in seconds, on top of a voice. None is held out."""

import logging
from dataclasses import replace

import torch
from torch import Tensor

from ownword.modelfile import Arrays, to_float16
from ownword.training.options import Options
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.voice.batches import RehearsalBatches
from ownword.voice.data import Utterance, usual_pause
from ownword.voice.evaluation import EnrolmentReport
from ownword.voice.model import Voice
from ownword.voice.task import AdapterTask

_RATE, _PASSES, _FEWEST_STEPS = 3e-4, 4, 8

log = logging.getLogger(__name__)


class CorrectionTask(AdapterTask):
    def __init__(
        self, run: Run[Options], start: Voice, clips: list[Utterance], device: torch.device
    ) -> None:
        super().__init__(start, clips, device)
        self.clips = clips
        self.batches = RehearsalBatches(clips, self.speller, self.shape.bands, run.seed)
        steps = max(_PASSES * self.batches.steps_a_pass, _FEWEST_STEPS)
        self.config = TrainerConfig(steps, checks=1, rate=_RATE, fewest_steps=4)

    def forward(self, step: int) -> Tensor:
        return self.loss_on(self.batches[step])

    def finish(self, report: Report, best: Arrays) -> Voice:
        """The figures of the last full enrolment stay, as only those were of unseen clips."""
        voice = replace(self.start, adapters=to_float16(best))
        before, after = self.speller.errors(self.clips), voice.evaluate(self.clips)
        if not after.is_no_worse_than(before):
            log.warning("Learning the corrections did not help, so the voice is as it started.")
            return self.start
        log.info(f"Errors in the corrected clips: {before.errors} before, {after.errors} after.")
        earlier = self.start.enrolment or EnrolmentReport(
            **vars(report),
            clips=0,
            speech_seconds=0,
            held_out_clips=0,
            held_out_words=0,
            wer_before=0,
            wer_after=0,
            strength=1,
            pause_seconds=usual_pause(self.clips),
        )
        count = earlier.corrections + len(self.clips)
        return replace(voice, enrolment=replace(earlier, corrections=count))
