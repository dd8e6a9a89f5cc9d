"""The layouts for a switch, and what the simulator makes of them."""

import json
from itertools import chain
from string import ascii_lowercase
from typing import get_args

import pytest
from conftest import run

from ownword import OwnwordError, Suggestion
from ownword.language.scanning.layouts import KEYBOARDS, ScanLayout, arranged
from ownword.language.scanning.simulator import simulate

LINES = ["Could you open the window, please?", "I need my tablets at 7", "Thank you, Zoë"]


def test_steps_and_presses_are_counted_as_by_hand():
    rows = [[Suggestion("Hi", 1, 0, 0, "Hi")], ["a", "b", "Space"], ["Delete"]]
    cost = simulate(lambda text, passed: rows, ["hi ba a"])
    steps = 1 + (2 + 2) + (2 + 1) + (2 + 3) + (2 + 1)
    assert (cost.steps, cost.presses, cost.characters) == (steps / 7, (1 + 2 * 4) / 7, 7)


@pytest.mark.parametrize("layout", get_args(ScanLayout))
@pytest.mark.parametrize("text", ["", "I need ", "don", "qzx"])
def test_every_key_is_there_once_and_no_passed_word(english, layout, text):
    passed = english.suggest(text, 2) * (text != "qzx")
    choices = [
        each for row in arranged(english.session(), layout, text, None, passed) for each in row
    ]
    keys = [each for each in choices if isinstance(each, str)]
    assert len(keys) == len(set(keys))
    assert {*ascii_lowercase, "'", "Space", "Delete", ".", "123"} <= set(keys)
    assert not {each.word for each in choices if each not in keys} & set(passed)


def test_the_fixed_keyboards_have_the_same_keys():
    qwerty, frequency = (sorted(chain(*KEYBOARDS[name])) for name in ("qwerty", "frequency"))
    assert qwerty == frequency


def test_the_next_letters_share_what_the_words_leave(english):
    session = english.session()
    assert sum(session.next_letters("thank y").values()) == pytest.approx(1, abs=1e-4)
    assert session.next_letters("thank y")["o"] > 0.9
    assert sum(session.next_letters("thank y", without=["You"]).values()) < 0.1
    assert session.next_letters("I dont")[" "] > 0.9  # with its apostrophe left out


def test_likelihood_saves_steps_and_best_first_saves_presses(english):
    costs = {layout: english.scanning(text=LINES, layout=layout) for layout in get_args(ScanLayout)}
    assert min(costs, key=lambda layout: costs[layout].steps) == "likelihood"
    assert min(costs, key=lambda layout: costs[layout].presses) == "best_first"
    for layout, cost in costs.items():
        assert english.scanning(text=LINES * 5, layout=layout, mistimed=0.2).steps > cost.steps
    with pytest.raises(OwnwordError, match="a share of the presses"):
        english.scanning(text=LINES, mistimed=5)


def test_the_command(english):
    figures = json.loads(run("evaluate", "-", "--mistimed=0.05", "--json", stdin=LINES[0]).stdout)
    cost = english.scanning(text=LINES[0], layout="qwerty", mistimed=0.05)
    assert figures["scanning"]["qwerty"]["steps"] == cost.steps
