"""Adapting the base to a voice, as a task for the training loop."""

import torch
from torch import Tensor, nn

from ownword.modelfile import Arrays, ModelFile
from ownword.networks.settings import TransducerShape
from ownword.networks.transducer import Transducer, text_loss
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize
from ownword.training.frozen import FrozenLinear
from ownword.training.loop import Task
from ownword.voice.base import rounding_of
from ownword.voice.lessons import Example, Lessons

_RANK = 32
_STEADINESS = 3.0  # the cost of moving ordinary speech, beside that of mishearing a token
_MOST_PADDING = 4_000_000  # pairs of frames


class Adapters(nn.Module):
    def __init__(self, shape: TransducerShape, start: Arrays) -> None:
        """Without a start, they make no change at all."""
        super().__init__()
        fresh = {
            "down": torch.randn(shape.blocks, shape.width, _RANK) * shape.width**-0.5,
            "up": torch.zeros(shape.blocks, _RANK, shape.width),
        }
        weights = {name: torch.tensor(weight).float() for name, weight in start.items()} or fresh
        self.down, self.up = nn.Parameter(weights["down"]), nn.Parameter(weights["up"])


class Listening(Task):
    network: Adapters
    title = "adapters"
    hopeless_loss = 1000.0

    def __init__(
        self,
        base: Transducer,
        adapters: Adapters,
        lessons: Lessons,
        held_out: list[Example],
    ) -> None:
        super().__init__()
        self.network = adapters
        self.bases = (base,)  # in a tuple, to stay out of the optimiser and the checkpoints
        self.lessons, self.held_out = lessons, held_out

    def matrices(self) -> list[Tensor]:
        return []

    def forward(self, step: int) -> Tensor:
        return self._loss(self.lessons[step], self.network.down, self.network.up)

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        down, up = torch.as_tensor(weights["down"]), torch.as_tensor(weights["up"])
        return self._loss(self.held_out, down, up).item(), ""

    def _loss(self, examples: list[Example], down: Tensor, up: Tensor) -> Tensor:
        """Nats for each token, the end counting as one, and the cost of moving ordinary speech."""
        parts = [self._by_clip(group, down, up) for group in _groups(examples)]
        nats, moved = (torch.cat(part) for part in zip(*parts, strict=True))
        mishearing = nats.sum() / sum(len(each.tokens) + 1 for each in examples)
        return mishearing + (_STEADINESS * moved.mean() if len(moved) else 0)

    def _by_clip(self, examples: list[Example], down: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
        """The nats of each text, and how far each step of ordinary speech was moved."""
        (base,) = self.bases
        clips = [base.encoder.subsampling(torch.as_tensor(each.frames)) for each in examples]
        steps = torch.tensor([len(clip) for clip in clips])
        heard = torch.arange(int(steps.max())) < steps[:, None]
        encoded, moved = base.encoder(torch.cat(clips), heard, down, up)
        texts = [torch.tensor(each.tokens, dtype=torch.long) for each in examples]
        predicted = base.predictor(nn.utils.rnn.pad_sequence(texts)).unbind(1)
        nats = [
            text_loss(base.joint, clip, prediction[: len(text) + 1], text)
            for clip, prediction, text in zip(
                encoded.split(steps.tolist()), predicted, texts, strict=True
            )
        ]
        ordinary = torch.tensor([each.is_ordinary for each in examples]).repeat_interleave(steps)
        return torch.stack(nats), moved[ordinary]


def _groups(examples: list[Example]) -> list[list[Example]]:
    """A long clip goes alone, or attention would pad the others to its length at great cost."""
    longest = max(examples, key=lambda each: len(each.frames))
    others = [each for each in examples if each is not longest]
    if len(others) * len(longest.frames) ** 2 <= _MOST_PADDING:
        return [examples]
    return [[longest], *_groups(others)]


def frozen_base(file: ModelFile, device: torch.device) -> Transducer:
    """With the integers that transcription uses, so a voice is trained on what will run it."""
    with torch.device("meta"):
        network = Transducer(TransducerShape(**file.description["shape"]))
    weights = dict(file.weights)
    joint = "joint.output.weight"
    weights[joint + INT8_SUFFIX], weights[joint + SCALE_SUFFIX] = quantize(weights[joint])
    tensors = {name: torch.as_tensor(weight, device=device) for name, weight in weights.items()}
    network.load_state_dict(tensors, strict=False, assign=True)
    network.requires_grad_(False)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Linear) and (rounding := rounding_of(key := f"{name}.weight")):
            integers, scales = tensors[key + INT8_SUFFIX], tensors[key + SCALE_SUFFIX]
            network.set_submodule(name, FrozenLinear(integers, scales, layer.bias, rounding))
    return network.to(device)  # which lays the LSTM's weights out for cuDNN
