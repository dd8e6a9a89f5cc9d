"""One training run, from a prepared text to a saved model."""

import logging
import time
from collections.abc import Callable
from dataclasses import asdict, replace

import torch

from ownword.language.batches import Batches
from ownword.language.copying import copied_share
from ownword.language.model import LanguageModel
from ownword.language.plan import Plan, make_plan
from ownword.language.report import TrainingReport
from ownword.language.setup import Setup
from ownword.language.task import NextToken, step_graphs
from ownword.modelfile import Arrays, ModelFile
from ownword.networks.cells import CELLS
from ownword.training.checkpoint import restore, save_checkpoint
from ownword.training.destination import Destination
from ownword.training.hardware import training_speed
from ownword.training.loop import Trainer
from ownword.training.settings import Progress

_CLOSING_SECONDS = 0.8  # to sample, save and let Python exit
_CLOSING_SECONDS_PER_CHARACTER = 4e-8  # to look for samples in the training text

log = logging.getLogger(__name__)


class Run:
    def __init__(self, setup: Setup, checkpoint: ModelFile | None, started: float) -> None:
        self.setup, self.started = setup, started
        torch.manual_seed(setup.seed)
        self.plan = plan = self._resumed_plan(checkpoint) if checkpoint else self._new_plan()
        self.batches = Batches(
            setup.ids, setup.layout, setup.tokenizer.unknown, plan.batch, plan.unroll, setup.seed
        )
        task = NextToken(plan, self.batches, self._judge)
        # The graphs hold no weights, so one export serves every check and the saved model.
        self.graphs = step_graphs(task.network)
        self.trainer = Trainer(task, plan.recipe)
        self.deadline = self._deadline()
        if checkpoint:
            restore(self.trainer, checkpoint)
            self._resume(checkpoint)
        self.precision = "bfloat16" if self.trainer.uses_bfloat16 else "float32"
        weights = sum(weight.numel() for weight in task.parameters())
        log.info(f"Training {plan.architecture}, {weights:,} weights, in {self.precision}.")

    def finish(
        self, destination: Destination | None, report: Callable[[Progress], None]
    ) -> LanguageModel:
        """Train until the end or Ctrl-C, and save the best weights."""
        description = {"setup": self.setup.as_json(), "plan": asdict(self.plan)}

        def checkpoint() -> None:
            if destination:
                save_checkpoint(destination.checkpoint, self.trainer, description)

        closing = self._validation(self.plan.closing_tokens)
        closing_checks = 2 + len(closing) / len(self._validation(self.plan.check_tokens))
        finished = self.trainer.fit(self.started, self.deadline, closing_checks, report, checkpoint)

        model, record = self._model(self.trainer.best_weights), self.trainer.record
        training = TrainingReport(
            finished=finished,
            seconds=record.seconds,
            epochs=record.step / self.batches.per_epoch,
            train_tokens=len(self.setup.ids),
            precision=self.precision,
            seed=self.setup.seed,
            held_out=bool(self.setup.corpus.valid.strip()),
            validation=model.evaluate(text=closing),
            copied=copied_share(model, self.setup.corpus.train),
            history=record.history,
        )
        model = replace(model, training=training)
        if destination:
            model.save(destination.model, force=True)
            if finished:
                destination.checkpoint.unlink(missing_ok=True)
        return model

    def _new_plan(self) -> Plan:
        options, deadline, work = self.setup.options, self._deadline(), 0.0
        if deadline:
            speed = training_speed(CELLS[options.cell or "lstm"].layer)
            work = speed * max(deadline - time.monotonic(), 1.0)
        return make_plan(options, len(self.setup.ids), len(self.setup.tokenizer), work)

    def _resumed_plan(self, checkpoint: ModelFile) -> Plan:
        plan = Plan.from_json(checkpoint.description["plan"])
        recipe = plan.recipe
        return replace(
            plan, recipe=replace(recipe, rate=self.setup.options.learning_rate or recipe.rate)
        )

    def _resume(self, checkpoint: ModelFile) -> None:
        """Under the same --minutes, only the unused share of them is left."""
        progress, minutes = self.trainer.record.progress, self.setup.options.minutes
        log.info(f"Resuming from {progress:.0%}.")
        earlier = checkpoint.description["setup"]["options"]["minutes"]
        if self.deadline and minutes and minutes == earlier:
            self.deadline = min(self.deadline, time.monotonic() + 60 * minutes * (1 - progress))

    def _deadline(self) -> float | None:
        minutes = self.setup.options.minutes
        closing = _CLOSING_SECONDS + _CLOSING_SECONDS_PER_CHARACTER * len(self.setup.corpus.train)
        return minutes and self.started + 60 * minutes - closing

    def _model(self, weights: Arrays) -> LanguageModel:
        setup = self.setup
        return LanguageModel(
            self.plan.architecture, setup.tokenizer, setup.layout, weights, self.graphs
        )

    def _validation(self, tokens: int) -> str:
        """About so many tokens of held-out text, or of training text if there is none."""
        corpus = self.setup.corpus
        text = corpus.valid if corpus.valid.strip() else corpus.train
        length = tokens * len(corpus.train) // len(self.setup.ids)
        return text.lstrip("\n")[:length]

    def _judge(self, weights: Arrays) -> tuple[float, str]:
        """Validate on the path that the saved model will run."""
        model = self._model(weights)
        evaluation = model.evaluate(text=self._validation(self.plan.check_tokens))
        return evaluation.nats_per_token, model.generate(
            max_tokens=60, seed=self.trainer.record.step
        )
