"""One training run, from a prepared text to a saved model."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from ownword.inputs.corpus import Layout
from ownword.inputs.tokenfile import counts_of
from ownword.inputs.tokenizers import END
from ownword.language import copying
from ownword.language.batches import SECTION, Batches
from ownword.language.model import LanguageModel
from ownword.language.plan import Plan, make_plan
from ownword.language.report import TrainingReport
from ownword.language.setup import Setup
from ownword.language.task import Judge, NextToken, smoothed, step_graphs
from ownword.modelfile import Arrays, ModelFile, halved
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.training.fitting import fit
from ownword.training.hardware import busy_batch, work_until
from ownword.training.interrupt import deferred_interrupt
from ownword.training.job import Job
from ownword.training.loop import Trainer
from ownword.training.schedule import Margins
from ownword.training.team import Team, gathered

_TEAM_EFFICIENCY = 0.7  # of each process after the first


@dataclass(frozen=True)
class _Brief:
    """All that a follower needs to know of the text."""

    plan: Plan
    layout: Layout
    counts: NDArray[np.int64]  # of each token

    def network(self) -> LanguageNetwork:
        network = LanguageNetwork(self.plan.architecture, self.plan.dropout)
        uses = smoothed(self.counts)
        network.output.bias.data = (uses / uses.sum()).log()  # start from frequencies
        return network

    def task(
        self, network: LanguageNetwork, batches: Batches, judge: Judge, team: Team
    ) -> NextToken:
        softmax = SampledSoftmax(smoothed(self.counts), self.plan.softmax_size)
        return NextToken(network, batches, softmax, judge, team)


def trained(setup: Setup, job: Job, device: torch.device) -> LanguageModel:
    """Train until the end or Ctrl-C, and save the best weights."""
    with gathered(device) as team:
        return _led(setup, job, device, team)


def _led(setup: Setup, job: Job, device: torch.device, team: Team) -> LanguageModel:
    plan, tokenizer = _plan(setup, job, device, team), setup.tokenizer
    brief = team.told(_Brief(plan, setup.layout, counts_of(setup.ids, len(tokenizer))))
    seen_once = np.flatnonzero(brief.counts == 1)
    batches = Batches(
        setup.ids, setup.layout, plan.batch, plan.unroll, job.seed, tokenizer.unknown, seen_once
    )
    check_text, closing_text = map(setup.validation, (plan.check_tokens, plan.closing_tokens))
    torch.manual_seed(job.seed)
    network = brief.network()
    # The graphs hold no weights, so one export serves every check and the saved model.
    untrained = LanguageModel(plan.architecture, tokenizer, setup.layout, {}, step_graphs(network))

    def judge(weights: Arrays) -> tuple[float, str]:
        """Validate on the path that the saved model will run."""
        model = replace(untrained, weights=halved(weights))
        loss = model.evaluate(text=check_text).nats_per_token
        return loss, model.generate(max_tokens=60, seed=trainer.record.step)

    trainer = Trainer(brief.task(network, batches, judge, team), plan.recipe, device, team)

    def finish() -> LanguageModel:
        model, record = replace(untrained, weights=halved(trainer.best_weights)), trainer.record
        training = TrainingReport(
            finished=record.finished,
            seconds=record.seconds,
            epochs=record.step / batches.per_epoch,
            train_tokens=len(setup.ids),
            precision=trainer.precision,
            seed=job.seed,
            held_out=setup.has_held_out,
            validation=model.evaluate(text=closing_text),
            copied=copying.copied_share(model, batches.seen(record.step)),
            history=record.history,
        )
        return replace(model, training=training, lexicon=setup.lexicon)

    # Still to come after the last step: its check, the copying test and the closing figures.
    margins = Margins(
        closing_checks=2 + len(closing_text) / len(check_text),
        closing_seconds=copying.SECONDS_A_TOKEN * min(len(setup.ids), plan.tokens_seen + SECTION),
    )
    model = fit(trainer, job, setup.notes | {"plan": asdict(plan)}, margins, finish)
    team.told(model.as_file())
    return model


def followed(device: torch.device) -> LanguageModel:
    """The part of a process that does not lead. It ends with the same model."""
    with gathered(device) as team, deferred_interrupt():  # the leader says when to stop
        brief: _Brief = team.told()
        plan = brief.plan
        blanks = Batches(np.array([END]), brief.layout, plan.batch, plan.unroll, seed=0)
        task = brief.task(brief.network(), blanks, lambda _: (0.0, ""), team)
        Trainer(task, plan.recipe, device, team).follow()
        file: ModelFile = team.told()
    return LanguageModel.from_file(file, "int8")


def _plan(setup: Setup, job: Job, device: torch.device, team: Team) -> Plan:
    options = setup.options
    if job.earlier:
        plan = Plan.from_json(job.earlier["plan"])
        recipe = replace(plan.recipe, rate=options.learning_rate or plan.recipe.rate)
        return replace(plan, recipe=recipe)
    work = work_until(job.deadline, options.cell or "lstm", device)
    work *= 1 + _TEAM_EFFICIENCY * (team.size - 1)
    batches = range(team.size, team.size * busy_batch(device) + 1)
    return make_plan(options, len(setup.ids), len(setup.tokenizer), work, batches)
