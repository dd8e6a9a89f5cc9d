import json

import pytest
from conftest import run, sentences

from ownword import OwnwordError
from ownword.language.prediction.keystrokes import count_keystrokes


@pytest.mark.parametrize(
    ("suggest", "pressed"),
    [
        (lambda typed: [], 14),
        (lambda typed: ["I'm", "so", "Hungry"], 3 + 1),  # "x" is never offered
        (lambda typed: ["hungry"] if typed == "i'm so hu" else [], 4 + 3 + 3 + 1),
    ],
)
def test_keys_are_counted_by_the_rules(suggest, pressed):
    keys = count_keystrokes(suggest, ["I’m so... HUNGRY!", "", "x"])
    assert (keys.pressed, keys.characters) == (pressed, 14)
    assert keys.savings == pytest.approx(100 * (1 - pressed / 14))


def test_a_slip_that_is_not_mended_is_deleted_and_typed_again():
    assert count_keystrokes(lambda typed: [], ["cat"], key_errors=1).pressed == 3 + 3 + 3
    assert count_keystrokes(lambda typed: ["cat"] * (len(typed) == 2), ["cat"], 1).pressed == 3


def test_text_without_words_is_refused(model):
    with pytest.raises(OwnwordError, match="no words"):
        model.keystrokes(text="?!")


def test_the_command_reports_savings(model, model_path):
    lines = sentences(20, seed=5)
    clean, slipping = (
        json.loads(
            run(
                "evaluate", "-", "-m", model_path, "--json", *options, stdin="\n".join(lines)
            ).stdout
        )
        for options in (["--keystrokes"], ["--key-errors", 0.5])
    )
    assert clean["keystroke_savings"] == model.keystrokes(text=lines).savings > 65
    assert slipping["keystroke_savings"] < clean["keystroke_savings"]
    assert clean["perplexity"] == slipping["perplexity"]
