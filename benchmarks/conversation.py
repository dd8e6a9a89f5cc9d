"""Following a conversation, expanding initials and scanning, with and without the large model."""

import time
from functools import cache, partial

import numpy as np
import psutil
import torch
from prediction import WRITERS, lines_in, personalised, saved, split, trigrams
from transformers import AutoModelForCausalLM, AutoTokenizer

import ownword
from ownword.language.large.base import PUBLISHED, REVISION
from ownword.language.prediction.keystrokes import count_keystrokes, words_to_type


def large_keys(args):
    for name, model in _models().items():
        session, turns = model.session(), _turns(args.data, (1, 3))
        counts = [count_keystrokes(partial(session.suggest, after=a), [turn]) for a, turn in turns]
        pressed, characters = np.sum([(each.pressed, each.characters) for each in counts], axis=0)
        yield {
            "Model": name,
            "Turk Dialogues": f"{100 * (1 - pressed / characters):.1f}",
            "aac/test.txt": saved(session.suggest, lines_in(args.data / "aac/test.txt")),
            "Mail": saved(session.suggest, lines_in(args.data / "enron_mobile/simple.txt")),
        }


def large_writers(args):
    """On every fourth line of each writer's last fifth."""
    for name in WRITERS:
        earlier, later = split(args.data, name)
        if not (path := args.folder / f"{name}.ownword").exists():
            personalised(args, name)
        yield {
            "Writer": name,
            "Trigram": saved(trigrams(args.data).suggester(earlier), later[::4]),
            "ownword": saved(ownword.load(path).suggest, later[::4]),
            "With the large model": saved(ownword.load(path, large=True).suggest, later[::4]),
        }


def initials(args):
    cases = _abbreviated(args.data)
    for name, model in _models().items():
        found = [
            [words_to_type(each) == words for each in model.expand(letters, after=after)]
            for after, words, letters in cases
        ]
        first, any_of_five = (np.mean([any(each[:count]) for each in found]) for count in (1, 5))
        yield {
            "Model": name,
            "Turns": str(len(cases)),
            "First": f"{first:.1%}",
            "In the five": f"{any_of_five:.1%}",
        }


def scanning(args):
    """On the first 300 lines. The large model is measured on the layouts that depend on it most."""
    texts = [
        lines_in(args.data / name)[:300] for name in ("aac/dev.txt", "enron_mobile/simple.txt")
    ]
    for name, model in _models().items():
        for layout in ("qwerty", "frequency", "likelihood", "best_first")[2 * bool(model.large) :]:
            for mistimed in (0,) if model.large else (0, 0.05):
                costs = (
                    model.scanning(text=text, layout=layout, mistimed=mistimed) for text in texts
                )
                figures = (f"{cost.steps:.2f}, {cost.presses:.2f}" for cost in costs)
                row = {"Model": name, "Layout": layout, "Mistimed": f"{mistimed:.0%}"}
                yield row | dict(zip(["aac/dev.txt", "Mail"], figures, strict=True))


def large_latency(args):
    ownword.load().suggest("")
    before, model = psutil.Process().memory_info().rss, ownword.load(large=True)
    session, turns = model.session(), _turns(args.data, (1,))[:60]
    session.suggest("A. B"), session.suggest("A b")
    times = {
        "A key within a word": [],
        "The first key of a word": [],
        "The first key after their turn": [],
    }

    def timed(typed, after):
        kind = list(times)[0 if session.is_ready(typed, after) else 1 if typed else 2]
        times[kind].append(_milliseconds(session.suggest, typed, 5, after))
        return session.suggest(typed, 5, after)

    for after, turn in turns:
        count_keystrokes(partial(timed, after=after), [turn])
    times["Three replies"] = [_milliseconds(model.replies, after) for after, _ in turns]
    times["An expansion"] = [
        _milliseconds(model.expand, letters, 5, after)
        for after, _, letters in _abbreviated(args.data)[:60]
    ]
    extra = psutil.Process().memory_info().rss - before
    for dtype in (torch.float32, torch.bfloat16)[: 1 + torch.cpu.get_capabilities()["avx512_bf16"]]:
        times[f"A word's pass alone in transformers, {dtype}"] = _in_transformers(turns[:25], dtype)
    for name, each in times.items():
        median, slow = np.percentile(each, [50, 95])
        yield {"Work": name, "Median, ms": f"{median:.3g}", "95th percentile": f"{slow:.3g}"}
    yield {"Work": "MB of memory added", "Median, ms": f"{extra / 1e6:.0f}", "95th percentile": ""}


@cache
def _models():
    return {"LSTM": ownword.load(), "With the large model": ownword.load(large=True)}


def _turns(data, places):
    """Each test dialogue's turns at these places, with those before them."""
    rows = (line.split("\t") for line in lines_in(data / "turk_dialogues/turk-dialogues.txt"))
    dialogues = [row[2:] for row in rows if row[0] == "test"]
    return [("\n".join(turns[:at]), turns[at]) for turns in dialogues for at in places]


def _abbreviated(data):
    turns = [(after, words_to_type(turn)) for after, turn in _turns(data, (1,))]
    return [
        (after, words, "".join(word[0] for word in words))
        for after, words in turns
        if 0 < len(words) <= 10
    ]


def _milliseconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return 1000 * (time.perf_counter() - start)


@torch.inference_mode()
def _in_transformers(turns, dtype):
    """With its key-value cache, so that each word is read once."""
    tokenizer = AutoTokenizer.from_pretrained(PUBLISHED.name, revision=REVISION)
    model = AutoModelForCausalLM.from_pretrained(PUBLISHED.name, revision=REVISION, dtype=dtype)
    times = []
    for after, turn in turns:
        past = model(**tokenizer(after + "\n", return_tensors="pt")).past_key_values
        for word in words_to_type(turn):
            ids = tokenizer(" " + word, return_tensors="pt").input_ids
            times.append(_milliseconds(model, ids, past_key_values=past, logits_to_keep=1))
    return times
