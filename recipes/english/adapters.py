"""Training low-rank adapters in the frozen, quantised transformer."""

from dataclasses import asdict, dataclass
from itertools import chain

import numpy as np
import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor, nn

from ownword.language.large.base import LargeBase
from ownword.modelfile import Arrays, Graph, ModelFile, to_float16
from ownword.networks.config import TransformerShape
from ownword.networks.onednn import FrozenLinear
from ownword.networks.transformer import AdaptedLinear, Transformer, rotated
from ownword.runtime.quantize import ANY, INT8_SUFFIX, SCALE_SUFFIX
from ownword.training.device import has_bfloat16, mixed_precision
from ownword.training.export import export
from ownword.training.report import Report
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, divergence_threshold

RANK = 8
_RATE, _CHECKS = 1.5e-3, 8
_ROWS, _ROW = 4, 160  # a batch's rows, and the tokens in each

Row = list[list[int]]  # texts that are laid end to end


@dataclass(frozen=True)
class Adapters:
    file: ModelFile

    def as_file(self) -> ModelFile:
        return self.file


class FrozenTransformer:
    """With the integers that will run it. Its adapters start by making no change."""

    def __init__(self, base: LargeBase, device: torch.device) -> None:
        file = base.read()
        self.tokenizer = Tokenizer.from_str(file.description["tokenizer"])
        self.start: int = file.description["start"]
        self.shape = TransformerShape(**file.description["shape"])
        self.network = network = Transformer(self.shape, RANK).to(device).requires_grad_(False)
        tensors = {
            name: torch.as_tensor(each, device=device) for name, each in file.weights.items()
        }
        network.load_state_dict(tensors, strict=False)
        self.adapters = nn.ModuleDict()
        for name, layer in list(network.named_modules()):
            if isinstance(layer, AdaptedLinear):
                key = f"{name}.base.weight"
                integers, scales = tensors[key + INT8_SUFFIX], tensors[key + SCALE_SUFFIX]
                layer.base = FrozenLinear(integers, scales, None, ANY)
                nn.init.zeros_(layer.adapter[1].weight)
                self.adapters[f"{name}.adapter".replace(".", "/")] = layer.adapter
        self.adapters.requires_grad_(True)
        # Not in int8, which would round the gradient of every unlikely token to nothing.
        table = tensors["output.weight" + INT8_SUFFIX] * tensors["output.weight" + SCALE_SUFFIX]
        self.table = table.T.contiguous()
        self.output = self.table.bfloat16() if has_bfloat16(device) else self.table

    @torch.no_grad()
    def set_adapters(self, weights: Arrays, strength: float) -> None:
        for name, weight in self.adapters.named_parameters():
            weight.copy_(torch.as_tensor(weights[name.replace("/", ".")])).mul_(strength**0.5)

    def encode(self, texts: list[str]) -> list[list[int]]:
        return [[self.start, *each.ids] for each in self.tokenizer.encode_batch(texts)]

    def features(
        self, tokens: Tensor, positions: Tensor, mask: Tensor, past: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        if past is None:
            shape = self.shape
            past = torch.zeros(shape.blocks, len(tokens), 2 * shape.key_heads, 0, shape.head_width)
        return self.network(rotated(self.table[tokens.flatten()]).float(), positions, mask, past)

    def loss(self, rows: list[Row]) -> Tensor:
        """Nats for each token. A text sees nothing of the others in its row."""

        def laid_out(part, filler: int) -> Tensor:
            lines = [list(chain.from_iterable(map(part, row))) for row in rows]
            return torch.tensor([line + [filler] * (_ROW - len(line)) for line in lines])

        inputs, targets = laid_out(lambda ids: ids[:-1], 0), laid_out(lambda ids: ids[1:], -100)
        positions = laid_out(lambda ids: range(len(ids) - 1), 0)  # (rows, time)
        text = (positions == 0).cumsum(1)
        features, _ = self.features(inputs, positions, (text[..., None] == text[:, None]).tril())
        return F.cross_entropy(
            F.linear(features.to(self.output.dtype), self.output).float(), targets.flatten()
        )


class AdapterTask(Task[Adapters]):
    title = "adapters"

    def __init__(
        self, base: LargeBase, texts: list[str], valid: list[str], device: torch.device
    ) -> None:
        """`texts` are read once, in order."""
        super().__init__()
        self.base, self.device = base, device
        self.frozen = frozen = FrozenTransformer(base, device)
        self.network = frozen.adapters
        self.batches, self.valid = _batches(frozen.encode(texts)), _batches(frozen.encode(valid))
        self.config = TrainerConfig(len(self.batches), _CHECKS, _RATE)
        self.divergence_loss = divergence_threshold(frozen.shape.vocabulary)

    def forward(self, step: int) -> Tensor:
        # By progress, so that a run that is short of time still reaches the last texts.
        return self.frozen.loss(self.batches[max(step, int(self.progress * len(self.batches)))])

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        with mixed_precision(self.device):
            return float(np.mean([self.frozen.loss(rows).item() for rows in self.valid])), ""

    def finish(self, report: Report, best: Arrays) -> Adapters:
        weights = to_float16({name.replace("/", "."): weight for name, weight in best.items()})
        description = {"base": asdict(self.base.identity), "training": asdict(report)}
        graphs = {"int8": step_graph(self.frozen.shape)}
        return Adapters(ModelFile("adapters", description, weights, graphs))


def step_graph(shape: TransformerShape) -> Graph:
    with torch.device("meta"):
        network = Transformer(shape, RANK)
    network.to_empty(device="cpu").requires_grad_(False)  # a graph only names its weights
    inputs = {
        "x": torch.zeros(2, shape.width),
        "positions": torch.tensor([[3, 4]]),
        "mask": torch.ones(1, 2, 5, dtype=torch.bool),
        "past": torch.zeros(shape.blocks, 1, 2 * shape.key_heads, 3, shape.head_width),
        "wanted": torch.tensor([1]),
    }
    free_axes = {"positions": [1], "mask": [1, 2], "past": [3], "present": [3]}
    outputs, rounding = ["log_probs", "present"], lambda name: None if "adapter" in name else ANY
    return export(network, network.step, inputs, outputs, rounding, free_axes)["int8"]


def _batches(texts: list[list[int]]) -> list[list[Row]]:
    """Each text goes into the first of the latest rows that has room."""
    rows: list[Row] = []
    for ids in (text[: _ROW + 1] for text in texts):
        roomy = (row for row in rows[-8:] if sum(map(len, row)) - len(row) + len(ids) - 1 <= _ROW)
        if (row := next(roomy, None)) is None:
            rows.append(row := [])
        row.append(ids)
    return [rows[start : start + _ROWS] for start in range(0, len(rows), _ROWS)]
