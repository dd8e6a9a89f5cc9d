"""What every kind of training gets from the one run: a time limit, resuming and progress."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest
import torch
from conftest import run, sentences
from intents import INTENTS, spelt_backwards
from test_enroll import ordinary_whistles, spoken  # noqa: F401
from test_personalize import notes
from test_resume import interrupt_at

import ownword
from ownword import OwnwordError
from ownword.model import Model
from ownword.modelfile import ModelFile
from ownword.runtime.session import onnxruntime
from ownword.training.optimizer import Optimizer
from ownword.training.options import Options
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, fit


@dataclass
class Line(Model):
    """A kind of model that the package knows nothing of."""

    kind = "line"
    weights: dict
    training: Report

    def as_file(self):
        return ModelFile(self.kind, {}, self.weights)

    def _details(self):
        return {}


class Regression(Task):
    title, divergence_loss = "a line", 1e6
    config = TrainerConfig(steps=400, checks=4, rate=0.05)

    def __init__(self, device):
        super().__init__()
        self.network = torch.nn.Linear(1, 1)

    def forward(self, step):
        x = torch.randn(8, 1)
        return (self.network(x) - (3 * x + 1)).square().mean()

    def validate(self, weights):
        return (weights["weight"].item() - 3) ** 2, ""

    def finish(self, report, best):
        return Line(best, report)


def train_line(output=None, **options):
    return fit(Run(Options, output, **options), Regression)


@pytest.fixture
def trainer(request):
    """Each kind of training with its data, and options that make it quick."""
    fixture = request.getfixturevalue
    return {
        "line": lambda: (train_line, {}),
        "train": lambda: (partial(ownword.train, fixture("corpus")), {"hidden": 16, "batch": 16}),
        "personalize": lambda: (
            partial(ownword.personalize, text=notes(900), base=fixture("model")),
            {},
        ),
        "classifier": lambda: (
            partial(ownword.train_classifier, INTENTS),
            {"hidden": 8, "cell": "gru"},
        ),
        "responder": lambda: (
            partial(ownword.train_responder, spelt_backwards(300)),
            {"hidden": 8, "layers": 2},
        ),
        "enroll": lambda: (partial(ownword.enroll, spoken(30), base=fixture("base")), {}),
    }[request.param]()


every_kind = pytest.mark.parametrize(
    "trainer", ["line", "train", "personalize", "classifier", "responder", "enroll"], indirect=True
)


@pytest.fixture
def slow_computer(monkeypatch):
    """A clock that only work moves: training, and running a model as judging and closing do."""
    now = [1.0]

    def taking(seconds, method):
        def slow(*arguments, **options):
            now[0] += seconds
            return method(*arguments, **options)

        return slow

    def slow_down(step_seconds, inference_seconds):
        session = onnxruntime.InferenceSession
        monkeypatch.setattr(Optimizer, "step", taking(step_seconds, Optimizer.step))
        monkeypatch.setattr(session, "run", taking(inference_seconds, session.run))
        monkeypatch.setattr(time, "monotonic", lambda: now[0])

    return slow_down


@every_kind
@pytest.mark.parametrize(("inference_seconds", "least"), [(0, 0.95), (0.02, 0.9)])
def test_a_run_ends_on_time(trainer, slow_computer, inference_seconds, least):
    """Where closing is slow, it is timed on a worse model, and may take less in the end."""
    (train, options), reports = trainer, []
    slow_computer(10, inference_seconds)
    started = time.monotonic()
    train(minutes=10, seed=0, on_progress=reports.append, **options)
    assert least <= (time.monotonic() - started) / 600 <= 1.01
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


@every_kind
def test_a_resumed_run_takes_only_the_time_that_was_left(trainer, slow_computer, tmp_path):
    train, options = trainer
    slow_computer(10, 0)
    started = time.monotonic()
    train(output=tmp_path / "m", minutes=10, on_progress=interrupt_at(0.5), **options)
    train(output=tmp_path / "m", resume=True)
    assert 0.95 <= (time.monotonic() - started) / 600 <= 1.05


@every_kind
def test_a_resumed_run_restores_its_options_and_changes_nothing(trainer, tmp_path):
    (train, options), path = trainer, tmp_path / "m"
    options |= {"seed": 7} | ({"epochs": 2} if options else {})
    whole = train(**options)
    train(output=path, on_progress=interrupt_at(0.3), **options)
    assert path.exists()
    with pytest.raises(OwnwordError, match="has seed 7, not 8"):
        train(output=path, resume=True, seed=8)
    reports = []
    resumed = train(output=path, resume=True, on_progress=reports.append)
    assert reports[0].fraction > 0.3
    np.testing.assert_equal(resumed.weights, whole.weights)
    assert list(tmp_path.iterdir()) == [path]


def test_one_stall_does_not_end_a_run(slow_computer, monkeypatch):
    slow_computer(10, 0)
    forward, started = Regression.forward, time.monotonic()

    def stalling(task, step):
        for _ in range(25 * (step == 12)):
            Optimizer([], [], 0).step(0, 1, 1)  # 250 seconds in all
        return forward(task, step)

    monkeypatch.setattr(Regression, "forward", stalling)
    train_line(minutes=10)
    assert 0.95 <= (time.monotonic() - started) / 600 <= 1.01


def test_a_new_kind_of_model_learns_and_can_be_described(tmp_path):
    line = train_line(seed=0)
    assert line.weights["weight"].item() == pytest.approx(3, abs=0.05)
    assert line.info()["parameters"] == 2
    line.plot(tmp_path / "curves.svg")
    assert "validation" in (tmp_path / "curves.svg").read_text()


def test_one_command_does_not_resume_the_run_of_another(model, tmp_path):
    ownword.train(text=sentences(99), output=tmp_path / "m", on_progress=interrupt_at(0))
    with pytest.raises(OwnwordError, match="of another command"):
        ownword.personalize(text=notes(9), output=tmp_path / "m", base=model, resume=True)


def test_the_command_resumes_personalising(model_path, tmp_path):
    (path := tmp_path / "notes.txt").write_text("\n".join(notes(200)))
    output = path.with_suffix(".ownword")
    ownword.personalize(path, output, base=model_path, on_progress=interrupt_at(0.3))
    with pytest.raises(OwnwordError, match="had other writing"):
        ownword.personalize(text=notes(9), output=output, base=model_path, resume=True)
    result = run("personalize", path, "--base", model_path, "--resume", cwd=tmp_path)
    assert (result.returncode, "Resuming from" in result.stderr) == (0, True)
    assert sorted(tmp_path.iterdir()) == [output, path]
