"""Adapting the base to a voice, as a task for the training loop."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ownword.modelfile import Arrays, ModelFile
from ownword.networks.settings import TransducerShape
from ownword.networks.transducer import Transducer, text_loss
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize
from ownword.runtime.stepper import Floats
from ownword.training.frozen import FrozenLinear
from ownword.training.loop import Task
from ownword.voice.base import rounding_of

RANK = 32


@dataclass(frozen=True)
class Example:
    frames: Floats  # (frames, bands)
    tokens: list[int]
    weight: float = 1.0


class Adapters(nn.Module):
    """They start as no change at all."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(shape.blocks, shape.width, RANK) * shape.width**-0.5)
        self.up = nn.Parameter(torch.zeros(shape.blocks, RANK, shape.width))


class Listening(Task):
    network: Adapters
    hopeless_loss = 1000.0

    def __init__(
        self,
        base: Transducer,
        adapters: Adapters,
        lesson: Callable[[int], list[Example]],
        held_out: list[Example],
    ) -> None:
        super().__init__()
        self.network = adapters
        self.bases = (base,)  # in a tuple, to stay out of the optimiser and the checkpoints
        self.lesson, self.held_out = lesson, held_out

    def matrices(self) -> list[Tensor]:
        return []

    def loss(self, step: int) -> Tensor:
        return self._loss(self.lesson(step), self.network.down, self.network.up)

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        down, up = torch.from_numpy(weights["down"]), torch.from_numpy(weights["up"])
        return self._loss(self.held_out, down, up).item(), ""

    def _loss(self, examples: list[Example], down: Tensor, up: Tensor) -> Tensor:
        """Nats for each token, the end counting as one."""
        (base,) = self.bases
        clips = [base.encoder.subsampling(torch.from_numpy(each.frames)) for each in examples]
        steps = [len(clip) for clip in clips]
        heard = torch.arange(max(steps)) < torch.tensor(steps)[:, None]
        encoded = base.encoder(torch.cat(clips).float(), heard, down, up).split(steps)
        losses = [
            each.weight * text_loss(base, clip, torch.tensor(each.tokens, dtype=torch.long))
            for each, clip in zip(examples, encoded, strict=True)
        ]
        return torch.stack(losses).sum() / sum(len(each.tokens) + 1 for each in examples)


def frozen_base(file: ModelFile) -> Transducer:
    """With the integers that transcription uses, so a voice is trained on what will run it."""
    with torch.device("meta"):
        network = Transducer(TransducerShape(**file.description["shape"]))
    weights = dict(file.weights)
    joint = "joint.output.weight"
    weights[joint + INT8_SUFFIX], weights[joint + SCALE_SUFFIX] = quantize(weights[joint])
    tensors = {name: torch.from_numpy(weight) for name, weight in weights.items()}
    network.load_state_dict(tensors, strict=False, assign=True)
    network.requires_grad_(False)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear) and (rounding := rounding_of(key := f"{name}.weight")):
            integers, scales = tensors[key + INT8_SUFFIX], tensors[key + SCALE_SUFFIX]
            network.set_submodule(name, FrozenLinear(integers, scales, layer.bias, rounding))
    return network
