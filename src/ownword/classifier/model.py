"""A trained classifier: what `ownword.load` and `ownword.train_classifier` return."""

from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import Any, Self, Unpack

import msgspec
import numpy as np
from numpy.typing import NDArray

from ownword.classifier.calibration import log_softmax
from ownword.classifier.evaluation import Accuracy, Classification, accuracy_of
from ownword.classifier.examples import ExampleOptions, Labelled, kind_of_input, read_examples
from ownword.classifier.features import FEATURES, Features, readable
from ownword.errors import Template, require
from ownword.model import Model
from ownword.modelfile import Arrays, Graph, ModelFile
from ownword.networks.config import EncoderShape
from ownword.runtime.sequences import Sequences, WholeSequences, each_reduced
from ownword.runtime.stepper import Floats
from ownword.training.report import ExampleReport

OUTPUTS = ["vectors", "logits"]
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

    def classify(self, inputs: Any, *, threshold: float | None = None) -> Any:
        """The label of an input, or None for "none of these"; for many inputs, a list."""
        logits, _, accepted = self._judged(inputs, threshold)
        nearest = zip(logits.argmax(axis=1).tolist(), accepted.tolist(), strict=True)
        labels = [self.labels[index] if is_accepted else None for index, is_accepted in nearest]
        return labels[0] if self.features.is_one(inputs) else labels

    def classifications(
        self, inputs: Any, *, threshold: float | None = None
    ) -> list[Classification]:
        """For each input, its label and the probabilities. A threshold of 0 accepts everything."""
        logits, fits, accepted = self._judged(inputs, threshold)
        results = []
        for row, probabilities in enumerate(np.exp(log_softmax(logits / self.temperature))):
            order = np.argsort(-logits[row], kind="stable")
            ranked = dict(zip(self._names[order], probabilities[order].tolist(), strict=True))
            nearest = self.labels[order[0]]
            label = nearest if accepted[row] else None
            results.append(Classification(label, nearest, ranked[nearest], fits.item(row), ranked))
        return results

    def embed(self, inputs: Any) -> Floats:
        """The vector of an input; for many inputs, a row for each."""
        sequences, network = self._sequences(inputs), self._network
        vectors = each_reduced(lambda some: network.batch(some)[0], sequences, self.shape.hidden)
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
        **options: Unpack[ExampleOptions],
    ) -> Accuracy:
        """On examples given as for training."""
        found = read_examples(examples, **options)
        kind, own = kind_of_input(found[0].input), self.features.kind
        require(
            kind == own, f"this model classifies {own}, and the examples are {kind}", f"give {own}"
        )
        judge = partial(self.classifications, threshold=threshold)
        if kind != "sound":
            results = judge([example.input for example in found])
            return accuracy_of(results, [example.label for example in found])
        judge([])  # so that a wrong threshold is not taken for a bad recording
        heard = readable(found, lambda audio: judge(audio)[0])
        require(heard, "none of the recordings can be read", "give others")
        return accuracy_of(list(heard.values()), [example.label for example in heard])

    def _details(self) -> dict[str, Any]:
        return {
            **asdict(self.shape),
            "input": self.features.kind,
            "labels": self.labels,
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
        }
        return ModelFile(self.kind, description, self.weights, self.graphs)

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        saved = file.description
        return cls(
            EncoderShape(**saved["shape"]),
            FEATURES[saved["input"]].from_json(saved["features"]),
            saved["labels"],
            saved["threshold"],
            saved["temperature"],
            file.weights,
            file.graphs,
            msgspec.convert(saved["training"], ExampleReport | None),
        )

    def __getstate__(self) -> dict[str, Any]:
        """scikit-learn pickles estimators. The session opens again when it is needed."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __repr__(self) -> str:
        return f"<Classifier: {self.features.kind}, {len(self.labels)} labels>"

    def _judged(
        self, inputs: Any, threshold: float | None
    ) -> tuple[Floats, NDArray[np.float64], NDArray[np.bool]]:
        """The labels' logits, each input's fit, and whether that is enough."""
        threshold = self.threshold if threshold is None else threshold
        require(0 <= threshold <= 1, _BAD_THRESHOLD)
        sequences = self._sequences(inputs)
        logits = self.logits(sequences)
        fits = np.exp(log_softmax(logits)[:, :-1].max(axis=1))
        fits[[self.features.is_blank(sequence) for sequence in sequences]] = 0
        return logits[:, :-1], fits, fits >= threshold

    def _sequences(self, inputs: Any) -> Sequences:
        return self.features([inputs] if self.features.is_one(inputs) else list(inputs))

    @cached_property
    def _names(self) -> NDArray[np.object_]:
        return np.array(self.labels, object)

    @cached_property
    def _network(self) -> WholeSequences:
        return WholeSequences(self.graphs["float32"], self.weights)
