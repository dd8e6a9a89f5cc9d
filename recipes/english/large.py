"""Make the adapters of the large model.

    python recipes/english/large.py DATA WORK [--minutes N] [--resume]

DATA holds the public text, as docs/english-model.md describes. The result is WORK/adapters.ownword.
"""

import argparse
import logging
import random
from functools import partial
from pathlib import Path

from adapters import AdapterTask
from conversations import Conversation, as_typed, excerpts, other_dialogues, turk_dialogues

import ownword
from ownword.language.large.base import LargeBase
from ownword.text.files import as_lines, lines_of, read_text
from ownword.training.options import Options
from ownword.training.report import Progress
from ownword.training.run import Run
from ownword.training.trainer import fit


def texts(data: Path) -> tuple[list[str], list[str]]:
    """Those to learn from, in three rounds, and those to validate on.

    Each round has all of the everyday dialogues and messages, and less of the rest than the last.
    """
    rng, casing = random.Random(1), ownword.load().known_words().casing

    def alone(name: str) -> list[Conversation]:
        return [[line] for line in lines_of(read_text(data / name)) if len(line) < 120]

    def written(conversations: list[Conversation]) -> list[str]:
        rng.shuffle(conversations)
        return [as_lines(turns) for each in conversations if (turns := as_typed(each, casing, rng))]

    everyday = turk_dialogues(data, "train") + alone("aac/train.txt")
    others = [  # and how many to draw for the last round
        (excerpts(other_dialogues(data, "synthetic_persona"), longest=20), 500),
        (excerpts(other_dialogues(data, "topical_chat"), longest=20), 400),
        (alone("base/tatoeba.txt.gz"), 1500),
        (alone("base/meetings.txt.gz"), 500),
    ]
    rounds = [
        written(everyday + [each for pool, n in others for each in rng.sample(pool, n * times)])
        for times in (3, 2, 1)
    ]
    valid = turk_dialogues(data, "dev")[:100] + alone("aac/dev.txt")[::2]
    return [text for part in rounds for text in part], written(valid)


def show(progress: Progress) -> None:
    if progress.check:
        print(f"{progress.fraction:.0%}: {progress.check}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--resume", action="store_true")
    options = vars(parser.parse_args())
    data, work = options.pop("data"), options.pop("work")
    work.mkdir(exist_ok=True)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    run = Run(Options, work / "adapters.ownword", seed=1, on_progress=show, **options)
    fit(run, partial(AdapterTask, LargeBase.published(), *texts(data)))
