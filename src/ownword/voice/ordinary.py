"""Some minutes of ordinary speech, to rehearse with and to tell a wake word from."""

import math
from pathlib import Path

import numpy as np

from ownword.audio.files import read_sound
from ownword.audio.mel import Sound


def ordinary_speech() -> list[tuple[Sound, str]]:
    """One recording, and a table of each part's samples and text. `recipes/speech` makes them."""
    table = Path(__file__).with_name("ordinary.tsv")
    rows = [line.split("\t") for line in table.read_text("utf-8").splitlines()]
    ends = np.cumsum([int(length) for length, _ in rows])
    parts = np.split(read_sound(table.with_suffix(".ogg"), math.inf), ends[:-1])
    return [(part, text) for part, (_, text) in zip(parts, rows, strict=True)]
