"""Run ownword beside its baselines, and print the figures and ratios as Markdown.

    python benchmarks/run.py DATA [BENCHMARK...]

docs/benchmarks.md says what DATA holds. Use a machine that is doing nothing else.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import agreement
import assistant
import conversation
import inference
import interfaces
import live
import prediction
import scale
import sequences
import server
import speech
import training

BENCHMARKS = {
    "keys": prediction.keys,
    "writers": prediction.writers,
    "latency": prediction.latency,
    "large-keys": conversation.large_keys,
    "large-writers": conversation.large_writers,
    "large-latency": conversation.large_latency,
    "initials": conversation.initials,
    "scanning": conversation.scanning,
    "first": prediction.first_answer,
    "grammar": prediction.grammar,
    "agreement": agreement.agreement,
    "transcribe": speech.transcribe,
    "cuts": speech.cuts,
    "hour": speech.hour,
    "starting": speech.starting,
    "digits": speech.digits,
    "unpractised": speech.unpractised,
    "sentences": speech.sentences,
    "simulated": speech.simulated,
    "corrections": speech.corrections,
    "disordered": speech.disordered,
    "decline": speech.decline,
    "names": speech.names,
    "detectors": live.detectors,
    "situations": live.situations,
    "promptness": live.promptness,
    "doubts": live.doubts,
    "speaking": live.speaking,
    "intents": sequences.intents,
    "commands": sequences.commands,
    "rejection": sequences.rejection,
    "slots": assistant.slots,
    "orders": assistant.orders,
    "wake": assistant.wake,
    "typed-wake": assistant.typed_wake,
    "waiting": assistant.waiting,
    "replies": assistant.replies,
    "translate": sequences.translate,
    "embed": sequences.embed,
    "page": server.page,
    "crowd": server.crowd,
    "shakespeare": training.shakespeare,
    "untuned": training.untuned,
    "ptb": training.penn_treebank,
    "generate": inference.generate,
    "score": inference.score,
    "start": inference.cold_start,
    "int8": inference.int8_accuracy,
    "cells": interfaces.cells,
    "interfaces": interfaces.interfaces,
    "tenfold": scale.tenfold,
    "gigabytes": scale.gigabytes,
    "processes": scale.processes,
}


def without_avx512(library):
    source = Path(__file__).with_name("without_avx512.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    again = [sys.executable, *(argument for argument in sys.argv if argument != "--avx2")]
    return subprocess.call(again, env=os.environ | {"LD_PRELOAD": str(library)})


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "names", nargs="*", metavar="BENCHMARK", help=f"{', '.join(BENCHMARKS)} (default: all)"
    )
    parser.add_argument(
        "--budgets", type=float, nargs="+", help="in multiples of a baseline's time"
    )
    parser.add_argument("--keep", type=Path, help="a folder to keep the models in, and reuse from")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512; needs a C compiler")
    args = parser.parse_args()
    if unknown := set(args.names) - set(BENCHMARKS):
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        if args.avx2:
            sys.exit(without_avx512(Path(scratch, "hide.so")))
        args.folder = args.keep or Path(scratch)
        args.folder.mkdir(exist_ok=True)
        for name in args.names or BENCHMARKS:
            print(f"\n## {name}\n")
            for index, row in enumerate(BENCHMARKS[name](args)):
                if not index:
                    print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
                print("|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()
