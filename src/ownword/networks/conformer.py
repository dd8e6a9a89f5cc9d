"""The FastConformer encoder (Gulati et al., 2020; Rekesh et al., 2023), with adapters.

Between blocks, a batch is one matrix with a row for each step of each clip. `heard` is
(batch, steps), and is false where a clip is only padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ownword.networks.settings import TransducerShape


class Conformer(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.subsampling = _Subsampling(shape)
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(shape.blocks))
        self.projection = nn.Linear(shape.width, shape.hidden)

    def forward(self, frames: Tensor, heard: Tensor, down: Tensor, up: Tensor) -> Tensor:
        """(batch, 8 steps, bands) -> (batch, steps, hidden).

        `down` and `up` are a voice: (blocks, width, rank) and (blocks, rank, width).
        """
        x = self.subsampling(frames)
        for index, block in enumerate(self.blocks):
            x = block(x, heard)
            x = x + adapter(x, down[index], up[index])
        return _by_clip(self.projection(x), heard)


def adapter(x: Tensor, down: Tensor, up: Tensor) -> Tensor:
    """A small correction to a block's output (Houlsby et al., 2019)."""
    return F.silu(F.layer_norm(x, [int(x.shape[-1])]) @ down) @ up


class _Subsampling(nn.Module):
    """Eight frames become one step. None reads past its own eight, so padding needs no mask."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        channels = shape.channels
        layers = [nn.Conv2d(1, channels, 3, stride=2, padding=1), nn.ReLU()]
        for _ in range(2):
            each_alone = nn.Conv2d(channels, channels, 3, stride=2, padding=1, groups=channels)
            layers += [each_alone, nn.Conv2d(channels, channels, 1), nn.ReLU()]
        self.layers = nn.Sequential(*layers)
        self.linear = nn.Linear(channels * shape.bands // 8, shape.width)

    def forward(self, frames: Tensor) -> Tensor:
        x = self.layers(frames[:, None])  # (batch, channels, steps, bands / 8)
        rows: Tensor = self.linear(x.transpose(1, 2).reshape(-1, self.linear.in_features))
        return rows


class _Block(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.before = _FeedForward(shape)
        self.attention = _Attention(shape)
        self.convolution = _Convolution(shape)
        self.after = _FeedForward(shape)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, x: Tensor, heard: Tensor) -> Tensor:
        x = x + self.before(x)
        x = x + self.attention(x, heard)
        x = x + self.convolution(x, heard)
        x = self.norm(x + self.after(x))
        return x


class _FeedForward(nn.Module):
    """The paper halves its output. Here the half is part of the last matrix."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, shape.inner, bias=False)
        self.output = nn.Linear(shape.inner, shape.width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        x = self.output(F.silu(self.expand(self.norm(x))))
        return x


class _Attention(nn.Module):
    """Attends by content and by distance (Dai et al., 2019, section 3.3)."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.heads, self.size, self.longest = shape.heads, shape.width // shape.heads, shape.longest
        self.norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, 3 * shape.width, bias=False)
        self.output = nn.Linear(shape.width, shape.width, bias=False)
        self.content_bias = nn.Parameter(torch.empty(self.heads, 1, self.size))
        self.distance_bias = nn.Parameter(torch.empty(self.heads, 1, self.size))
        # A key for each distance, from `longest` steps back to `longest` - 1 ahead.
        self.distances = nn.Parameter(torch.empty(self.heads, 2 * self.longest, self.size))

    def forward(self, x: Tensor, heard: Tensor) -> Tensor:
        batch, steps = heard.shape
        parts = self.expand(self.norm(x)).view(batch, steps, 3 * self.heads, self.size)
        query, key, value = parts.transpose(1, 2).split(self.heads, dim=1)
        keys = self.distances[:, self.longest - steps : self.longest + steps]
        by_distance = (query + self.distance_bias) @ keys.transpose(1, 2)  # (batch, heads, steps, 2 steps)
        # Reading the rows back one shorter slides each along, so that distances become places.
        slid = by_distance.flatten(2)[..., steps:].reshape(batch, self.heads, steps, -1)
        by_content = (query + self.content_bias) @ key.transpose(2, 3)
        scores = (by_content + slid[..., :steps]) * self.size**-0.5
        weights = (scores + ~heard[:, None, None] * -1e4).softmax(-1)
        x = self.output((weights @ value).transpose(1, 2).reshape(-1, self.heads * self.size))
        return x


class _Convolution(nn.Module):
    """The paper's batch normalisation is fixed, so it is part of `over_time`."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        width = shape.width
        self.norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 2 * width, bias=False)
        # Two-dimensional, with a height of one, as ONNX Runtime has no fast kernel for one.
        self.over_time = nn.Conv2d(width, width, (1, shape.kernel), padding="same", groups=width)
        self.output = nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor, heard: Tensor) -> Tensor:
        gated = _by_clip(F.glu(self.expand(self.norm(x))), heard) * heard[..., None]
        mixed = self.over_time(gated[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        x = self.output(F.silu(mixed.reshape(-1, self.output.in_features)))
        return x


def _by_clip(rows: Tensor, heard: Tensor) -> Tensor:
    return rows.view(*heard.shape, -1)
