import os
import random
import subprocess
import sys

import pytest
import torch
from filelock import FileLock, ReadWriteLock

import ownword
from ownword.language.task import step_graphs
from ownword.networks.config import Architecture
from ownword.networks.language import LanguageNetwork
from ownword.text.tokenizers import TOKENIZERS
from ownword.training.export import weights_of

os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")  # a GPU does not repeat a run exactly
IS_PARALLEL = "PYTEST_XDIST_WORKER" in os.environ
if IS_PARALLEL:  # each worker has one core
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)

pytest_plugins = ["browsing"]

CELLS = ["rnn", "gru", "lstm"]
COMMAND = [sys.executable, "-m", "ownword"]
QUICK = {"epochs": 2, "hidden": 16, "seed": 1}


def sentences(count, seed=0):
    """Lines from a small grammar in which the verb agrees with its subject."""
    pick = random.Random(seed).choice
    lines = []
    for _ in range(count):
        ending, verb = pick([("", "likes"), ("s", "like"), ("", "sees"), ("s", "see")])
        noun = pick(["cat", "dog", "caterpillar", "rabbit", "badger"]) + ending
        colour = pick(["red", "green", "blue", "brown", "pale", "dark"])
        thing = pick(["café", "garden", "river", "window", "piñata", "basket", "meadow"])
        when = pick(["today", "at night", "in June", "again", "on Sundays", "at last"])
        lines.append(f"The {noun} {verb} the {colour} {thing} {when}.")
    return lines


def random_network(cell, vocabulary=7, embedding=3, hidden=5, layers=2, tied=False):
    torch.manual_seed(0)
    network = LanguageNetwork(Architecture(cell, vocabulary, embedding, hidden, layers, tied))
    for weight in network.parameters():
        weight.data.normal_(std=0.5)
    return network.eval()


def random_model(text, kind="char", layout="stream", precision="float32"):
    tokenizer = TOKENIZERS[kind].learn(text, 300)
    network = random_network("lstm", len(tokenizer))
    weights, graphs = weights_of(network), step_graphs(network)
    return ownword.LanguageModel(
        network.architecture, tokenizer, layout, weights, graphs, precision=precision
    )


def run(*arguments, stdin=None, env=None, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        **options,
    )


def shared_folder(config):
    """One for all the workers of this run."""
    own = config._tmp_path_factory.getbasetemp()
    return own.parent if IS_PARALLEL else own


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A test that runs in real time waits for the other workers to pause."""
    lock = ReadWriteLock(shared_folder(item.config) / "real-time.lock")
    with lock.write_lock() if item.get_closest_marker("real_time") else lock.read_lock():
        return (yield)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the profiles of whoever runs it."""
    folder = tmp_path_factory.mktemp("home") / "ownword"
    monkeypatch.setenv("OWNWORD_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True, scope="session")
def cache(tmp_path_factory, request):
    """Only the real recogniser is worth keeping from one run to the next."""
    with pytest.MonkeyPatch.context() as patch:
        if request.config.getoption("markexpr") != "real_base":
            for name in ("OWNWORD_CACHE", "HF_HUB_CACHE"):
                patch.setenv(name, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def parakeet(pytestconfig):
    from speech import tiny_parakeet  # transformers is slow to import

    folder = shared_folder(pytestconfig) / "parakeet"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            tiny_parakeet(folder, steps=800)
    return folder


@pytest.fixture(scope="session")
def base(parakeet):
    return ownword.load_voice(recogniser=parakeet)


@pytest.fixture(scope="session")
def english():
    return ownword.load()


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "sentences.txt"
    path.write_text("\n".join(sentences(2000)) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def model_path(corpus):
    path = corpus.with_suffix(".ownword")
    ownword.train(corpus, path, epochs=6, hidden=48, seed=0, vocabulary=400)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return ownword.load(model_path)
