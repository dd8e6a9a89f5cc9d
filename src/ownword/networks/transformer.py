"""A decoder-only transformer of the Llama family (Touvron et al., 2023), with low-rank adapters."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ownword.networks.config import TransformerShape
from ownword.runtime.quantize import HADAMARD

Rotary = tuple[Tensor, Tensor]  # cosines and sines, (batch, time, 1, head width)


class Transformer(nn.Module):
    def __init__(self, shape: TransformerShape, rank: int) -> None:
        super().__init__()
        self.shape = shape
        self.blocks = nn.ModuleList(Block(shape, rank) for _ in range(shape.blocks))
        self.norm = RMSNorm(shape)
        self.output = nn.Linear(shape.width, shape.vocabulary, bias=False)  # the embedding too

    def forward(
        self, x: Tensor, positions: Tensor, mask: Tensor, past: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Features for `self.output` to turn into logits, and the new keys and values.

        x: (batch * time, width), the tokens' embeddings; positions: (batch, time);
        mask: (batch, time, earlier + time), whether each token may look at each;
        past: (blocks, batch, 2 * key heads, earlier, head width), the keys and then the values.

        The mask, and not the order, says what precedes a token. So one row can hold several texts,
        or a whole tree of continuations of one.
        """
        shape = self.shape
        speeds = shape.rotary_base ** -(torch.arange(0, shape.head_width, 2) / shape.head_width)
        angles = positions[..., None, None] * speeds
        rotary = angles.cos().repeat(1, 1, 1, 2), torch.cat([-angles.sin(), angles.sin()], dim=-1)
        # The queries that share a key are read as further steps in time, so no key is copied.
        mask = mask[:, None, :, None].expand(-1, -1, -1, shape.heads // shape.key_heads, -1)
        bias = torch.where(mask.flatten(2, 3), 0.0, -torch.inf)
        present = []
        for block, earlier in zip(self.blocks, past, strict=True):
            x, new = block(x, rotary, bias, earlier)
            present.append(new)
        return rotated(self.norm(x)), torch.stack(present)

    def step(
        self, x: Tensor, positions: Tensor, mask: Tensor, past: Tensor, wanted: Tensor
    ) -> tuple[Tensor, Tensor]:
        """What a saved model runs. Only the `wanted` rows of x get their next token's odds."""
        features, present = self(x, positions, mask, past)
        return self.output(features[wanted]).log_softmax(dim=1), present


class Block(nn.Module):
    def __init__(self, shape: TransformerShape, rank: int) -> None:
        super().__init__()
        self.shape, all_heads = shape, shape.heads + 2 * shape.key_heads
        self.attention_norm, self.feed_forward_norm = RMSNorm(shape), RMSNorm(shape)
        self.query_key_value = AdaptedLinear(shape.width, all_heads * shape.head_width, rank)
        self.attention_output = AdaptedLinear(shape.width, shape.width, rank)
        self.gate_and_up = AdaptedLinear(shape.width, 2 * shape.inner, rank)
        self.down = AdaptedLinear(shape.inner, shape.width, rank)

    def forward(
        self, x: Tensor, rotary: Rotary, bias: Tensor, past: Tensor
    ) -> tuple[Tensor, Tensor]:
        attended, new = self._attend(self.attention_norm(x), rotary, bias, past)
        x = x + self.attention_output(attended)
        gate, up = self.gate_and_up(self.feed_forward_norm(x)).split(self.shape.inner, dim=1)
        return x + self.down(F.silu(gate) * up), new

    def _attend(
        self, x: Tensor, rotary: Rotary, bias: Tensor, past: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Grouped-query attention (Ainslie et al., 2023), rotary positions (Su et al., 2021)."""
        heads, key_heads, size = self.shape.heads, self.shape.key_heads, self.shape.head_width
        batch, group, (cosines, sines) = len(bias), heads // key_heads, rotary
        parts = self.query_key_value(x).view(batch, -1, heads + 2 * key_heads, size)
        turning, values = parts.split([heads + key_heads, key_heads], dim=2)
        turned = turning * cosines + torch.cat(turning.split(size // 2, dim=-1)[::-1], -1) * sines
        queries, keys = turned.to(values.dtype).split([heads, key_heads], dim=2)
        new = torch.cat([keys, values], dim=2).transpose(1, 2)  # (batch, 2 * key heads, time, size)
        keys, values = torch.cat([past.to(new.dtype), new], dim=2).split(key_heads, dim=1)
        queries = queries.reshape(batch, -1, key_heads, group * size).transpose(1, 2)
        queries = queries.reshape(batch, key_heads, -1, size)  # time * group in the third place
        attended = (queries @ keys.transpose(2, 3) * size**-0.5 + bias).softmax(-1) @ values
        attended = attended.view(batch, key_heads, -1, group * size).transpose(1, 2)
        return attended.reshape(-1, heads * size), new


class AdaptedLinear(nn.Module):
    """W x + B A x, where only the thin matrices A and B are trained (LoRA; Hu et al., 2021)."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.base = nn.Linear(inputs, outputs, bias=False)
        self.adapter = nn.Sequential(
            nn.Linear(inputs, rank, bias=False), nn.Linear(rank, outputs, bias=False)
        )

    def forward(self, x: Tensor) -> Tensor:
        x = rotated(x)
        y: Tensor = self.base(x) + self.adapter(x)
        return y


class RMSNorm(nn.Module):
    """As `nn.RMSNorm`, which the exporter cannot write."""

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.weight, self.epsilon = nn.Parameter(torch.ones(shape.width)), shape.epsilon

    def forward(self, x: Tensor) -> Tensor:
        return x / (x.pow(2).mean(dim=-1, keepdim=True) + self.epsilon).sqrt() * self.weight


def rotated(x: Tensor) -> Tensor:
    """(rows, width), turned as the matrices that multiply it were, so that it rounds well."""
    return (x.reshape(-1, len(HADAMARD)) @ torch.as_tensor(HADAMARD)).view(-1, int(x.shape[1]))
