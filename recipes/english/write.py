"""Have the large model write text for the recurrent one to learn from.

    python recipes/english/write.py DATA WORK --minutes N [--batch N]

It adds to WORK/written.txt. Each line there has a kind of text and then its turns, between tabs.
"""

import argparse
import time
from pathlib import Path

from adapters import FrozenTransformer
from conversations import turk_dialogues
from sampling import written

from ownword.language.large.base import LargeBase
from ownword.modelfile import ModelFile
from ownword.text.files import as_lines, lines_of, read_text
from ownword.training.device import device_named

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, required=True)
    parser.add_argument("--batch", type=int, default=64, help="thousands suit a GPU")
    arguments = parser.parse_args()
    deadline = time.monotonic() + 60 * arguments.minutes
    model = FrozenTransformer(LargeBase.published(), device_named(None))
    adapters = ModelFile.read(arguments.work / "adapters.ownword", "adapters").weights
    openings = [turn for turns in turk_dialogues(arguments.data, "train") for turn in turns[::2]]
    openings += lines_of(read_text(arguments.data / "aac/train.txt"))
    openings = [line for line in openings if len(line) < 60]
    with (arguments.work / "written.txt").open("a", encoding="utf-8") as file:
        for kind, texts in written(model, adapters, openings, arguments.batch):
            file.write(as_lines("\t".join([kind, *turns]) for turns in texts))
            file.flush()
            print(
                f"{kind}: {len(texts):,}, with {deadline - time.monotonic():.0f} s left", flush=True
            )
            if time.monotonic() > deadline:
                break
