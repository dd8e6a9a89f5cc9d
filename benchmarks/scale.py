"""How time and memory grow with the input."""

import csv
import json
import signal
import subprocess
import sys
import time
from random import Random

from commands import PEAK_MEMORY, python, with_peak
from interfaces import wikipedia
from sequences import rows_of

from ownword.text.files import as_lines, lines_of, read_text

QUICK = ["--epochs=1", "--hidden=64", "--force"]


def tenfold(args):
    """Each command on a usual input and on ten times as much. No clock cuts a training short."""
    folder, sentences = args.folder, lines_of(read_text(args.data / "base/tatoeba.txt.gz"))
    Random(0).shuffle(sentences)
    intents = [(row["text"], row["label"]) for row in rows_of(args.data / "clinc150/train.csv")]
    sides = (lines_of(read_text(args.data / f"multi30k/train.{name}.gz")) for name in ("de", "en"))
    pairs = list(zip(*sides, strict=True))
    clips = [
        (args.data.resolve() / "kathleen" / row["file_name"], row["text"])
        for row in rows_of(args.data / "kathleen/metadata.csv")
    ]
    classifier, responder, other = (folder / name for name in ("classifier", "responder", "other"))

    def text(count):
        (path := folder / "input.txt").write_text(as_lines(sentences[:count]), encoding="utf-8")
        return path

    def table(headings, rows, count):
        with (path := folder / "input.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([headings, *Random(0).sample(rows, count)])
        return path

    def spoken(count):
        return table(["file_name", "text"], clips, count)

    uses = [  # the command, the unit and usual size of its input, and its arguments for a size
        ("train", "lines", 30_000, lambda n: [text(n), "-o", other, *QUICK]),
        ("personalize", "lines", 2000, lambda n: [text(n), "-o", other, "--force", "--minutes=9"]),
        (
            "train-classifier",
            "rows",
            1500,
            lambda n: [table(["text", "label"], intents, n), "-o", classifier, *QUICK],
        ),
        (
            "train-responder",
            "pairs",
            2900,
            lambda n: [table(["source", "target"], pairs, n), "-o", responder, *QUICK],
        ),
        ("enroll", "clips", 15, lambda n: [spoken(n), "-o", other, "--force"]),
        ("generate", "samples", 1000, lambda n: ["-n", n]),
        ("suggest", "lines", 1000, lambda n: ["-"]),
        ("score", "lines", 10_000, lambda n: [text(n)]),
        ("evaluate", "lines", 10_000, lambda n: [text(n)]),
        ("embed", "lines", 10_000, lambda n: [text(n), "-o", other, "--force"]),
        ("classify", "lines", 10_000, lambda n: [text(n), "-m", classifier]),
        ("respond", "lines", 300, lambda n: ["-", "-m", responder]),
        ("transcribe", "clips", 30, lambda n: [path for path, _ in clips[:n]]),
    ]
    for name, unit, usual, arguments in uses:
        figures = []
        for size in (usual, 10 * usual):
            with text(size).open() as lines:
                figures.append(with_peak(name, *arguments(size), stdin=lines))
        (seconds, _, peak), (more_seconds, _, more_peak) = figures
        yield {
            "command": name,
            "usual input": f"{usual:,} {unit}",
            "seconds": f"{seconds:.1f}, {more_seconds:.1f}",
            "peak MB": f"{peak:,.0f}, {more_peak:,.0f}",
        }


def gigabytes(args):
    """2 GB of Wikipedia's sentences, each copy of them in a new order."""
    sentences, rng, path = wikipedia(args), Random(0), args.folder / "large.txt"
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < 2e9:
            file.write(as_lines(rng.sample(sentences, len(sentences))))
    model = args.folder / "large"
    command = [sys.executable, "-c", PEAK_MEMORY, "train", path, "-o", model, "--force", "--json"]
    for limit in ("--minutes=2", "--epochs=1"):
        start = time.monotonic()
        with subprocess.Popen([*command, limit], stdout=subprocess.PIPE, text=True) as process:
            while not model.with_suffix(".checkpoint").exists() and process.poll() is None:
                time.sleep(0.1)
            ready = time.monotonic() - start
            if limit == "--epochs=1":  # which would take hours
                time.sleep(30)
                process.send_signal(signal.SIGINT)
            printed, kilobytes = process.communicate()[0].splitlines()
        info = json.loads(printed)
        yield {
            "option": limit,
            "LSTM": f"1x{info['hidden']}",
            "seconds to the first step": f"{ready:.0f}",
            "in all": f"{time.monotonic() - start:.0f}",
            "tokens on disk": f"{info['training']['train_tokens']:,}",
            "peak MB": f"{int(kilobytes) * 1024 / 1e6:,.0f}",
        }
    for file in args.folder.glob("large*"):
        file.unlink()


def processes(args):
    """The same total batch on one process with one thread or two, and on two processes."""
    (path := args.folder / "prose").write_text(as_lines(wikipedia(args)[:40_000]), encoding="utf-8")
    options = ["train", path, "--epochs=1", "--hidden=256", "--batch=64", "--seed=0", "--json"]
    options += ["-o", args.folder / "together", "--force"]
    torchrun = ["-m", "torch.distributed.run", "--master-addr=127.0.0.1", "--nproc-per-node=2"]
    for name, launcher, threads in [("1", [], "1"), ("1", [], "2"), ("2", torchrun, "1")]:
        seconds, printed = python(*launcher, "-m", "ownword", *options, OMP_NUM_THREADS=threads)
        perplexity = json.loads(printed)["training"]["validation"]["perplexity"]
        yield {
            "processes": name,
            "threads in each": threads,
            "seconds": f"{seconds:.1f}",
            "validation perplexity": f"{perplexity:.1f}",
        }
