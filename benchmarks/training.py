"""Quality against time, for whole commands."""

import json
from pathlib import Path

from commands import ownword, python

from ownword.text.files import read_text
from ownword.training.device import CPU, has_bfloat16

BASELINES = Path(__file__).parent / "baselines"


def shakespeare(args):
    """The usual split. Defaults were tuned on this validation text."""
    text = read_text(args.data / "tinyshakespeare/input.txt.gz")
    yield from _characters(args, text, tenth=9, budgets=(0.1, 1, 4), shows_held_out=True)


def untuned(args):
    """Text that no default was judged on, and that no run sees before it is scored."""
    plays = read_text(args.data / "tinyshakespeare/input.txt.gz")
    articles = read_text(args.data / "wikitext2/wiki.train.tokens.gz")[: len(plays)]
    for name, text, tenth in [("Shakespeare", plays, 4), ("WikiText-2", articles, 9)]:
        for row in _characters(args, text, tenth, budgets=(0.1, 1), shows_held_out=False):
            yield {"text": name} | row


def _characters(args, text, tenth, budgets, shows_held_out):
    start, end = len(text) * tenth // 10, len(text) * (tenth + 1) // 10
    train, valid = args.folder / "characters.train", args.folder / "characters.held-out"
    train.write_text(text[:start] + text[end:], encoding="utf-8")
    valid.write_text(text[start:end], encoding="utf-8")

    def row(name, seconds, figures):
        return _timed(name, seconds, unit) | {"nats/char": f"{figures['nats_per_token']:.3f}"}

    unit, printed = python(BASELINES / "transformer.py", train, valid)
    yield row("nanoGPT's recipe", unit, json.loads(printed))
    if shows_held_out and has_bfloat16(CPU):  # emulated, it would take hours and say nothing
        seconds, printed = python(BASELINES / "transformer.py", train, valid, "--bf16")
        yield row("nanoGPT's recipe in bfloat16", seconds, json.loads(printed))
    for budget in args.budgets or budgets:
        model = args.folder / f"characters-{budget}.ownword"
        name, seconds = _train(
            train, valid if shows_held_out else None, model, "char", budget * unit
        )
        figures = _evaluate(valid, model)
        yield row(
            name + ", with unknown characters" * bool(figures["unknown_rate"]), seconds, figures
        )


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
    options = ["--tokens", tokens, "--stream", "--minutes", budget / 60]
    options += ["--valid", valid] if valid else []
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
