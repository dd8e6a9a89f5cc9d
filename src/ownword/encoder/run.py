"""One training run, from lessons to a saved classifier."""

import logging
import math
from dataclasses import replace

import torch

from ownword.encoder.lessons import Base, Lessons
from ownword.encoder.model import OUTPUTS, Classifier
from ownword.encoder.task import Labelling
from ownword.encoder.train import ClassifierOptions
from ownword.modelfile import Arrays, Graph, halved, under
from ownword.networks.encoder import ClassifierNetwork
from ownword.networks.language import TIED_INPUT_SCALE
from ownword.networks.settings import CAUTION, EncoderShape
from ownword.runtime.sequences import Sequences
from ownword.runtime.stepper import Floats
from ownword.training.export import export, weights_of
from ownword.training.fitting import fit
from ownword.training.job import Job, fingerprint
from ownword.training.loop import Trainer
from ownword.training.schedule import Margins
from ownword.training.settings import Recipe

_CHECKS = 8
_DROPOUT = 0.3
_SMALLEST_BATCH, _LARGEST_BATCH, _MOST_STEPS_A_BATCH = 24, 128, 4096

log = logging.getLogger(__name__)


def trained(
    lessons: Lessons, base: Base | None, options: ClassifierOptions, job: Job, device: torch.device
) -> Classifier:
    manner, count = lessons.manner, len(lessons.targets)
    log.info(f"Learning {len(lessons.labels):,} labels from {count:,} examples.")
    shape = _shape(lessons, base, options)
    torch.manual_seed(job.seed)
    network = ClassifierNetwork(shape, _DROPOUT if options.dropout is None else options.dropout)
    if base:
        _start_from(base, network)
    graphs = classifier_graphs(network)
    untrained = Classifier(
        shape, lessons.features, lessons.labels, lessons.threshold, 1, {}, graphs
    )

    def logits(weights: Arrays, sequences: Sequences) -> Floats:
        return replace(untrained, weights=weights).logits(sequences)

    affordable = max(_MOST_STEPS_A_BATCH * count // sum(lessons.lengths), 1)
    batch = min(max(round(1.25 * math.sqrt(count)), _SMALLEST_BATCH), _LARGEST_BATCH, affordable)
    task = Labelling(network, lessons, batch, job.seed, logits)
    per_epoch = task.late[1].per_epoch
    usual_steps = max(per_epoch * manner.epochs, manner.steps)
    steps = per_epoch * options.epochs if options.epochs else usual_steps
    rate = options.learning_rate or manner.rate * CAUTION[shape.cell]
    recipe = Recipe(steps, _CHECKS, rate, other_share=1.0, weight_decay=0.0 if base else 0.1)

    trainer = Trainer(task, recipe, device)

    def finish() -> Classifier:
        _, temperature, accuracy = task.verdict.tolist()
        report = trainer.record.report(job.seed, per_epoch, count, len(task.held_out), accuracy)
        weights = halved(weights_of(network))
        return replace(untrained, temperature=temperature, weights=weights, training=report)

    settings = (shape, lessons.labels, network.dropout, steps, job.seed)
    inputs = fingerprint(settings, [lessons.targets, *lessons.sequences])
    notes = job.notes_on(inputs, "other examples or options")
    return fit(trainer, job, notes, Margins(closing_seconds=0.7), finish)


def classifier_graphs(network: ClassifierNetwork) -> dict[str, Graph]:
    shape = network.shape
    steps = (
        torch.zeros(3, 2, dtype=torch.long)
        if shape.reads_tokens
        else torch.zeros(3, 2, shape.inputs)
    )
    inputs = {"inputs": steps, "lengths": torch.tensor([3, 2])}
    graphs = export(network, network.forward, inputs, OUTPUTS, lambda _: None, {"inputs": [0, 1]})
    return {"float32": graphs["float32"]}


def _shape(lessons: Lessons, base: Base | None, options: ClassifierOptions) -> EncoderShape:
    sizes = base.architecture if base else lessons.manner
    return EncoderShape(
        cell=base.architecture.cell if base else options.cell or "lstm",
        reads_tokens=lessons.features.kind == "text",
        inputs=len(lessons.features),
        embedding=sizes.embedding,
        hidden=options.hidden or sizes.hidden,
        # A language model has learnt to read one way, and adding the other did no better.
        bidirectional=not base if options.bidirectional is None else options.bidirectional,
        pooling=options.pooling or "max",
        labels=len(lessons.labels),
    )


def _start_from(base: Base, network: ClassifierNetwork) -> None:
    """Take its embedding, and its first layer for each direction."""
    scale = TIED_INPUT_SCALE if base.architecture.tied else 1.0
    network.embedding.weight.data = scale * torch.tensor(base.weights["embedding.weight"]).float()
    layer = {name: torch.tensor(each) for name, each in under("layers.0.", base.weights).items()}
    for direction in network.reader.children():
        direction.load_state_dict(layer)
