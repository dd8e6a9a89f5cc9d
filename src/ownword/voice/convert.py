"""Turning a checkpoint, once, into a file that is a quarter of the size and quick to open."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from ownword.errors import require_extra
from ownword.modelfile import Arrays, Graph, ModelFile
from ownword.networks.config import TransducerShape
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize
from ownword.runtime.stepper import Floats
from ownword.voice.parakeet import Checkpoint
from ownword.voice.recogniser import KIND, rounding_of

GRAPHS = Path(__file__).with_name("graphs.ownword")  # made by recipes/speech/graphs.py


def converted(checkpoint: Checkpoint) -> ModelFile:
    weights: Arrays = {}
    for key, weight in checkpoint.weights():
        if key.endswith(".expand.weight"):
            weight = _balanced(weight, weights, norm=key.replace("expand.weight", "norm"))
        if key.startswith("encoder") and rounding_of(key):
            weights[key + INT8_SUFFIX], weights[key + SCALE_SUFFIX] = quantize(weight)
        else:
            weights[key] = weight
    description = {
        "shape": asdict(checkpoint.shape),
        "tokens": checkpoint.tokens,
        "tokenizer": checkpoint.tokenizer,
    }
    return ModelFile(KIND, description, weights, _graphs(checkpoint.shape))


def _balanced(matrix: Floats, weights: Arrays, norm: str) -> Floats:
    """Share each channel's size evenly between a LayerNorm and the matrix that follows it.

    Their product stays as it was, but a few loud channels no longer set the step that all are
    rounded to (Xiao et al., 2023). The norm's own weights say which are loud.
    """
    gain, bias = weights[f"{norm}.weight"], weights[f"{norm}.bias"]
    inputs, columns = np.hypot(gain, bias), np.sqrt(np.square(matrix).mean(axis=0))
    factors = np.sqrt((inputs + inputs.mean() / 20) / (columns + columns.mean() / 20))
    weights[f"{norm}.weight"], weights[f"{norm}.bias"] = gain / factors, bias / factors
    return np.asarray(matrix * factors)


def _graphs(shape: TransducerShape) -> dict[str, Graph]:
    """Those of the published base come ready, so that listening needs no PyTorch."""
    ready = ModelFile.read(GRAPHS, "graphs")
    if ready.description == asdict(shape):
        return ready.graphs
    require_extra("voice", "torch")
    from ownword.voice.graphs import exported

    return exported(shape)
