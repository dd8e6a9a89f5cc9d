"""Small sets of labelled requests, and of numbers with their names."""

import csv
from itertools import product
from random import Random

REQUESTS = {
    "drink": product(
        ["bring me", "can I have", "I would like", "please get me"],
        ["water", "some tea", "a cup of coffee", "juice", "a glass of milk"],
    ),
    "lights": product(
        ["turn on", "switch off", "dim", "please brighten"],
        ["the lights", "the lamp", "the kitchen light", "my reading lamp", "all the lights"],
    ),
    "NA": product(
        ["call", "phone", "ring", "please send for"],
        ["the nurse", "my doctor", "a carer", "the night nurse", "my sister"],
    ),
}
_ALL = [(" ".join(parts), label) for label, made in REQUESTS.items() for parts in made]
UNSEEN = _ALL[::7]
INTENTS = [example for example in _ALL if example not in UNSEEN]

NAMES = "zero one two three four five six seven eight nine".split()  # noqa: SIM905


def spelt_backwards(count, seed=0):
    """Pairs such as "1 2 3" and "three two one", which take attention to get right."""
    rng = Random(seed)
    numbers = [rng.choices(range(10), k=rng.randint(1, 6)) for _ in range(count)]
    return [(" ".join(map(str, each)), " ".join(NAMES[d] for d in each[::-1])) for each in numbers]


def save_table(path, headings, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings, *rows])
    return path
