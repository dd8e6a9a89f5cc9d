"""The sentence encoder: English texts -> vectors that are near when their meanings are."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ownword.modelfile import Arrays, Graph, ModelFile, to_float16
from ownword.networks.config import EncoderShape
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize
from ownword.runtime.sequences import WholeSequences, each_reduced
from ownword.runtime.stepper import Floats
from ownword.text.sentences import SentenceTokenizer

ENCODER = Path(__file__).with_name("encoder.ownword")
_KIND, _TABLE = "sentence encoder", "embedding.weight"


@dataclass(frozen=True, eq=False)
class SentenceEncoder:
    shape: EncoderShape
    tokenizer: SentenceTokenizer
    weights: Arrays
    graph: Graph

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A row of length 1 for each text."""
        network, sequences = self._network, self.tokenizer.encode(texts)
        vectors = each_reduced(lambda some: network.batch(some)[0], sequences, self.shape.width)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def as_file(self) -> ModelFile:
        """The embedding is most of it, and is kept in int8."""
        weights = to_float16(self.weights)
        integers, scales = quantize(weights.pop(_TABLE))
        weights |= {_TABLE + INT8_SUFFIX: integers.T, _TABLE + SCALE_SUFFIX: scales[:, None]}
        description = {"shape": asdict(self.shape)} | self.tokenizer.as_json()
        return ModelFile(_KIND, description, weights, {"float32": self.graph})

    @classmethod
    def load(cls, path: Path) -> Self:
        file = ModelFile.read(path, _KIND)
        saved, weights = file.description, dict(file.weights)
        weights[_TABLE] = weights.pop(_TABLE + INT8_SUFFIX) * weights.pop(_TABLE + SCALE_SUFFIX)
        shape, tokenizer = EncoderShape(**saved["shape"]), SentenceTokenizer.from_json(saved)
        return cls(shape, tokenizer, weights, file.graphs["float32"])

    @cached_property
    def _network(self) -> WholeSequences:
        return WholeSequences(self.graph, self.weights)


@cache
def english_encoder() -> SentenceEncoder:
    return SentenceEncoder.load(ENCODER)
