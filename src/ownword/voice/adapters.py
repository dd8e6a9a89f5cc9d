"""Residual adapters in the frozen, quantised base, and the loss that trains them."""

import torch
from torch import Tensor, nn

from ownword.modelfile import Arrays, ModelFile
from ownword.networks.config import TransducerShape
from ownword.networks.onednn import FrozenLinear
from ownword.networks.transducer import Transducer, transducer_loss
from ownword.runtime.quantize import INT8_SUFFIX, SCALE_SUFFIX, quantize
from ownword.voice.batches import Spectrogram
from ownword.voice.recogniser import rounding_of

_RANK = 32
_DRIFT_PENALTY = 3.0  # the cost of moving ordinary speech, beside that of mishearing a token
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


def output_sizes(base: Transducer) -> Tensor:
    """The root mean square of each block's output, going by the gain of its last norm."""
    gains = (block.get_parameter("norm.weight") for block in base.encoder.blocks)
    return torch.stack([gain.square().mean().sqrt() for gain in gains])


def adaptation_loss(base: Transducer, batch: list[Spectrogram], down: Tensor, up: Tensor) -> Tensor:
    """Nats for each token, the end counting as one, and a penalty for moving ordinary speech."""
    # Parakeet's last block has outputs 500 times smaller than the others'. A step that suits those
    # would swamp it, so its adapter is left as it is.
    sizes = output_sizes(base)
    is_trained = (sizes > sizes.max() / 50)[:, None, None]
    down, up = (torch.where(is_trained, each, each.detach()) for each in (down, up))
    parts = [_by_clip(base, group, down, up) for group in _groups(batch)]
    nats, moved = (torch.cat(part) for part in zip(*parts, strict=True))
    per_token = nats.sum() / sum(len(each.tokens) + 1 for each in batch)
    return per_token + (_DRIFT_PENALTY * moved.mean() if len(moved) else 0)


def _by_clip(
    base: Transducer, examples: list[Spectrogram], down: Tensor, up: Tensor
) -> tuple[Tensor, Tensor]:
    """The nats of each text, and how far each step of ordinary speech was moved."""
    clips = [base.encoder.subsampling(torch.as_tensor(each.frames)) for each in examples]
    steps = torch.tensor([len(clip) for clip in clips])
    heard = torch.arange(int(steps.max())) < steps[:, None]
    encoded, moved = base.encoder(torch.cat(clips), heard, down, up)
    texts = [torch.tensor(each.tokens, dtype=torch.long) for each in examples]
    predicted = base.predictor(nn.utils.rnn.pad_sequence(texts)).unbind(1)
    nats = [
        transducer_loss(base.joint, clip, prediction[: len(text) + 1], text)
        for clip, prediction, text in zip(
            encoded.split(steps.tolist()), predicted, texts, strict=True
        )
    ]
    ordinary = torch.tensor([each.is_ordinary for each in examples]).repeat_interleave(steps)
    return torch.stack(nats), moved[ordinary]


def _groups(examples: list[Spectrogram]) -> list[list[Spectrogram]]:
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
