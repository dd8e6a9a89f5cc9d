"""What every training of a voice's adapters shares."""

from functools import partial

import torch
from torch import Tensor

from ownword.audio.mel import log_mel
from ownword.modelfile import Arrays
from ownword.training.trainer import Task
from ownword.voice.adapters import Adapters, adaptation_loss, frozen_base, output_sizes
from ownword.voice.batches import Spectrogram
from ownword.voice.data import Utterance
from ownword.voice.model import Voice
from ownword.voice.spelling import Speller


class AdapterTask(Task[Voice]):
    network: Adapters
    title = "adapters"
    divergence_loss = 1000.0

    def __init__(self, start: Voice, valid: list[Utterance], device: torch.device) -> None:
        super().__init__()
        self.start, self.device, self.speller = start, device, Speller(start)
        self.shape = start.base.recogniser.shape
        self.network = Adapters(self.shape, start.adapters)
        base = frozen_base(start.base.read(), device)
        self._output_size = output_sizes(base).median().item()
        # In a partial, the base stays out of the optimiser and the checkpoints.
        self.loss = partial(adaptation_loss, base)
        self.valid = [
            Spectrogram(log_mel(each.audio, self.shape.bands), tokens)
            for each, tokens in zip(valid, self.speller.restyled(valid), strict=True)
        ]

    def rate_factors(self) -> dict[Tensor, float]:
        """`down` reads a normalised input, but `up` must move outputs that are ten times larger."""
        return {self.network.up: self._output_size}

    def loss_on(self, batch: list[Spectrogram]) -> Tensor:
        return self.loss(batch, self.network.down, self.network.up)

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        down, up = torch.as_tensor(weights["down"]), torch.as_tensor(weights["up"])
        return self.loss(self.valid, down, up).item(), ""
