"""The token-and-duration transducer (TDT; Xu et al., 2023), a kind of RNN-T.

An encoder reads the sound, and the prediction network, an LSTM, reads the tokens emitted so far.
From one step of each, the joint network picks a token or the blank, and a duration to advance by.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ownword.networks.cells import lstm_step, recur
from ownword.networks.config import TransducerShape
from ownword.networks.conformer import Conformer

_IMPOSSIBLE = -1e9  # as a log-probability; minus infinity would make gradients NaN
_NEGLIGIBLE = 1e-4  # as a share of all alignments
_NODES_AT_ONCE = 256


class Transducer(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.encoder = Conformer(shape)
        self.predictor = Predictor(shape)
        self.joint = Joint(shape)


class Predictor(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.hidden = hidden = shape.hidden
        self.embedding = nn.Embedding(shape.vocabulary, hidden)
        self.layers = nn.ModuleList(nn.LSTM(hidden, hidden) for _ in range(shape.layers))
        self.projection = nn.Linear(hidden, hidden)

    def forward(self, tokens: Tensor) -> Tensor:
        """(length, batch) -> (length + 1, batch, hidden): at the start, and after each token."""
        x = self.embedding(F.pad(tokens, (0, 0, 1, 0), value=self.embedding.num_embeddings - 1))
        for layer in self.layers:
            x, _ = recur(layer, x)
        predicted: Tensor = self.projection(x)
        return predicted

    def step(self, tokens: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """(batch,), (batch, layers * 2 * hidden) -> (batch, hidden) and the new state."""
        before = state.split(self.hidden, dim=1)
        x, after = self.embedding(tokens), []
        for layer, h, c in zip(self.layers, before[::2], before[1::2], strict=True):
            w, u, w_bias, u_bias = layer.parameters()
            x, c = lstm_step(F.linear(x, w, w_bias), F.linear(h, u, u_bias), (h, c))
            after += [x, c]
        return self.projection(x), torch.cat(after, dim=1)


class Joint(nn.Module):
    def __init__(self, shape: TransducerShape) -> None:
        super().__init__()
        self.sizes = [shape.vocabulary, shape.durations]
        self.output = nn.Linear(shape.hidden, sum(self.sizes))

    def forward(self, encoded: Tensor, predicted: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probabilities of each token, and of each duration."""
        tokens, durations = self.output((encoded + predicted).relu()).split(self.sizes, dim=-1)
        return tokens.log_softmax(-1), durations.log_softmax(-1)


def transducer_loss(joint: Joint, encoded: Tensor, predicted: Tensor, tokens: Tensor) -> Tensor:
    """The negative log-likelihood of a text, given what the encoder and the predictor made.

    Each node of the T×U lattice scores the whole vocabulary. Few nodes lie on a likely
    alignment, so the loss is pruned: only those are computed again for the gradient.
    """
    wanted = F.pad(tokens, (0, 1))

    def log_probs(steps: Tensor, positions: Tensor) -> Tensor:
        token, duration = joint(encoded[steps], predicted[positions])
        return torch.cat([token[:, -1:], token.gather(1, wanted[positions, None]), duration], dim=1)

    nodes = torch.cartesian_prod(torch.arange(len(encoded)), torch.arange(len(predicted)))
    with torch.no_grad():
        table = torch.cat([log_probs(*some.T) for some in nodes.split(_NODES_AT_ONCE)])
    lattice = table.requires_grad_(encoded.requires_grad).view(len(encoded), len(predicted), -1)
    loss = -log_likelihood(lattice[..., 0], lattice[..., 1], lattice[..., 2:])
    if not encoded.requires_grad:
        return loss
    (gradients,) = torch.autograd.grad(loss, table)
    likely = gradients.abs().sum(1) > _NEGLIGIBLE
    change = (gradients[likely] * log_probs(*nodes[likely].T)).sum()
    return loss.detach() + change - change.detach()


def log_likelihood(blank: Tensor, token: Tensor, duration: Tensor) -> Tensor:
    """The forward algorithm: of a text, summed over all its alignments with the sound.

    At step t with u tokens emitted, `blank[t, u]` and `token[t, u]` are the log-probabilities of
    the blank and of the text's next token, and `duration[t, u, d]` that of moving
    on by d. A blank must move on, and the last one must land just past the end.
    """
    steps, positions, most = duration.shape  # positions: the text's length, and one
    # alpha[t, u] is the log-probability of reaching (t, u). Its rows are worked out in turn.
    # Within a row, tokens of duration 0 chain together, which a cumulative sum resolves.
    blanks = (blank[..., None] + duration).double()
    emits = (token[..., None] + duration).double()
    chains = F.pad(emits[:, :-1, 0].cumsum(1), (1, 0)).unbind()
    blanks_by, emits_by = _by_arrival(blanks), _by_arrival(emits)
    recent = blanks.new_full((most - 1, positions), _IMPOSSIBLE)  # alpha[t - 1], alpha[t - 2], ...
    arriving = F.pad(recent[0, 1:], (1, 0))  # everything starts at (0, 0)
    for t in range(steps):
        alpha = chains[t] + (arriving - chains[t]).logcumsumexp(0)
        recent = torch.cat([alpha[None], recent[:-1]])
        by_blank = recent + blanks_by[t]
        by_token = F.pad(recent + emits_by[t], (1, -1), value=_IMPOSSIBLE)
        arriving = torch.cat([by_blank, by_token]).logsumexp(0)
    return by_blank[:, -1].logsumexp(0).float()


def _by_arrival(moves: Tensor) -> tuple[Tensor, ...]:
    """For each t, (durations - 1, positions): the moves of 1, 2, ... steps that land on t + 1."""
    steps, _, most = moves.shape
    delayed = [F.pad(moves[..., d], (0, 0, d - 1, 0))[:steps] for d in range(1, most)]
    return torch.stack(delayed, dim=1).unbind()
