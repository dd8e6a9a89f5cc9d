"""Exporting the recogniser's graphs, which depend only on its shape."""

from collections.abc import Callable
from typing import Any

import torch

from ownword.modelfile import Graph
from ownword.networks.config import TransducerShape
from ownword.networks.transducer import Transducer
from ownword.runtime.stepper import OUTPUTS
from ownword.training.export import export
from ownword.voice.recogniser import rounding_of


def exported(shape: TransducerShape) -> dict[str, Graph]:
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
