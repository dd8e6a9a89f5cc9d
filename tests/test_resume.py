import signal
import subprocess
import time

import numpy as np
import pytest
from conftest import COMMAND, sentences

import ownword
from ownword import OwnwordError

OPTIONS = {"epochs": 4, "hidden": 16, "seed": 5, "dropout": 0.2}


def interrupt_at(fraction):
    def report(progress):
        if progress.fraction >= fraction:
            signal.raise_signal(signal.SIGINT)

    return report


@pytest.fixture(scope="module")
def uninterrupted(corpus):
    return ownword.train(corpus, **OPTIONS)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "m"


def test_ctrl_c_leaves_a_usable_model_and_resuming_changes_nothing(corpus, output, uninterrupted):
    handler = signal.getsignal(signal.SIGINT)
    ownword.train(corpus, output, on_progress=interrupt_at(0.1), **OPTIONS)
    partial = ownword.load(output)
    assert not partial.training.finished
    assert partial.generate("The").startswith("The")

    ownword.train(corpus, output, resume=True, on_progress=interrupt_at(0.6), **OPTIONS)
    resumed = ownword.train(corpus, output, resume=True)
    np.testing.assert_equal(resumed.weights, uninterrupted.weights)
    curves = [[check.valid_loss for check in m.training.history] for m in (resumed, uninterrupted)]
    assert curves[0] == curves[1]
    assert list(output.parent.iterdir()) == [output]
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_killed_run_resumes_to_the_same_weights(corpus, output, uninterrupted):
    flags = [f"--{name}={value}" for name, value in OPTIONS.items()]
    with subprocess.Popen([*COMMAND, "train", corpus, "-o", output, *flags]) as process:
        while not output.with_suffix(".checkpoint").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not output.exists()
    steps = []
    resumed = ownword.train(corpus, output, resume=True, on_progress=steps.append)
    assert len(steps) < uninterrupted.training.history[-1].step
    np.testing.assert_equal(resumed.weights, uninterrupted.weights)


def test_a_timed_run_resumes_where_it_stopped(corpus, output):
    ownword.train(corpus, output, minutes=0.05, on_progress=interrupt_at(0.5))
    reports = []
    assert ownword.train(corpus, output, resume=True, on_progress=reports.append).training.finished
    assert reports[0].fraction >= 0.5


def test_an_unfinished_run_is_not_lost_by_mistake(corpus, output):
    ownword.train(corpus, output, on_progress=interrupt_at(0.1), **OPTIONS)
    with pytest.raises(OwnwordError, match="resume=True"):
        ownword.train(corpus, output)
    with pytest.raises(OwnwordError, match="another text"):
        ownword.train(text=sentences(9), output=output, resume=True)
    with pytest.raises(OwnwordError, match="cell lstm, not gru"):
        ownword.train(corpus, output, resume=True, cell="gru")
    with pytest.raises(OwnwordError, match="is a checkpoint"):
        ownword.load(output.with_suffix(".checkpoint"))
    assert ownword.train(corpus, output, resume=True).training.finished
    with pytest.raises(OwnwordError, match="no unfinished run"):
        ownword.train(corpus, output, resume=True)


def test_ctrl_c_after_the_last_step_still_saves(output):
    ownword.train(text=sentences(30), output=output, on_progress=interrupt_at(1), **OPTIONS)
    assert ownword.load(output).training.finished


def test_a_file_that_appears_during_training_is_not_replaced(output):
    with pytest.raises(OwnwordError, match="appeared"):
        ownword.train(text="abc", output=output, on_progress=lambda _: output.write_text("mine"))
    assert output.read_text() == "mine"
