"""Training on a GPU or, without one, on a stand-in."""

from functools import partial

import pytest
import torch
from conftest import CELLS, run, sentences
from elsewhere import DEVICE, Literals, Operations
from intents import INTENTS, spelt_backwards
from test_enroll import ordinary_whistles, spoken  # noqa: F401
from torch.utils._python_dispatch import _disable_current_modes

import ownword
from ownword import OwnwordError
from ownword.training import device, export

LANGUAGE = partial(ownword.train, text=sentences(60), epochs=1, hidden=8, unroll=4, batch=64)
MAKERS = {
    **{cell: partial(LANGUAGE, cell=cell, dropout=0.1) for cell in CELLS},
    "sampled softmax": partial(LANGUAGE, text=[f"w{n}" for n in range(900)], tokens="word"),
    "classifier": partial(ownword.train_classifier, INTENTS[::6], epochs=2, hidden=8),
    "responder": partial(ownword.train_responder, spelt_backwards(4), epochs=2, hidden=8),
}


@pytest.fixture
def work_elsewhere(monkeypatch):
    """Gives how much has been done there."""
    if torch.cuda.is_available():
        torch.cuda.reset_peak_memory_stats()
        yield torch.cuda.max_memory_allocated
        return
    monkeypatch.setattr(device, "device_named", lambda _: DEVICE)
    monkeypatch.setattr(export, "_trace", _disable_current_modes()(export._trace))
    with Literals(), Operations() as operations:
        yield lambda: operations.count


def test_a_gpu_that_is_not_there_is_refused(corpus, tmp_path):
    result = run("train", corpus, "--device", "cuda:99", "-o", tmp_path / "m")
    assert result.returncode == 2
    assert "no GPU cuda:99" in result.stderr
    with pytest.raises(OwnwordError, match="`device` must be"):
        ownword.train(corpus, device="tpu")


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)


@pytest.mark.skipif(torch.cuda.is_available(), reason="the step must fail")
def test_a_gpu_that_cannot_take_a_step_is_not_chosen(two_gpus, monkeypatch, caplog):
    def no_kernel(*_):
        raise RuntimeError("CUDA error: no kernel image is available\nand some advice")

    monkeypatch.setattr(torch.random, "fork_rng", no_kernel)
    assert device.device_named(None) == device.CPU
    assert "(CUDA error: no kernel image is available), so the processor is used" in caplog.text
    with pytest.raises(OwnwordError, match="cannot train on cuda:0: CUDA error"):
        device.device_named("cuda")


def test_the_processor_takes_over_from_a_gpu_that_runs_out_of_memory(
    work_elsewhere, tmp_path, caplog
):
    fractions = []

    def run_out(progress):
        fractions.append(progress.fraction)
        if len(fractions) == 3:
            raise torch.OutOfMemoryError("CUDA out of memory")

    model = LANGUAGE(output=tmp_path / "m", epochs=4, on_progress=run_out)
    assert model.training.finished
    assert fractions[3] > fractions[0]  # so it went on from a checkpoint
    assert "the processor takes over" in caplog.text
    fractions.clear()
    with pytest.raises(OwnwordError, match="ran out of memory"):
        LANGUAGE(epochs=4, on_progress=run_out, device="cuda")


def test_the_processor_does_not_train_a_model_that_was_sized_for_the_gpu(
    work_elsewhere, monkeypatch
):
    def run_out(progress):
        if not failures:
            failures.append(progress)
            raise torch.OutOfMemoryError("CUDA out of memory")

    failures, budgets = [], iter([1e12, 1.0])
    monkeypatch.setattr("ownword.language.train.compute_budget", lambda *_: next(budgets))
    ownword.train(text=sentences(60), minutes=1e-6, on_progress=run_out)
    assert not list(budgets)


def test_a_gpu_is_chosen_if_there_is_one_and_each_process_takes_its_own(two_gpus, monkeypatch):
    monkeypatch.setattr(device, "_fault_in_a_step", lambda _: "")
    names = [None, "auto", "cuda", "cuda:1", "cpu"]
    chosen = [str(device.device_named(name)) for name in names]
    assert chosen == ["cuda:0", "cuda:0", "cuda:0", "cuda:1", "cpu"]
    for name in ("RANK", "LOCAL_RANK", "WORLD_SIZE", "MASTER_ADDR"):
        monkeypatch.setenv(name, "1")
    assert device.device_named(None) == torch.device("cuda:1")


@pytest.mark.parametrize("name", MAKERS)
def test_a_model_trained_elsewhere_runs_here(work_elsewhere, tmp_path, name):
    MAKERS[name](output=tmp_path / "m")
    assert work_elsewhere() > 100
    assert ownword.load(tmp_path / "m").training.finished


def test_a_voice_enrolled_elsewhere_runs_here(base, work_elsewhere):
    voice = ownword.enroll(spoken(3), base=base, minutes=0.001)
    assert work_elsewhere() > 100
    assert voice.enrolment.finished
