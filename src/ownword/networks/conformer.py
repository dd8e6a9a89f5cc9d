"""The FastConformer encoder (Gulati et al., 2020; Rekesh et al., 2023), with adapters.

A batch is one matrix with a row for each step of each clip, so nothing is spent on padding.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from ownword.networks.config import TransducerShape

# A row keeps 3 MB for the gradient. With more than this, gradient checkpointing is used.
_MOST_ROWS_KEPT = 256


class Conformer(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.subsampling = _Subsampling(shape)
        self.entry = nn.Linear(shape.channels * shape.bands // 8, shape.width)
        self.blocks = nn.ModuleList(_Block(shape) for _ in range(shape.blocks))
        self.projection = nn.Linear(shape.width, shape.hidden)

    def forward(self, x: Tensor, heard: Tensor, down: Tensor, up: Tensor) -> tuple[Tensor, Tensor]:
        """(rows, features), from `subsampling`, -> (rows, hidden), and how far each row was moved.

        `heard` is (clips, steps), and true as far as each clip goes. `down` and `up` are a voice:
        (blocks, width, rank) and (blocks, rank, width).
        """
        x, clips = self.entry(x).float(), _Clips(heard)
        moved = torch.zeros(())
        for block, own_down, own_up in zip(self.blocks, down.unbind(), up.unbind(), strict=True):
            is_long = x.requires_grad and len(x) > _MOST_ROWS_KEPT
            x = checkpoint(block, x, clips, use_reentrant=False) if is_long else block(x, clips)
            change = adapter(x, own_down, own_up)
            moved = moved + change.float().square().sum(1) / x.detach().square().sum(1).mean()
            x = x + change
        return self.projection(x), moved


def adapter(x: Tensor, down: Tensor, up: Tensor) -> Tensor:
    """A small correction to a block's output (Houlsby et al., 2019)."""
    return F.silu(F.layer_norm(x, [int(x.shape[-1])]) @ down) @ up


class _Clips:
    """Lays rows out clip by clip, for the two layers that look along time."""

    def __init__(self, heard: Tensor) -> None:
        self.heard = heard
        self.rows = heard.flatten().long().cumsum(0).view_as(heard) - 1
        self._places = heard.flatten().nonzero()[:, 0]

    def padded(self, rows: Tensor) -> Tensor:
        """(rows, features) -> (clips, steps, features). What pads a clip is to be ignored."""
        return F.embedding(self.rows, rows)

    def packed(self, clips: Tensor) -> Tensor:
        return F.embedding(self._places, clips.flatten(0, 1))


class _Subsampling(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        channels = shape.channels
        layers = [nn.Conv2d(1, channels, 3, stride=2, padding=1), nn.ReLU()]
        for _ in range(2):
            depthwise = nn.Conv2d(channels, channels, 3, stride=2, padding=1, groups=channels)
            layers += [depthwise, nn.Conv2d(channels, channels, 1), nn.ReLU()]
        self.layers = nn.Sequential(*layers)

    def forward(self, frames: Tensor) -> Tensor:
        """One clip: (frames, bands) -> (steps, features), with a step for every eight frames."""
        x: Tensor = self.layers(frames[None, None])[0]  # (channels, steps, bands / 8)
        return x.transpose(0, 1).flatten(1)


class _Block(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.before = _FeedForward(shape)
        self.attention = _Attention(shape)
        self.convolution = _Convolution(shape)
        self.after = _FeedForward(shape)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, x: Tensor, clips: _Clips) -> Tensor:
        x = x + self.before(x)
        x = x + self.attention(x, clips)
        x = x + self.convolution(x, clips)
        normed: Tensor = self.norm(x + self.after(x))
        return normed


class _FeedForward(nn.Module):
    """The paper halves its output. Here the half is part of the last matrix."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.expand = nn.Linear(shape.width, shape.inner, bias=False)
        self.output = nn.Linear(shape.inner, shape.width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        change: Tensor = self.output(F.silu(self.expand(self.norm(x))))
        return change


class _Attention(nn.Module):
    """Relative positional attention: by content and by distance (Dai et al., 2019, section 3.3)."""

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

    def forward(self, x: Tensor, clips: _Clips) -> Tensor:
        batch, steps = clips.heard.shape
        parts = self.expand(self.norm(x)).view(-1, self.size)  # for each row, part and head
        # Picking each head's vectors straight out is much quicker than transposing them.
        heads = torch.arange(self.heads, device=x.device)
        first = 3 * self.heads * clips.rows[:, None] + heads[:, None]
        query, key, value = (F.embedding(first + self.heads * part, parts) for part in range(3))
        keys = self.distances[:, self.longest - steps : self.longest + steps]
        by_distance = (query + self.distance_bias) @ keys.transpose(1, 2)  # (..., steps, 2 steps)
        # The relative shift: rows that are read back one shorter slide, from distances to places.
        slid = by_distance.flatten(2)[..., steps:].reshape(batch, self.heads, steps, -1)
        by_content = (query + self.content_bias) @ key.transpose(2, 3)
        scores = (by_content + slid[..., :steps]) * self.size**-0.5
        weights = (scores + ~clips.heard[:, None, None] * -1e4).softmax(-1)
        change: Tensor = self.output(clips.packed((weights @ value).transpose(1, 2).flatten(2)))
        return change


class _Convolution(nn.Module):
    """The paper's batch normalisation is fixed, so it is part of `over_time`."""

    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        width, reach = shape.width, shape.kernel // 2
        self.norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, 2 * width, bias=False)
        # Two-dimensional, with a height of one, as ONNX Runtime has no fast kernel for one.
        self.over_time = nn.Conv2d(
            width, width, (1, shape.kernel), padding=(0, reach), groups=width
        )
        self.output = nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor, clips: _Clips) -> Tensor:
        gated = clips.padded(F.glu(self.expand(self.norm(x)))) * clips.heard[..., None]
        mixed = self.over_time(gated[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        change: Tensor = self.output(F.silu(clips.packed(mixed.flatten(1, 2))))
        return change
