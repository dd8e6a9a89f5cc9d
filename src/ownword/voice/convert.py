"""Turning a checkpoint, once, into a file that is a quarter of the size and quick to open."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import torch

from ownword.modelfile import Arrays, Graph, ModelFile
from ownword.networks.config import TransducerShape
from ownword.networks.transducer import Transducer
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize
from ownword.runtime.stepper import OUTPUTS, Floats
from ownword.training.export import export
from ownword.voice.parakeet import Checkpoint
from ownword.voice.recogniser import KIND, rounding_of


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
    with torch.device("meta"):
        network = Transducer(shape)
    network.to_empty(device="cpu").requires_grad_(False)  # graphs only name their weights
    encoder, hidden = network.encoder, torch.zeros(2, shape.hidden)
    sound = {
        "x": torch.zeros(6, encoder.entry.in_features),
        "heard": torch.ones(2, 3, dtype=torch.bool),
        "down": torch.zeros(shape.blocks, shape.width, 5),
        "up": torch.zeros(shape.blocks, 5, shape.width),
    }
    text = {"tokens": torch.tensor([0, 0]), "state": hidden.repeat(1, 2 * shape.layers)}
    parts: dict[str, tuple[Callable[..., Any], dict[str, torch.Tensor], list[str]]] = {
        "subsampling": (
            encoder.subsampling.forward,
            {"frames": torch.zeros(24, shape.bands)},
            ["x"],
        ),
        "encoder": (lambda *inputs: encoder(*inputs)[0], sound, ["encoded"]),
        # Named as `Stepper` expects, though its first output is the joint's input.
        "predictor": (network.predictor.step, text, OUTPUTS),
        "joint": (
            network.joint.forward,
            {"encoded": hidden, "predicted": hidden + 1},
            ["token", "steps"],
        ),
    }
    free_axes = {"heard": [0, 1], "down": [2], "up": [1]}
    return {
        name: export(network, part, inputs, outputs, rounding_of, free_axes)["int8"]
        for name, (part, inputs, outputs) in parts.items()
    }
