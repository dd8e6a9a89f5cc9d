"""Training a language model from nothing or from a base, in one process or several."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray

from ownword.language.batches import SECTION, BpttBatches
from ownword.language.config import LanguageConfig, TrainOptions, choose_config
from ownword.language.copying import copied_share, rehearse_search
from ownword.language.data import Corpus
from ownword.language.evaluation import TrainingReport
from ownword.language.finetune import drawn_from, with_vocabulary
from ownword.language.model import LanguageModel
from ownword.language.task import LanguageTask, smoothed, step_graphs
from ownword.modelfile import Arrays
from ownword.networks.language import LanguageNetwork
from ownword.networks.softmax import SampledSoftmax
from ownword.text.corpus import Layout
from ownword.text.tokenfile import Tokens, counts_of
from ownword.text.tokenizers import END, Tokenizer
from ownword.training.device import compute_budget, on_device, precision_on, saturating_batch
from ownword.training.distributed import Group, process_group
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.trainer import Trainer, deferred_interrupt, fit

_PARALLEL_EFFICIENCY = 0.7  # of each process after the first
_SEARCHED_AS_A_TRIAL = 100_000  # tokens


def train(run: Run[TrainOptions], corpus: Corpus) -> LanguageModel:
    with process_group(run.options.device) as group:
        model = fit(run, partial(TextTask, run, corpus, group))
        group.broadcast_object(model.as_file())
    return model


def follow(device_name: str | None) -> LanguageModel:
    """The part of each process but rank 0, which says when to stop. All end with one model."""
    with process_group(device_name) as group, deferred_interrupt():
        blueprint: _Blueprint = group.broadcast_object()
        task = LanguageTask(
            *blueprint.build(np.array([END], np.int32), 0), blueprint.config.trainer, "", group
        )
        on_device(device_name, lambda device: Trainer(task, device).follow())
        return LanguageModel.from_file(group.broadcast_object(), "int8")


@dataclass(frozen=True)
class _Blueprint:
    """All that another process needs to build the same task."""

    config: LanguageConfig
    tokenizer: Tokenizer
    layout: Layout
    counts: NDArray[np.int64]  # of each token
    base: LanguageModel | None

    def build(
        self, ids: Tokens, seed: int
    ) -> tuple[LanguageNetwork, LanguageModel, BpttBatches, SampledSoftmax]:
        config, tokenizer, uses = self.config, self.tokenizer, smoothed(self.counts)
        if self.base:
            network = with_vocabulary(self.base, tokenizer, uses / uses.sum(), config.dropout)
            uses = drawn_from(uses, int(self.counts.sum()), network)
        else:
            network = LanguageNetwork(config.architecture, config.dropout)
            network.output.bias.data = (uses / uses.sum()).log()  # start from the unigram model
        model = LanguageModel(config.architecture, tokenizer, self.layout, {}, step_graphs(network))
        if self.base:  # what was private stays marked so
            model = replace(model, personal=self.base.personal, reads_turns=self.base.reads_turns)
        rare = tokenizer.unknown, np.flatnonzero(self.counts == 1)
        batches = BpttBatches(ids, self.layout, config.batch, config.unroll, seed, *rare)
        return network, model, batches, SampledSoftmax(uses, config.softmax_size)


class TextTask(LanguageTask):
    def __init__(
        self, run: Run[TrainOptions], corpus: Corpus, group: Group, device: torch.device
    ) -> None:
        options, ids, vocabulary = run.options, corpus.ids, len(corpus.tokenizer)
        base = corpus.base.architecture if corpus.base else None

        def choose() -> LanguageConfig:
            work = compute_budget(run.deadline, base.cell if base else options.cell, device)
            work *= 1 + _PARALLEL_EFFICIENCY * (group.size - 1)
            batches = range(group.size, group.size * saturating_batch(device) + 1)
            return choose_config(options, len(ids), vocabulary, work, batches, base)

        config = run.remember("config", LanguageConfig, choose)
        trainer = replace(config.trainer, rate=options.learning_rate or config.trainer.rate)
        counts = counts_of(ids, vocabulary)
        blueprint = _Blueprint(
            replace(config, trainer=trainer), corpus.tokenizer, corpus.layout, counts, corpus.base
        )
        group.broadcast_object(blueprint)
        parts = blueprint.build(ids, run.seed)
        super().__init__(*parts, trainer, corpus.validation(config.check_tokens), group)
        self.run, self.corpus, self.precision = run, corpus, precision_on(device)
        self.closing_text = corpus.validation(config.closing_tokens)
        some = ids[:_SEARCHED_AS_A_TRIAL]
        with run.reserving("copying", min(len(ids), config.tokens_seen + SECTION) / len(some)):
            rehearse_search(corpus.tokenizer, some)

    def validate(self, weights: Arrays) -> tuple[float, str]:
        model = self.with_weights(weights)
        # Once more for the samples that show how much is copied.
        with self.run.reserving("evaluation", len(self.closing_text) / len(self.valid) + 1):
            loss = model.evaluate(text=self.valid).nats_per_token
        return loss, model.generate(max_tokens=60, seed=round(1e6 * self.progress))

    def finish(self, report: Report, best: Arrays) -> LanguageModel:
        model = self.with_weights(best)
        training = TrainingReport(
            **vars(report),
            epochs=report.steps / self.batches.per_epoch,
            train_tokens=len(self.corpus.ids),
            precision=self.precision,
            held_out=self.corpus.has_held_out,
            validation=model.evaluate(text=self.closing_text),
            copied=copied_share(model, self.batches.seen(report.steps)),
        )
        return replace(model, training=training, lexicon=self.corpus.lexicon)
