"""Attention (Bahdanau et al., 2015), with several scaled dot-product heads (Vaswani et al., 2017).

A query is compared with a key for each source token. The softmax of those scores weights the
tokens' values, so the decoder looks at the part of the source that it needs next.
"""

from torch import Tensor, nn

_HEADS = 4


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.head_width = width // _HEADS
        self.query = nn.Linear(width, width)
        self.key_and_value = nn.Linear(width, 2 * width)
        self.merge = nn.Linear(width, width)

    def keys_and_values(self, source: Tensor) -> Tensor:
        """Worked out once for a source: (batch, 2 * heads, source time, head width)."""
        return self._by_head(self.key_and_value(source))

    def forward(self, x: Tensor, memory: Tensor, mask: Tensor | None = None) -> Tensor:
        """x: (time, batch, width); mask: (batch, 1, 1, source time), false for padding."""
        keys, values = memory.split(_HEADS, dim=1)
        queries = self._by_head(self.query(x)) * self.head_width**-0.5
        scores = queries @ keys.transpose(2, 3)  # (batch, heads, time, source time)
        if mask is not None:
            scores = scores.masked_fill(~mask, -1e4)
        seen = scores.softmax(dim=3) @ values
        merged: Tensor = self.merge(seen.permute(2, 0, 1, 3).flatten(2))
        return merged

    def _by_head(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], x.shape[1], -1, self.head_width).permute(1, 2, 0, 3)
