"""Make the first English model, which distil.py goes on from.

    python recipes/english/train.py DATA WORK [--scowl FOLDER] [--resume]

DATA holds base/ and aac/, as docs/english-model.md describes. The text that is trained on, the
models and the dictionary are written to the folder WORK. A stage that is done is not repeated.
"""

import argparse
import gzip
import random
import subprocess
import sys
from pathlib import Path

from cleaning import Sources, cleaned
from messages import leaning_to_messages
from mixing import MESSAGES, mixed
from vocabulary import read_dictionary, vocabulary, with_care_words, without_shouting

import ownword
from ownword.text.files import as_lines, lines_of, read_text

SETTINGS = """
    --lines --epochs 3 --seed 1 --hidden 512 --embedding 256 --vocabulary 16000
    --batch 128 --learning-rate 0.01 --dropout 0.07
"""


def read_sources(data: Path) -> Sources:
    files = {path.name.split(".")[0]: path for path in sorted(data.glob("base/*"))}
    files[MESSAGES] = data / "aac/train.txt"
    return {name: lines_of(read_text(path)) for name, path in files.items()}


def corpus(sources: Sources) -> str:
    rng = random.Random(1)
    lines = list(mixed(cleaned(sources, rng), rng))
    rng.shuffle(lines)  # a large text is shuffled only in pieces, which would keep copies close
    return as_lines(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--scowl", type=Path, default="/usr/share/dict/scowl", help="word lists")
    arguments, passed_on = parser.parse_known_args()
    arguments.work.mkdir(exist_ok=True)
    text, words = arguments.work / "english.txt", arguments.work / "words.txt"
    sources, dictionary = read_sources(arguments.data), read_dictionary(arguments.scowl)
    listed = as_lines(["", *sorted(dictionary)]).encode()
    (arguments.work / "dictionary.txt.gz").write_bytes(gzip.compress(listed, mtime=0))
    if not text.exists():
        text.write_text(corpus(sources), encoding="utf-8")
    everything = read_text(text)
    command = [sys.executable, "-m", "ownword", "train", text, *SETTINGS.split(), *passed_on]
    valid, general = arguments.data / "aac/dev.txt", arguments.work / "general.ownword"
    if passed_on or not general.exists():
        words.write_text("\n".join(vocabulary(sources, everything, dictionary)), encoding="utf-8")
        if status := subprocess.call([*command, "--words", words, "--valid", valid, "-o", general]):
            sys.exit(status)
    model = leaning_to_messages(
        ownword.load(general), sources[MESSAGES], lines_of(everything), read_text(valid)
    )
    model = without_shouting(model, read_dictionary(arguments.scowl, "words"))
    with_care_words(model).save(arguments.work / "first.ownword", force=True)
