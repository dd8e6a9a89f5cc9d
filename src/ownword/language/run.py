"""One training run, from a prepared text to a saved model."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace

import torch

from ownword.language.batches import Batches
from ownword.language.copying import copied_share
from ownword.language.model import LanguageModel
from ownword.language.plan import Plan, make_plan
from ownword.language.report import TrainingReport
from ownword.language.setup import Setup
from ownword.language.task import NextToken, step_graphs, token_counts
from ownword.modelfile import Arrays, ModelFile, halved
from ownword.networks.cells import CELLS
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.training.checkpoint import checkpointing, restore
from ownword.training.destination import Destination
from ownword.training.hardware import work_until
from ownword.training.interrupt import deferred_interrupt
from ownword.training.loop import Trainer
from ownword.training.schedule import Schedule, resumed_deadline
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
        self.check_text = setup.validation(plan.check_tokens)
        self.closing_text = setup.validation(plan.closing_tokens)
        counts = token_counts(setup.ids, len(setup.tokenizer))
        network = LanguageNetwork(plan.architecture, plan.dropout)
        network.output.bias.data = (counts / counts.sum()).log()  # start from frequencies
        softmax = SampledSoftmax(counts, plan.softmax_size)
        task = NextToken(network, self.batches, softmax, self._judge)
        # The graphs hold no weights, so one export serves every check and the saved model.
        self.graphs = step_graphs(network)
        self.trainer = Trainer(task, plan.recipe)
        self.deadline = self._deadline()
        if checkpoint:
            restore(self.trainer, checkpoint)
            earlier = checkpoint.description["setup"]["options"]["minutes"]
            progress = self.trainer.record.progress
            self.deadline = resumed_deadline(
                self.deadline, setup.options.minutes, earlier, progress
            )
        self.precision = "bfloat16" if self.trainer.uses_bfloat16 else "float32"
        weights = sum(weight.numel() for weight in task.parameters())
        log.info(f"Training {plan.architecture}, {weights:,} weights, in {self.precision}.")

    def finish(
        self, destination: Destination | None, report: Callable[[Progress], None]
    ) -> LanguageModel:
        """Train until the end or Ctrl-C, and save the best weights."""
        description = {"setup": self.setup.as_json(), "plan": asdict(self.plan)}
        checkpoint = checkpointing(self.trainer, destination, description)
        # Still to come after the last step: its check, the copying test and the closing figures.
        closing_checks = 2 + len(self.closing_text) / len(self.check_text)
        steps, progress = self.plan.recipe.steps, self.trainer.record.progress
        schedule = Schedule(steps, self.started, self.deadline, closing_checks, progress)
        with deferred_interrupt() as interrupt:
            finished = self.trainer.fit(schedule, interrupt, report, checkpoint)
            model = self._best_model(finished)
            if destination:
                destination.save_model(model.as_file(), finished=finished)
        return model

    def _best_model(self, finished: bool) -> LanguageModel:
        model, record = self._model(self.trainer.best_weights), self.trainer.record
        training = TrainingReport(
            finished=finished,
            seconds=record.seconds,
            epochs=record.step / self.batches.per_epoch,
            train_tokens=len(self.setup.ids),
            precision=self.precision,
            seed=self.setup.seed,
            held_out=bool(self.setup.corpus.valid.strip()),
            validation=model.evaluate(text=self.closing_text),
            copied=copied_share(model, self.setup.corpus.train),
            history=record.history,
        )
        return replace(model, training=training, lexicon=self.setup.lexicon)

    def _new_plan(self) -> Plan:
        options = self.setup.options
        work = work_until(self._deadline(), CELLS[options.cell or "lstm"].layer)
        return make_plan(options, len(self.setup.ids), len(self.setup.tokenizer), work)

    def _resumed_plan(self, checkpoint: ModelFile) -> Plan:
        plan = Plan.from_json(checkpoint.description["plan"])
        recipe = plan.recipe
        return replace(
            plan, recipe=replace(recipe, rate=self.setup.options.learning_rate or recipe.rate)
        )

    def _deadline(self) -> float | None:
        minutes = self.setup.options.minutes
        closing = _CLOSING_SECONDS + _CLOSING_SECONDS_PER_CHARACTER * len(self.setup.corpus.train)
        return minutes and self.started + 60 * minutes - closing

    def _model(self, weights: Arrays) -> LanguageModel:
        setup = self.setup
        return LanguageModel(
            self.plan.architecture, setup.tokenizer, setup.layout, halved(weights), self.graphs
        )

    def _judge(self, weights: Arrays) -> tuple[float, str]:
        """Validate on the path that the saved model will run."""
        model = self._model(weights)
        loss = model.evaluate(text=self.check_text).nats_per_token
        return loss, model.generate(max_tokens=60, seed=self.trainer.record.step)
