"""Training a classifier."""

import logging
import math
from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.classifier.calibration import held_out_loss
from ownword.classifier.config import ClassifierOptions
from ownword.classifier.data import ClassifierDataset, CommandDataset, PretrainedModel, Rows
from ownword.classifier.model import Classifier
from ownword.classifier.slots.tagging import forbidden_moves
from ownword.modelfile import Arrays, Graph, to_float16, under
from ownword.networks.cells import LockedDropout
from ownword.networks.config import LEARNING_RATE_SCALE, EncoderShape
from ownword.networks.crf import crf_loss
from ownword.networks.encoder import ClassifierNetwork, Encoder, padding_mask
from ownword.networks.language import TIED_INPUT_SCALE
from ownword.training.batches import BucketSampler, padded
from ownword.training.export import export, weights_of
from ownword.training.holdout import in_hash_order, split
from ownword.training.report import ExampleReport, Report
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, divergence_threshold, fit

_CHECKS = 8
_SMALLEST_BATCH, _MOST_STEPS_A_BATCH = 24, 4096
_SMOOTHING = 0.1  # of the labels; it also keeps a fit on one scale, however long the run
_TAG_WEIGHT = 0.5  # beside the labels' loss
_TRANSITION_RATE, _EMISSION_RATE = 10.0, 2.0  # times the others', as they start from nothing
_HELD_OUT, _MOST_HELD_OUT = 0.15, 1000
_FEWEST_TO_SPARE = 4  # different examples of a label
_HELD_UNTIL = 0.76  # of the run

log = logging.getLogger(__name__)


def train(run: Run[ClassifierOptions], data: ClassifierDataset) -> Classifier:
    shape = _shape(data, run.options)
    run.require_same(
        "other examples, or another base", (shape, data.labels), data.targets, *data.sequences
    )
    labels = f"{len(data.labels):,} label" + "s" * (len(data.labels) > 1)
    log.info(f"Learning {labels} from {len(data.targets):,} examples.")
    return fit(run, lambda _: ClassificationTask(shape, data, run.options))


class ClassificationTask(Task[Classifier]):
    """Some examples are held out to calibrate the probabilities, and learnt at the end."""

    network: ClassifierNetwork

    def __init__(
        self, shape: EncoderShape, data: ClassifierDataset, options: ClassifierOptions
    ) -> None:
        super().__init__()
        self.data, self.options, self.title = data, options, str(shape)
        self.network, self.drop = ClassifierNetwork(shape, options.dropout), LockedDropout(0.1)
        if data.encoder:
            weights = {name: torch.tensor(each) for name, each in data.encoder.weights.items()}
            self.network.load_state_dict(weights, strict=False)
        elif data.base:
            _transfer(data.base, self.network, with_layer=not data.tags)
        graphs = encoder_graphs(self.network)
        self.untrained = Classifier(
            shape,
            data.features,
            data.labels,
            data.threshold,
            1,
            {},
            graphs,
            None,
            data.negations,
            data.tags,
            data.grammar,
        )
        self.calibration: Tensor = nn.Buffer(torch.zeros(3))  # the loss, temperature and accuracy
        tagging = shape.tags * max(data.lengths)  # the tags' loss is for a whole text
        self.divergence_loss = divergence_threshold(len(data.labels) + 1) + tagging

        count, lengths, defaults = len(data.targets), data.lengths, data.defaults
        affordable = max(_MOST_STEPS_A_BATCH * count // sum(lengths), 1)
        wanted = max(round(1.25 * math.sqrt(count)), _SMALLEST_BATCH)
        batch = min(wanted, defaults.largest_batch, affordable)
        everything, self.held_out = np.arange(count), _held_out(data)
        self.judged = self.held_out if len(self.held_out) else everything[:_MOST_HELD_OUT]
        self.early, self.late = (
            (rows, BucketSampler([lengths[row] for row in rows], batch, options.seed))
            for rows in (np.setdiff1d(everything, self.held_out), everything)
        )
        self.per_epoch = self.late[1].per_epoch
        steps = self.per_epoch * (options.epochs or defaults.epochs)
        self.config = TrainerConfig(
            steps=steps if options.epochs else max(steps, defaults.steps),
            checks=_CHECKS,
            rate=options.learning_rate or defaults.rate * LEARNING_RATE_SCALE[shape.cell],
            weight_decay=0.0 if data.base else 0.1,
        )

    def hidden_layers(self) -> list[nn.Module]:
        tagger = self.network.tagger
        return [self.network.reader, *([tagger.context, tagger.topic] if tagger else [])]

    def rate_factors(self) -> dict[Tensor, float]:
        factors: dict[Tensor, float] = {
            self.network.embedding.weight: self.data.defaults.embedding_rate
        }
        if tagger := self.network.tagger:
            factors |= {tagger.transitions: _TRANSITION_RATE, tagger.output.weight: _EMISSION_RATE}
        return factors

    def forward(self, step: int) -> Tensor:
        data, defaults = self.data, self.data.defaults
        among, batches = self.early if self._is_holding_out else self.late
        rows = among[batches[step]]
        if batches.per_epoch == 1:  # too few to fill a batch, but repeats will be augmented
            rows = np.tile(rows, -(-batches.size // len(rows)))
        negatives = round(defaults.negatives * len(rows))
        rng = np.random.default_rng([self.options.seed, step])
        inputs, lengths = padded(data.batch(rows, negatives, rng))
        targets = np.full(len(lengths), len(data.labels))
        targets[: len(rows)] = data.targets[rows]

        x = self.network.embedding(inputs)  # (time, batch, embedding)
        noise = defaults.noise * torch.randn_like(x) if defaults.noise else 0
        x = self.drop(x * (torch.rand(*x.shape[:2], 1) >= defaults.step_dropout)) + noise
        _, logits, *emissions = self.network.from_embedded(x, lengths)
        loss = F.cross_entropy(logits, torch.as_tensor(targets), label_smoothing=_SMOOTHING)
        return loss + _TAG_WEIGHT * self._tag_loss(emissions[0], rows) if emissions else loss

    def _tag_loss(self, emissions: Tensor, rows: Rows) -> Tensor:
        """A word's scores are the sum of its tokens'. The negatives come last, with no tags."""
        data, tagger = self.data, self.network.tagger
        assert isinstance(data, CommandDataset)
        assert tagger
        tags, words = padded([data.word_tags[row] for row in rows])
        word_of_token, tokens = padded([data.word_of_token[row] for row in rows])
        belongs = F.one_hot(word_of_token) * padding_mask(word_of_token, tokens)[..., None]
        by_token = emissions[: len(rows), : len(word_of_token)]
        by_word = torch.einsum("tbw,btk->wbk", belongs.to(by_token.dtype), by_token).float()
        transitions = tagger.transitions + torch.as_tensor(forbidden_moves(data.tags.size))
        return crf_loss(by_word, transitions, tags, words).mean()

    def validate(self, weights: Arrays) -> tuple[float, str]:
        if not self._is_holding_out:
            return self.calibration[0].item(), "now learning the held-out examples too"
        targets = self.data.targets[self.judged]
        logits = replace(self.untrained, weights=weights).logits(
            [self.data.sequences[row] for row in self.judged]
        )[:, :-1]
        loss, temperature = held_out_loss(logits, targets)
        accuracy = float(np.mean(logits.argmax(axis=1) == targets))
        self.calibration = torch.tensor([loss, temperature if len(self.held_out) else 1, accuracy])
        return loss, f"accuracy {accuracy:.1%}"

    def finish(self, report: Report, best: Arrays) -> Classifier:
        """With the last weights, as only those have learnt the held-out examples."""
        _, temperature, accuracy = self.calibration.tolist()
        training = ExampleReport(
            **vars(report),
            epochs=report.steps / self.per_epoch,
            examples=len(self.data.targets),
            held_out=len(self.held_out),
            score=accuracy,
        )
        weights = to_float16(weights_of(self.network))
        return replace(self.untrained, temperature=temperature, weights=weights, training=training)

    @property
    def _is_holding_out(self) -> bool:
        return self.progress < _HELD_UNTIL or not len(self.held_out) or not self.calibration.any()


def _held_out(data: ClassifierDataset) -> Rows:
    """Stratified: a like share of each label's different examples."""
    share, held = min(_HELD_OUT, _MOST_HELD_OUT / len(data.targets)), list[int]()
    keys = [sequence.tobytes() for sequence in data.sequences]
    for label in range(len(data.labels)):
        rows = np.flatnonzero(data.targets == label).tolist()
        if len(order := in_hash_order(keys[row] for row in rows)) >= _FEWEST_TO_SPARE:
            held += split(rows, order[: math.ceil(share * len(order))], keys.__getitem__)[1]
    return np.array(held, np.intp)


def encoder_graphs(network: Encoder) -> dict[str, Graph]:
    shape = network.shape
    steps = (
        torch.zeros(3, 2, dtype=torch.long)
        if shape.reads_tokens
        else torch.zeros(3, 2, shape.inputs)
    )
    inputs = {"inputs": steps, "lengths": torch.tensor([3, 2])}
    outputs = ["vectors"] + ["logits"] * bool(shape.labels) + ["emissions"] * bool(shape.tags)
    axes = {"inputs": [0, 1]} | ({"emissions": [0, 1]} if shape.tags else {})
    graphs = export(network, network.forward, inputs, outputs, lambda _: None, axes)
    return {"float32": graphs["float32"]}


def _shape(data: ClassifierDataset, options: ClassifierOptions) -> EncoderShape:
    """A language model has learnt to read one way, and for labels alone the other adds nothing.

    Slots need both ways, and a layer of their own that is small enough for many epochs.
    """
    if data.encoder:
        return replace(data.encoder.shape, pooling=options.pooling, labels=len(data.labels))
    base = data.base
    takes_layer = base and not data.tags
    sizes = base.architecture if base and takes_layer else data.defaults
    return EncoderShape(
        cell=base.architecture.cell if base else options.cell or "lstm",
        reads_tokens=data.features.kind == "text",
        inputs=len(data.features),
        embedding=(base.architecture if base else data.defaults).embedding,
        hidden=options.hidden or sizes.hidden,
        bidirectional=not takes_layer if options.bidirectional is None else options.bidirectional,
        pooling=options.pooling,
        labels=len(data.labels),
        tags=data.tags.size if data.tags else 0,
    )


def _transfer(base: PretrainedModel, network: ClassifierNetwork, *, with_layer: bool) -> None:
    """Transfer learning: the language model's embedding, and its first layer each way."""
    scale = TIED_INPUT_SCALE if base.architecture.tied else 1.0
    network.embedding.weight.data = scale * torch.tensor(base.weights["embedding.weight"]).float()
    layer = {name: torch.tensor(each) for name, each in under("layers.0.", base.weights).items()}
    for direction in network.reader.children() if with_layer else []:
        direction.load_state_dict(layer)
