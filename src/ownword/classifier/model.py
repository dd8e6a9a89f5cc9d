"""A trained classifier: what `ownword.load` and `ownword.train_classifier` return."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, Unpack

import msgspec
import numpy as np
from numpy.typing import NDArray

from ownword.classifier.calibration import log_softmax
from ownword.classifier.evaluation import Accuracy, Classification, accuracy_of, with_slot_scores
from ownword.classifier.examples import ExampleOptions, Labelled, kind_of_input, read_examples
from ownword.classifier.features import FEATURES, Features, WordFeatures, readable
from ownword.classifier.hearing import texts_of
from ownword.classifier.slots.markup import Slot
from ownword.classifier.slots.negation import Negations
from ownword.classifier.slots.tagging import TagSet, best_tags, forbidden_moves
from ownword.errors import Template, require
from ownword.model import Model
from ownword.modelfile import Arrays, Graph, ModelFile
from ownword.networks.config import EncoderShape
from ownword.runtime.sequences import Sequences, WholeSequences, each_reduced
from ownword.runtime.stepper import Floats
from ownword.training.report import ExampleReport
from ownword.voice.model import Voice

if TYPE_CHECKING:
    from torch import nn

    from ownword.classifier.slots.grammar import Grammar

_NEAR_FIT = 0.75  # at most, with a slot whose words are only near to a value
_BAD_THRESHOLD = Template("{threshold} must be from 0 to 1")


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Model):
    """An input is a text, a recording or an array of shape (steps, features), as in training."""

    kind = "classifier"

    shape: EncoderShape
    features: Features
    labels: list[str]
    threshold: float  # the least fit to accept
    temperature: float
    weights: Arrays
    graphs: dict[str, Graph]
    training: ExampleReport | None = None
    negations: Negations | None = None
    tags: TagSet | None = None
    grammar: Grammar | None = None

    def classify(
        self, inputs: Any, *, threshold: float | None = None, voice: Voice | None = None
    ) -> Any:
        """The label of an input, or None for "none of these"; for many inputs, a list."""
        labels = [each.label for each in self._judged(inputs, threshold, voice, ranks=1)]
        return labels[0] if self.features.is_one(inputs) else labels

    def classifications(
        self, inputs: Any, *, threshold: float | None = None, voice: Voice | None = None
    ) -> list[Classification]:
        """For each input, its label, slots and probabilities. A threshold of 0 accepts everything.

        A model of text takes recordings too, as paths, bytes or samples. `voice` hears them.
        """
        return self._judged(inputs, threshold, voice, len(self.labels))

    @property
    def phrases(self) -> list[str]:
        """What a recogniser should listen for."""
        return source.phrases if (source := self.grammar or self.tags) else []

    def embed(self, inputs: Any) -> Floats:
        """The vector of an input; for many inputs, a row for each."""
        sequences, network = self._sequences(inputs), self._network
        vectors = each_reduced(lambda some: network.batch(some)[0], sequences, self.shape.width)
        return vectors[0] if self.features.is_one(inputs) else vectors

    def logits(self, sequences: Sequences) -> Floats:
        """A column for each label, and a last for "none of these"."""
        network = self._network
        return each_reduced(lambda some: network.batch(some)[1], sequences, len(self.labels) + 1)

    def evaluate(
        self,
        examples: Labelled,
        *,
        threshold: float | None = None,
        voice: Voice | None = None,
        **options: Unpack[ExampleOptions],
    ) -> Accuracy:
        """On examples given as for training. A model of text takes recordings too."""
        found = read_examples(examples, **options)
        kind, own = kind_of_input(found[0].input), self.features.kind
        require(
            kind == own or (kind, own) == ("sound", "text"),
            f"this model classifies {own}, and the examples are {kind}",
            f"give {own}",
        )
        judge = partial(self.classifications, threshold=threshold, voice=voice)
        if kind != "sound":
            results = judge([example.input for example in found])
            accuracy = accuracy_of(results, [example.label for example in found])
            return with_slot_scores(accuracy, results, found) if self.tags else accuracy
        judge([])  # so that a wrong threshold is not taken for a bad recording
        heard = readable(found, lambda audio: judge([audio])[0])
        require(heard, "none of the recordings can be read", "give others")
        return accuracy_of(list(heard.values()), [example.label for example in heard])

    def _details(self) -> dict[str, Any]:
        return {
            **asdict(self.shape),
            "input": self.features.kind,
            "labels": self.labels,
            "slots": self.tags.names if self.tags else [],
            "threshold": self.threshold,
            "training": self.training and asdict(self.training),
        }

    def as_file(self) -> ModelFile:
        description = {
            "shape": asdict(self.shape),
            "input": self.features.kind,
            "features": self.features.as_json(),
            "labels": self.labels,
            "threshold": self.threshold,
            "temperature": self.temperature,
            "training": self.training and asdict(self.training),
            "negations": self.negations and asdict(self.negations),
            "tags": self.tags and asdict(self.tags),
            "templates": self.grammar and self.grammar.templates,
        }
        return ModelFile(self.kind, description, self.weights, self.graphs)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        saved = file.description
        grammar = None
        if saved.get("templates"):
            from ownword.classifier.slots.grammar import Grammar  # slow to import

            grammar = Grammar(saved["templates"])
        tags = msgspec.convert(saved.get("tags"), TagSet | None)
        return cls(
            EncoderShape(**saved["shape"]),
            (WordFeatures if tags else FEATURES[saved["input"]]).from_json(saved["features"]),
            saved["labels"],
            saved["threshold"],
            saved["temperature"],
            file.weights,
            file.graphs,
            msgspec.convert(saved["training"], ExampleReport | None),
            msgspec.convert(saved.get("negations"), Negations | None),
            tags,
            grammar,
        )

    def _module(self) -> nn.Module:
        from ownword.networks.encoder import ClassifierNetwork

        return ClassifierNetwork(self.shape)

    def __repr__(self) -> str:
        return f"<Classifier: {self.features.kind}, {len(self.labels)} labels>"

    def _judged(
        self, inputs: Any, threshold: float | None, voice: Voice | None, ranks: int
    ) -> list[Classification]:
        """With the probabilities of only so many labels, as it is slow to list them all."""
        threshold = self.threshold if threshold is None else threshold
        require(0 <= threshold <= 1, _BAD_THRESHOLD)
        inputs = [inputs] if self.features.is_one(inputs) else list(inputs)
        is_text = self.features.kind == "text"
        inputs = texts_of(inputs, voice, self.phrases, self.grammar) if is_text else inputs
        logits, is_blank, slots = self._read(inputs)
        fits = np.exp(log_softmax(logits)[:, :-1].max(axis=1)) * ~is_blank
        order = np.argsort(-logits[:, :-1], axis=1, kind="stable")[:, :ranks]
        calibrated = np.exp(log_softmax(logits[:, :-1] / self.temperature))
        names, chances = (
            self._names[order].tolist(),
            np.take_along_axis(calibrated, order, 1).tolist(),
        )
        results = []
        for row, given in enumerate(inputs):
            ranked = dict(zip(names[row], chances[row], strict=True))
            label, text = names[row][0], given if is_text else None
            guess = Classification(
                label, label, ranked[label], fits.item(row), ranked, slots[row], text=text
            )
            result = self._checked(guess, text) if text else guess
            results.append(result if result.fit >= threshold else replace(result, label=None))
        return results

    def _read(self, inputs: list[Any]) -> tuple[Floats, NDArray[np.bool], list[list[Slot]]]:
        """The logits, whether each input is blank, and its slots."""
        if not (self.shape.tags and self.tags and isinstance(self.features, WordFeatures)):
            sequences = self.features(inputs)
            is_blank = np.array(list(map(self.features.is_blank, sequences)), bool)
            return self.logits(sequences), is_blank, [[] for _ in inputs]
        read = list(map(self.features.words, inputs))
        logits, slots = np.empty((len(read), len(self.labels) + 1), np.float32), []
        for row, (_, logits[row], by_token) in enumerate(self._network.each([w.ids for w in read])):
            tags = best_tags(np.add.reduceat(by_token, read[row].starts), self._transitions)
            slots.append(self.tags.slots_of(inputs[row], read[row].spans, tags))
        return logits, np.array([not words.spans for words in read], bool), slots

    def _checked(self, guess: Classification, text: str) -> Classification:
        """An exact match overrules the network, and so does a negation."""
        if self.grammar and (match := self.grammar.match(text)):
            label = match.label
            ranked = {label: 1.0} | {other: 0.0 for other in guess.probabilities if other != label}
            return Classification(label, label, 1.0, 1.0, ranked, match.slots, True, text)
        if self.grammar:
            match = self.grammar.resolved(text, guess.nearest, guess.slots)
            fit = guess.fit if match.likeness == 1 else min(guess.fit * match.likeness, _NEAR_FIT)
            guess = replace(guess, fit=fit, slots=match.slots)
        if self.negations and self.negations.forbid(text, guess.slots, guess.nearest):
            return replace(guess, fit=0.0)
        return guess

    def _sequences(self, inputs: Any) -> Sequences:
        return self.features([inputs] if self.features.is_one(inputs) else list(inputs))

    @cached_property
    def _transitions(self) -> Floats:
        return forbidden_moves(self.shape.tags) + self.weights["tagger.transitions"]

    @cached_property
    def _names(self) -> NDArray[np.object_]:
        return np.array(self.labels, object)

    @cached_property
    def _network(self) -> WholeSequences:
        return WholeSequences(self.graphs["float32"], self.weights)
