"""Two processes under torchrun, over gloo on loopback, against one."""

import json
import signal
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
from conftest import run
from serving import until

import ownword

# An odd batch, so that the shares differ. In float32, so that only the order of sums does.
OPTIONS = ["--hidden=16", "--seed=5", "--batch=9", "--dropout=0", "--tokens=word", "--device=cpu"]


@pytest.fixture(autouse=True)
def float32(monkeypatch):
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")


def torchrun(*arguments, launching=()):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = ["--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", *address]
    command += [*launching, "-m", "ownword", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def worker(launcher, rank):
    children = psutil.Process(launcher.pid).children()
    return next(child for child in children if child.environ().get("RANK") == str(rank))


def test_two_learn_as_one_does_even_if_one_is_lost(corpus, tmp_path):
    alone, together = tmp_path / "alone", tmp_path / "together"
    assert run("train", corpus, "-o", alone, "--epochs=3", *OPTIONS).returncode == 0
    command = ["train", corpus, "-o", together, "--epochs=3", "--json", "--resume", *OPTIONS]
    with torchrun(*command, launching=["--max-restarts=1"]) as launcher:
        until(together.with_suffix(".checkpoint").exists)
        worker(launcher, 1).kill()
        printed, notes = launcher.communicate(timeout=200)
    assert launcher.returncode == 0, notes
    assert "Resuming from" in notes
    assert "on 2 processes" in notes
    assert json.loads(printed)["training"]["finished"]  # printed once
    assert sorted(tmp_path.iterdir()) == [alone, together]
    one, two = ownword.load(alone), ownword.load(together)
    for ours, theirs in zip(one.training.history, two.training.history, strict=True):
        assert ours.step == theirs.step
        assert ours.train_loss == pytest.approx(theirs.train_loss, rel=2e-3)
        assert ours.valid_loss == pytest.approx(theirs.valid_loss, rel=5e-3)
    for name, weight in one.weights.items():
        np.testing.assert_allclose(two.weights[name], weight, atol=0.02)


def test_both_stop_together_at_ctrl_c_and_when_time_is_up(corpus, tmp_path):
    output = tmp_path / "m"
    with torchrun("train", corpus, "-o", output, "--minutes=5", *OPTIONS) as launcher:
        until(output.with_suffix(".checkpoint").exists)
        launcher.send_signal(signal.SIGINT)
        launcher.communicate(timeout=100)
    assert not ownword.load(output).training.finished
    with torchrun("train", corpus, "-o", output, "--resume", "--minutes=0.001") as launcher:
        notes = launcher.communicate(timeout=100)[1]
    assert launcher.returncode == 0, notes
    report = ownword.load(output).training
    assert report.finished
    assert report.epochs < 25  # of the 30 that it would take with time to spare


def test_other_commands_refuse_to_be_launched_together(corpus):
    launched = {"RANK": "0", "WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1"}
    result = run("personalize", corpus, env=launched)
    assert result.returncode == 2
    assert "leave out torchrun" in result.stderr
