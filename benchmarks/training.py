"""Quality against time, for whole commands."""

import json
from pathlib import Path

from commands import ownword, python

from ownword.text.files import read_text
from ownword.training.device import CPU, has_bfloat16

BASELINES = Path(__file__).parent / "baselines"


def shakespeare(args):
    text = read_text(args.data / "tinyshakespeare/input.txt.gz")
    train, valid = args.folder / "shakespeare.train", args.folder / "shakespeare.valid"
    train.write_text(text[: len(text) * 9 // 10], encoding="utf-8")
    valid.write_text(text[len(text) * 9 // 10 :], encoding="utf-8")

    def row(name, seconds, figures):
        return _timed(name, seconds, unit) | {"nats/char": f"{figures['nats_per_token']:.3f}"}

    unit, printed = python(BASELINES / "transformer.py", train, valid)
    yield row("nanoGPT's recipe", unit, json.loads(printed))
    if has_bfloat16(CPU):  # emulated, it would take hours and say nothing
        seconds, printed = python(BASELINES / "transformer.py", train, valid, "--bf16")
        yield row("nanoGPT's recipe in bfloat16", seconds, json.loads(printed))
    for budget in args.budgets or (0.1, 1, 4):
        model = args.folder / f"shakespeare-{budget}.ownword"
        name, seconds = _train(train, valid, model, "char", budget * unit)
        yield row(name, seconds, _evaluate(valid, model))


def penn_treebank(args):
    train = args.folder / "ptb.train"
    train.write_text(read_text(args.data / "ptb/ptb.train.txt.gz"), encoding="utf-8")
    valid, test = args.data / "ptb/ptb.valid.txt", args.data / "ptb/ptb.test.txt"

    def row(name, seconds, on_valid, on_test):
        perplexities = {"validation perplexity": f"{on_valid:.1f}", "test": f"{on_test:.1f}"}
        return _timed(name, seconds, unit) | perplexities

    unit, printed = python(BASELINES / "word_lstm.py", train, valid, test)
    yield row("PyTorch's example, one epoch", unit, *json.loads(printed).values())
    for budget in args.budgets or (1, 15):
        model = args.folder / f"ptb-{budget}.ownword"
        name, seconds = _train(train, valid, model, "word", budget * unit)
        yield row(name, seconds, *(_evaluate(file, model)["perplexity"] for file in (valid, test)))


def _train(train, valid, model, tokens, budget):
    model.unlink(missing_ok=True)
    options = ["--tokens", tokens, "--stream", "--valid", valid, "--minutes", budget / 60]
    seconds, printed = ownword("train", train, "-o", model, "--json", *options)
    info = json.loads(printed)
    size = f"{info['layers']}x{info['hidden']}, {info['training']['epochs']:.1f} epochs"
    return f"ownword ({size})", seconds


def _evaluate(file, model):
    return json.loads(ownword("evaluate", file, "-m", model, "--json")[1])


def _timed(name, seconds, unit):
    return {
        "command": name,
        "seconds": f"{seconds:.1f}",
        "of the baseline's": f"{seconds / unit:.2f}",
    }
