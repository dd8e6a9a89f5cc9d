"""Classifying, responding and embedding. The baselines need benchmarks/requirements.txt."""

import csv
import json
import statistics
import time
from itertools import combinations

import numpy as np
from commands import ownword as command

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE

DIGITS = "zero one two three four five six seven eight nine".split()  # noqa: SIM905


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def seconds_for(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def speeds(predict, texts):
    """Milliseconds for one text, and texts a second in bulk."""
    alone = statistics.median(seconds_for(predict, [text])[0] for text in texts[::5])
    return 1000 * alone, len(texts) / min(seconds_for(predict, texts)[0] for _ in range(3))


def percent(outcomes):
    return f"{100 * np.mean(outcomes):.1f}"


def intents(args):
    from baselines.intents import fast_text, svm

    for name in ("clinc150", "banking77"):
        folder, path = args.data / name, args.folder / f"{name}.ownword"
        train, test = (
            [(row["text"], row["label"]) for row in rows_of(folder / f"{part}.csv")]
            for part in ("train", "test")
        )
        texts, labels = map(list, zip(*test, strict=True))

        def row(classifier, seconds, predict, name=name, texts=texts, labels=labels):
            alone, bulk = speeds(predict, texts)
            return {
                "data": name,
                "classifier": classifier,
                "seconds": f"{seconds:.0f}",
                "accuracy": percent(np.array(predict(texts)) == labels),
                "ms for one": f"{alone:.2f}",
                "texts a second": f"{bulk:,.0f}",
                "by default": "",
            }

        yield row("fastText", *seconds_for(fast_text, train, args.folder))
        yield row("SVM", *seconds_for(svm, train, args.folder))
        seconds, _ = command("train-classifier", folder / "train.csv", "-o", path, "--force")
        model = ownword.load(path)
        outside = rows_of(folder / "oos_test.csv") if name == "clinc150" else []
        found = model.evaluate(test + [(row["text"], "oos") for row in outside])
        remark = f"{found.accuracy_with_rejection:.1%} right with rejection"
        remark += f", {found.out_of_scope_recall:.1%} of out-of-scope rejected" if outside else ""
        remark += f", calibration error {found.calibration_error:.1%}"
        ours = row("ownword", seconds, lambda some, model=model: model.classify(some, threshold=0))
        yield ours | {"by default": remark}


def digit_clips(args):
    """Each speaker's (sound, word) pairs, for training in order of take and for testing."""
    speakers = {}
    rows = rows_of(args.data / "fsdd/metadata.csv")
    for row in sorted(rows, key=lambda row: int(row["file_name"].split("_")[-1].split(".")[0])):
        clips = speakers.setdefault(row["speaker"], {"train": [], "test": []})[row["split"]]
        clips.append((read_sound(args.data / "fsdd" / row["file_name"], 30), row["text"]))
    return speakers


def commands(args):
    from baselines.warping import nearest_template

    def row(data, seconds, model, train, test):
        sounds, words = map(list, zip(*test, strict=True))
        nearest = nearest_template(train)
        nearest(sounds[0])  # compiles it
        their_time, theirs = seconds_for(lambda: [nearest(sound) for sound in sounds])
        our_time, _ = seconds_for(lambda: [model.classify(sound) for sound in sounds])
        found = model.evaluate(test)
        return {
            "data": data,
            "seconds": f"{seconds:.0f}",
            "warping": percent(np.array(theirs) == words),
            "ownword": percent(found.accuracy),
            "with rejection": percent(found.accuracy_with_rejection),
            "ms a clip": f"{1000 * their_time / len(test):.1f}, {1000 * our_time / len(test):.1f}",
        }

    speakers, path = digit_clips(args), args.folder / "fsdd.ownword"
    seconds, _ = command(
        "train-classifier", args.data / "fsdd", "--split=train", "-o", path, "--force"
    )
    train, test = (
        [c for each in speakers.values() for c in each[part]] for part in ("train", "test")
    )
    yield row("standard split", seconds, ownword.load(path), train, test)
    for name, clips in speakers.items():
        few = clips["train"][:50]
        yield row(
            f"{name}, 5 clips a word",
            *seconds_for(ownword.train_classifier, few),
            few,
            clips["test"],
        )


def noises(rng):
    for seconds in (0.3, 1, 3):
        times = np.arange(int(seconds * RATE)) / RATE
        hiss = np.fft.rfft(rng.normal(size=len(times)))
        yield from (0 * times, np.sin(2 * np.pi * 50 * times), 1.0 * (times == times[999]))
        for slope in (0, 0.5, 1):  # white, pink and brown
            noise = np.fft.irfft(hiss / np.arange(1, len(hiss) + 1) ** slope)
            yield from (noise / np.abs(noise).max() / 3, noise * np.hanning(len(noise)) / 10)


def rejection(args):
    """Five digits are commands, with five clips each, and the other five are untrained words."""
    rng, halves = np.random.default_rng(1), list(combinations(DIGITS, 5))
    for name, clips in digit_clips(args).items():
        chosen, outcomes = set(halves[rng.integers(len(halves))]), [[], [], []]
        for words in (chosen, set(DIGITS) - chosen):
            model = ownword.train_classifier(c for c in clips["train"][:50] if c[1] in words)
            for sound, word in clips["test"]:
                label = model.classify(sound)
                outcomes[word not in words].append(label == word if word in words else bool(label))
            outcomes[2] += map(bool, model.classify(list(noises(rng))))
        titles = ["commands right", "untrained words accepted", "silence and noise accepted"]
        yield {"speaker": name} | dict(zip(titles, map(percent, outcomes), strict=True))


def translate(args):
    folder, path = args.data / "multi30k", args.folder / "multi30k.ownword"
    train = [folder / f"train.lc.tok.{language}.gz" for language in ("de", "en")]
    test = [folder / f"test2016.lc.tok.{language}" for language in ("de", "en")]
    seconds, _ = command("train-responder", *train, "-o", path, "--minutes", 20, "--force")
    model, sources = ownword.load(path), test[0].read_text("utf-8").splitlines()
    for search, options in [("--beam=5", {"beam": 5}), ("--greedy", {"greedy": True})]:
        scores = json.loads(command("evaluate", *test, "-m", path, search, "--json")[1])
        assert scores["tokenised"]
        alone, bulk = speeds(lambda texts, o=options: model.respond(texts, **o), sources)
        yield {
            "seconds": f"{seconds:.0f}",
            "search": search,
            "BLEU": f"{scores['bleu']:.1f}",
            "ms for one": f"{alone:.1f}",
            "sentences a second": f"{bulk:.0f}",
        }


def embed(args):
    from baselines.minilm import minilm
    from scipy.stats import spearmanr

    pairs, english = rows_of(args.data / "stsb/test.csv"), ownword.load()
    texts = [pair[side] for side in ("sentence1", "sentence2") for pair in pairs]
    for name, vectors_of in {
        "MiniLM, float32": minilm("float32"),
        "MiniLM, int8": minilm("int8"),
        "ownword": english.embed,
        "the English model's states": lambda some: english.embed(some, pooling="weighted"),
    }.items():
        vectors = vectors_of(texts)
        first, second = np.split(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), 2)
        likeness = spearmanr((first * second).sum(axis=1), [float(p["score"]) for p in pairs])
        alone, bulk = speeds(vectors_of, texts)
        yield {
            "model": name,
            "STS-B": f"{100 * likeness.statistic:.1f}",
            "ms for one": f"{alone:.3f}",
            "sentences a second": f"{bulk:,.0f}",
        }
