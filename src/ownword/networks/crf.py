"""A linear-chain conditional random field (Lafferty et al., 2001), as a loss for a tagger."""

import torch
from torch import Tensor

from ownword.networks.encoder import padding_mask


def crf_loss(emissions: Tensor, transitions: Tensor, tags: Tensor, lengths: Tensor) -> Tensor:
    """The nats of each row's tags. Every sequence starts from tag 0.

    emissions: (time, batch, tags); transitions: (to, from); tags: (time, batch).
    """
    is_real = padding_mask(emissions, lengths)
    before = torch.cat([torch.zeros_like(tags[:1]), tags[:-1]])
    scores = emissions.gather(2, tags[..., None])[..., 0] + transitions[tags, before]
    # The forward algorithm. Its sum over the tag before is a matrix product, outside the logarithm.
    alpha, moves = transitions[:, 0] + emissions[0], transitions.exp().T
    with torch.autocast(emissions.device.type, enabled=False):
        for emitted, goes_on in zip(emissions[1:], is_real[1:], strict=True):
            peak = alpha.detach().amax(dim=1, keepdim=True)
            onward = ((alpha - peak).exp() @ moves + 1e-30).log() + peak + emitted
            alpha = torch.where(goes_on[:, None], onward, alpha)
    return alpha.logsumexp(dim=1) - (scores * is_real).sum(dim=0)
