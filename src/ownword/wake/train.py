"""Training a wake word, with a max-pooling loss (Sun et al., 2016)."""

import logging
from copy import deepcopy

import numpy as np
import torch
import torch.nn.functional as F
from numpy.random import Generator
from torch import Tensor, nn

from ownword.audio.mel import HOP, RATE
from ownword.modelfile import Arrays, to_float16
from ownword.networks.wake import PARTS, WakeNetwork
from ownword.training.export import export, weights_of
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, fit
from ownword.wake.config import WakeOptions
from ownword.wake.features import INPUTS
from ownword.wake.model import WakeReport, WakeWord
from ownword.wake.scenes import Scenes
from ownword.wake.takes import Takes

_HIDDEN, _STEPS, _RATE = 64, 2000, 1.5e-2
_PARTS_WEIGHT, _FEWEST_A_MINUTE = 3, 200  # beside the peaks' loss; steps
_WITH_WORD, _WITHOUT = 12, 20  # scenes in a batch
_EARLY, _LATE, _LINGERING = 1, 5, 14  # steps from its end: to fire between; to be quiet by
_EAGER, _STRICT = 0.12, 0.9  # thresholds: with a second look; and the most, without
_MISSED, _SCENES = 0.25, 60  # of so many scenes, which are harder than life, may be below it

log = logging.getLogger(__name__)


def train(run: Run[WakeOptions], takes: Takes) -> WakeWord:
    run.require_same("other recordings", (takes.phrase, takes.has_second_look), *takes.recorded)
    log.info(f"Learning from {len(takes.recorded)} takes, and {len(takes.synthetic)} synthetic.")
    return fit(run, lambda _: WakeTask(takes, run.options))


class WakeTask(Task[WakeWord]):
    """Takes are too few to hold any out. So it is validated on other scenes of the same ones."""

    network: WakeNetwork
    title = f"a GRU of {_HIDDEN}"
    divergence_loss = 50.0

    def __init__(self, takes: Takes, options: WakeOptions) -> None:
        super().__init__()
        # On a slow computer, it is better late than of no use.
        fewest = round(np.clip(_FEWEST_A_MINUTE * (options.minutes or 0), 4, 2 * _FEWEST_A_MINUTE))
        self.config = TrainerConfig(
            _STEPS, 4, _RATE, other_share=0.5, weight_decay=0.1, fewest_steps=fewest
        )
        self.takes, self.seed, self.scenes = takes, options.seed, Scenes(takes)
        self.network = WakeNetwork(INPUTS, _HIDDEN)
        # Each scene follows on from an earlier one, as the state of a stream is never fresh.
        self.state: Tensor = nn.Buffer(torch.zeros(1, _WITH_WORD + _WITHOUT, _HIDDEN))
        inputs = {"frames": torch.zeros(3, 1, INPUTS), "state": torch.zeros(1, 1, _HIDDEN)}
        graphs = export(
            self.network, self.network.forward, inputs, ["logits", "next"], lambda _: None
        )
        self.graphs = {"float32": graphs["float32"]}

    def hidden_layers(self) -> list[nn.Module]:
        return [self.network.embedding, self.network.reader]

    def forward(self, step: int) -> Tensor:
        loss, states = self._loss(np.random.default_rng([self.seed, step, 0]))
        earlier = torch.randint(
            _WITH_WORD, len(self.state[0]), self.state.shape[1:2]
        )  # with no word
        self.state = states[-1:, earlier].detach().float() * (torch.rand(len(earlier), 1) > 0.1)
        return loss

    @torch.no_grad()
    def validate(self, weights: Arrays) -> tuple[float, str]:
        losses = [self._loss(np.random.default_rng([self.seed, batch, 1]))[0] for batch in range(3)]
        return torch.stack(losses).mean().item(), ""

    def finish(self, report: Report, best: Arrays) -> WakeWord:
        takes = self.takes
        return WakeWord(
            takes.phrase,
            self.scenes.usual_frames * HOP / RATE,
            _EAGER if takes.has_second_look else self._threshold(),
            takes.has_second_look,
            to_float16(weights_of(self.network)),
            self.graphs,
            WakeReport(
                **vars(report), recordings=len(takes.recorded), synthetic=len(takes.synthetic)
            ),
        )

    @torch.no_grad()
    def _threshold(self) -> float:
        """A hum is much like its own halves, and so is never given a high chance."""
        rng, network = np.random.default_rng([self.seed, 0, 2]), deepcopy(self.network).cpu()
        frames = np.stack([self.scenes.with_word(rng).steps for _ in range(_SCENES)], axis=1)
        logits, _ = network(torch.as_tensor(frames), torch.zeros(1, _SCENES, _HIDDEN))
        return float(logits.amax(dim=0).quantile(_MISSED).sigmoid().clamp(_EAGER, _STRICT))

    def _loss(self, rng: Generator) -> tuple[Tensor, Tensor]:
        """The peak at a word's end should be high, and the peak of all the rest low."""
        scenes = [self.scenes.with_word(rng) for _ in range(_WITH_WORD)]
        scenes += [self.scenes.without_word(rng) for _ in range(_WITHOUT)]
        frames = torch.as_tensor(np.stack([scene.steps for scene in scenes], axis=1))
        states = self.network.states(frames, self.state)
        logits = self.network.output(states)[..., 0].float()  # (time, batch)

        time = torch.arange(len(frames))[:, None]
        words = [scene.word or range(-2 * _LINGERING, -_LINGERING) for scene in scenes]
        start, end = torch.tensor([(word.start, word.stop) for word in words]).T
        is_due = (time >= end - _EARLY) & (time <= end + _LATE)
        is_wrong = (time < end - (end - start) // 3) | (time > end + _LINGERING)
        hits = logits.masked_fill(~is_due, -1e4).amax(dim=0)[:_WITH_WORD]
        alarms = logits.masked_fill(~is_wrong, -1e4).amax(dim=0)
        loss = F.softplus(-hits).mean() + F.softplus(alarms).mean()

        parts = (1 + PARTS * (time - start) // (end - start).clamp(min=1)) * (
            (time >= start) & (time < end)
        )
        guesses = self.network.parts(states).flatten(0, 1)
        return loss + _PARTS_WEIGHT * F.cross_entropy(guesses, parts.flatten()), states
