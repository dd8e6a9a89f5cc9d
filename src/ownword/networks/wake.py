"""A keyword spotter: at each step of a stream, whether the wake word has just ended."""

from torch import Tensor, nn

from ownword.networks.cells import recur

PARTS = 5  # of the word. Telling which is being said is a second task, which speeds learning.


class WakeNetwork(nn.Module):
    """A GRU, because its state stays within bounds however long the stream."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.embedding = nn.Linear(inputs, hidden)
        self.reader = nn.GRU(hidden, hidden)
        self.output = nn.Linear(hidden, 1)
        self.parts = nn.Linear(hidden, 1 + PARTS)  # the first is "none"

    def forward(self, frames: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """(time, batch, inputs) and (1, batch, hidden) -> logits (time, batch), next state."""
        states = self.states(frames, state)
        return self.output(states)[..., 0], states[-1:]

    def states(self, frames: Tensor, state: Tensor) -> Tensor:
        return recur(self.reader, self.embedding(frames).relu(), state)[0]
