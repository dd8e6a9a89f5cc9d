"""How fast, and how faithfully, saved models run."""

import copy
import random
import time
from collections import deque
from functools import partial

import commands
import numpy as np
import torch
from baselines import loops

import ownword
from ownword.language.task import step_graphs
from ownword.modelfile import to_float16
from ownword.networks.config import Architecture
from ownword.networks.language import LanguageNetwork
from ownword.text.files import lines_of, read_text
from ownword.text.tokenizers import WordTokenizer
from ownword.training.export import weights_of

SIZES = [(65, 1, 256), (4096, 2, 512), (10_000, 2, 650)]  # vocabulary, layers, width
THREADS = sorted({1, torch.get_num_threads()})


def generate(args):
    for size in SIZES:
        model = _untrained(*size)
        count = 50 + 500_000_000 // model.info()["parameters"]
        plain = loops.Plain(model)
        eager = [
            partial(_with_threads, threads, loop, copy.deepcopy(plain).to(dtype), count)
            for loop in (loops.generate_with_layer, loops.generate_with_cells)
            for dtype in loops.DTYPES
            for threads in THREADS
        ]
        onnx, int8 = (
            [
                partial(loops.generate_with_onnx, loops.onnx_session(plain, n, folder), count)
                for n in THREADS
            ]
            for folder in (None, args.folder)
        )
        works = [partial(_consume, model, count), *map(_fastest, (eager, onnx, int8))]
        rates = [count / seconds for seconds in _medians(works, rounds=9)]
        yield {
            "vocabulary, LSTM": _name(model),
            "ownword tokens/s": f"{rates[0]:,.0f}",
            "PyTorch": f"{rates[1]:,.0f} ({rates[0] / rates[1]:.1f}x)",
            "ONNX Runtime float32": f"{rates[2]:,.0f} ({rates[0] / rates[2]:.1f}x)",
            "its int8": f"{rates[3]:,.0f} ({rates[0] / rates[3]:.1f}x)",
        }


def score(args):
    model = ownword.load(_everyday_model(args))
    lines = _sentences(args)[:100_000]
    plains = [loops.Plain(model).to(dtype) for dtype in loops.DTYPES]
    trials = [
        partial(loops.score, plain, model.tokenizer, batch=batch)
        for plain in plains
        for batch in (32, 64, 128, 256, 1024)
    ]
    baseline = min(trials, key=lambda trial: _seconds(partial(trial, lines[:5000])))
    np.testing.assert_allclose(model.score(lines[:500]), baseline(lines[:500]), rtol=0.05)
    ours, theirs = _medians([partial(model.score, lines), partial(baseline, lines)], rounds=1)
    yield {
        "vocabulary, LSTM": _name(model),
        "lines": f"{len(lines):,}",
        "ownword seconds": f"{ours:.1f}",
        "PyTorch": f"{theirs:.1f} ({theirs / ours:.1f}x)",
    }


def cold_start(args):
    largest = args.folder / "largest.ownword"
    _untrained(*SIZES[-1]).save(largest, force=True)
    for path in (_everyday_model(args), largest):
        figures = commands.from_cold("generate", "the", "-m", path)
        yield {"vocabulary, LSTM": _name(ownword.load(path)), **figures}


def int8_accuracy(args):
    lines = _sentences(args)[:5000]
    for cell in ("lstm", "gru", "rnn"):
        path = _everyday_model(args, cell)
        fast, exact = (
            ownword.load(path, p).evaluate(text=lines).perplexity for p in ("int8", "float32")
        )
        yield {
            "cell": cell,
            "float32 perplexity": f"{exact:.2f}",
            "int8": f"{fast:.2f} ({fast / exact - 1:+.2%})",
        }


def _sentences(args):
    lines = lines_of(read_text(args.data / "base/tatoeba.txt.gz"))
    random.Random(0).shuffle(lines)
    return lines


def _everyday_model(args, cell="lstm"):
    """What `ownword train` makes in a minute from sentences other than those that are scored."""
    path = args.folder / f"everyday-{cell}.ownword"
    if not path.exists():
        ownword.train(text=_sentences(args)[100_000:], output=path, cell=cell, minutes=1)
    return path


def _untrained(vocabulary, layers, width):
    """Speed does not depend on the weights' values."""
    network = LanguageNetwork(Architecture("lstm", vocabulary, width, width, layers, tied=False))
    words = WordTokenizer.learn(" ".join(f"w{index}" for index in range(vocabulary)), vocabulary)
    weights, graphs = to_float16(weights_of(network)), step_graphs(network)
    return ownword.LanguageModel(network.architecture, words, "stream", weights, graphs)


def _name(model):
    size = model.architecture
    return f"{size.vocabulary:,}, {size.layers}x{size.hidden}"


def _consume(model, count):
    deque(model.stream(max_tokens=count), maxlen=0)


def _with_threads(threads, work, *arguments):
    torch.set_num_threads(threads)
    work(*arguments)
    torch.set_num_threads(THREADS[-1])


def _seconds(work):
    time.sleep(0.2)  # the last contestant's idle threads spin for a moment
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _medians(works, rounds):
    """Contestants take turns, so that a slow spell falls on all alike."""
    return np.median([[_seconds(work) for work in works] for _ in range(rounds)], axis=0)


def _fastest(works):
    return works[_medians(works, rounds=3).argmin()]
