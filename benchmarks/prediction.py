"""Keys saved, time for each key, and grammar, for the English model and personal ones."""

import json
import time
from functools import cache

import numpy as np
import torch
from baselines.trigram import Trigrams
from commands import from_cold
from commands import ownword as command

import ownword
from ownword.language.prediction.keystrokes import count_keystrokes
from ownword.language.prediction.network import Network
from ownword.networks.language import LanguageNetwork
from ownword.runtime.stepper import Stepper
from ownword.text.files import gather, lines_of

WRITERS = ["chat_a", "chat_b", "chat_c", "pepys_1660", "stewart_letters"]


def keys(args):
    model = ownword.load()
    trigram = trigrams(args.data).suggester(lines_in(args.data / "aac/train.txt"))
    for name in ("aac/test.txt", "enron_mobile/simple.txt"):
        lines = lines_in(args.data / name)
        yield {
            "Text": name,
            "Trigram": saved(trigram, lines),
            "ownword": saved(model.suggest, lines),
            "Trigram, 5% key errors": saved(trigram, lines, 0.05),
            "ownword, 5% key errors": saved(model.suggest, lines, 0.05),
        }


def writers(args):
    messages = lines_in(args.data / "aac/test.txt")
    for name in WRITERS:
        earlier, later = split(args.data, name)
        seconds, path = personalised(args, name)
        model = ownword.load(path)
        yield {
            "Writer": name,
            "Words": f"{model.personal.words:,}",
            "Seconds": f"{seconds:.0f}",
            "Trigram": saved(trigrams(args.data).suggester(earlier), later),
            "ownword": saved(model.suggest, later),
            "aac/test.txt afterwards": saved(model.suggest, messages),
        }


def personalised(args, writer):
    text, path = args.folder / f"{writer}.txt", args.folder / f"{writer}.ownword"
    text.write_text("\n".join(split(args.data, writer)[0]), encoding="utf-8")
    return command("personalize", text, "-o", path, "--seed", 1, "--force")[0], path


def latency(args):
    model, lines = ownword.load(), lines_in(args.data / "enron_mobile/simple.txt")[:300]
    long_text = (
        " ".join(" ".join(lines_in(args.data / "writers/chat_a.txt")).split()[:10_000]) + " "
    )
    session = model.session()
    predictors = {
        "ownword": model.suggest,
        "ownword, after 10,000 words": lambda typed: session.suggest(long_text + typed),
        "The same search and weights in eager PyTorch": _in_pytorch(model).suggest,
        "Trigram": trigrams(args.data).suggester(lines_in(args.data / "aac/train.txt")),
    }
    if (personal := args.folder / "pepys_1660.ownword").exists():
        predictors["ownword, personalised"] = ownword.load(personal).suggest
    for name, suggest in predictors.items():
        median, slow = np.percentile(_milliseconds(suggest, lines), [50, 99])
        yield {"Predictor": name, "Median, ms": f"{median:.2f}", "99th percentile": f"{slow:.1f}"}


def first_answer(args):
    for arguments in (["suggest"], ["generate"], ["suggest", "--large"]):
        yield {"Command": " ".join(arguments), **from_cold(*arguments, "I want to g")}


def grammar(args):
    model, shares = ownword.load(), []
    for path in sorted(args.data.glob("blimp/*")):
        if "subject_verb" in path.name or "distractor" in path.name:
            pairs = [json.loads(line) for line in lines_in(path)]
            good, bad = ([pair[f"sentence_{kind}"] for pair in pairs] for kind in ("good", "bad"))
            shares.append(np.mean(np.greater(model.score(good), model.score(bad))))
            yield {"Pairs": path.stem, "Right": f"{shares[-1]:.1%}"}
    yield {"Pairs": "All six", "Right": f"{np.mean(shares):.1%}"}


def lines_in(path):
    return [line.strip() for line in lines_of(gather(path, None)) if line.strip()]


def split(data, writer):
    lines = lines_in(data / f"writers/{writer}.txt")
    return lines[: len(lines) * 4 // 5], lines[len(lines) * 4 // 5 :]


@cache
def trigrams(data):
    people = [lines_in(data / "aac/train.txt"), *(split(data, name)[0] for name in WRITERS)]
    return Trigrams(lines_in(data / "base"), people)


def saved(suggest, lines, key_errors=0):
    return f"{count_keystrokes(suggest, lines, key_errors).savings:.1f}"


def _milliseconds(suggest, lines):
    suggest("")  # the first key also loads the model
    times = []

    def timed(typed):
        start = time.perf_counter()
        words = suggest(typed)
        times.append(1000 * (time.perf_counter() - start))
        return words

    count_keystrokes(timed, lines)
    return times


def _in_pytorch(model):
    network = LanguageNetwork(model.architecture).eval()
    weights = {name: torch.tensor(weight) for name, weight in model.weights.items()}
    network.load_state_dict(weights, strict=False)  # the output matrix is the embedding

    class TorchStepper(Stepper):
        @torch.inference_mode()
        def __call__(self, tokens, state):
            outputs = network.step(torch.from_numpy(tokens), torch.from_numpy(state))
            return tuple(output.numpy() for output in outputs)

    step = TorchStepper(model.graphs["int8"], model.weights)
    size = model.architecture.active_weights
    return ownword.Session(Network(step, model.tokenizer, model.layout, size), model.known_words)
