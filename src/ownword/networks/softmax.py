"""Sampled softmax: cross-entropy over a large vocabulary, estimated from a sample of it."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn


class SampledSoftmax(nn.Module):
    """Estimates the softmax's denominator from `size` tokens (Jean et al., 2015).

    Common tokens are always among them. A rare one is drawn with some chance and then counts
    for 1 / chance tokens, so that the sum is right on average.
    """

    def __init__(self, counts: Tensor, size: int) -> None:
        super().__init__()
        self.size = size
        chance = counts.double() ** 0.75
        for _ in range(50):  # scale up until the chances, each at most 1, add up to `size`
            chance = (chance * size / chance.sum()).clamp(max=1)
        self.log_chance: Tensor = nn.Buffer(chance.log().float(), persistent=False)
        self.boundaries: Tensor = nn.Buffer(chance.cumsum(0)[:-1], persistent=False)

    def forward(self, features: Tensor, output: nn.Linear, targets: Tensor) -> Tensor:
        """The mean loss. features: (tokens, width); targets: (tokens,)."""
        if self.size >= output.out_features:
            return F.cross_entropy(output(features).float(), targets)
        # Evenly spaced points from a random start draw each token at most once, in order.
        points = torch.arange(self.size) + torch.rand(1, dtype=torch.float64)
        sample = torch.searchsorted(self.boundaries, points)
        rows = F.embedding(torch.cat([sample, targets]), output.weight)
        sample_rows, target_rows = rows.split([self.size, len(targets)])
        bias = output.bias.index_select(0, sample) - self.log_chance[sample]
        logits = F.linear(features, sample_rows, bias).float()  # (tokens, size)
        target_logits = (features * target_rows).sum(dim=1) + output.bias.index_select(0, targets)
        # Each target takes its own column if it was drawn, and otherwise the last.
        columns = torch.searchsorted(sample, targets).clamp(max=self.size - 1)
        columns = torch.where(sample[columns] == targets, columns, self.size - 1)
        logits.scatter_(1, columns[:, None], target_logits[:, None])
        return F.cross_entropy(logits, columns)
