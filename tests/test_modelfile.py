import errno
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from conftest import random_model
from speech import whistled

import ownword
from ownword import OwnwordError, modelfile


def test_a_reloaded_model_is_identical(tmp_path, model):
    model.save(tmp_path / "copy")
    copy = ownword.load(tmp_path / "copy")
    assert copy.info() == model.info()
    assert copy.tokenizer == model.tokenizer
    np.testing.assert_equal(copy.weights, model.weights)
    assert copy.suggestions("the c") == model.suggestions("the c")
    assert copy.generate(n=5, seed=0) == model.generate(n=5, seed=0)


def test_weights_are_stored_once_as_plain_safetensors(tmp_path):
    model = ownword.train(text="ab\n", epochs=1, hidden=200, output=tmp_path / "m")
    stored = safetensors.numpy.load_file(tmp_path / "m")
    assert {name for name in stored if "/" not in name} == model.weights.keys()
    assert (tmp_path / "m").stat().st_size < 2 * model.info()["parameters"] + 40_000


def test_a_model_holds_no_paths(model_path):
    content = model_path.read_bytes()
    assert b".py" not in content
    assert model_path.parent.name.encode() not in content


def flipped(content, position):
    return content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: b"",
        lambda content: content[:100],
        lambda content: content[:-1],
        lambda content: flipped(content, len(content) // 2),
        lambda content: flipped(content, content.index(b"caterpillar")),
        lambda content: b"just some text\n" * 9,
        lambda content: pickle.dumps({"weights": [1]}),
        lambda content: safetensors.numpy.save({"weight": np.ones(3)}),
    ],
)
def test_damaged_and_foreign_files_are_refused(tmp_path, model_path, spoil):
    (tmp_path / "m").write_bytes(spoil(model_path.read_bytes()))
    with pytest.raises(OwnwordError, match="not an ownword model, or is cut short"):
        ownword.load(tmp_path / "m")


def test_a_newer_format_asks_for_an_upgrade(tmp_path, model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT_VERSION", 99)
        model.save(tmp_path / "m")
    with pytest.raises(OwnwordError, match=r"format version 99.*upgrade"):
        ownword.load(tmp_path / "m")


def test_a_full_disk_leaves_the_old_model_and_no_litter(tmp_path, model, monkeypatch):
    path = tmp_path / "m"
    random_model("ab\n").save(path)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OwnwordError, match="No space left"):
        model.save(path, force=True)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_saving_over_a_file_needs_force(model, model_path):
    with pytest.raises(OwnwordError, match="force=True"):
        model.save(model_path)


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_a_file_written_in_format_1_still_opens(precision):
    """Never regenerate this file: it stands for the models that people have saved."""
    model = ownword.load(Path(__file__).parent / "data/format-1.ownword", precision)
    assert model.generate("The cater", greedy=True).startswith("The caterpillar")
    assert model.score("The cats see the red café today.") == pytest.approx(-8.96, abs=0.1)
    assert model.training.finished
    assert model.info()["format_version"] == 1
    with pytest.raises(OwnwordError, match="no list of words"):
        model.suggest("The ")


def test_a_personal_model_written_in_format_2_still_opens():
    """Never regenerate this file either."""
    model = ownword.load(Path(__file__).parent / "data/format-2.ownword")
    assert set(model.suggest("the cater", 2)) == {"caterpillar", "caterpillars"}
    assert model.suggest("the cat sees ", 1) == ["Zoë"]
    assert model.personal.new_words == 1


def test_classifiers_and_a_responder_written_in_format_2_still_open():
    """Nor these."""
    intents, commands, responder = (
        ownword.load(Path(__file__).parent / f"data/{name}-2.ownword")
        for name in ("classifier", "commands", "responder")
    )
    for model, given, label, fit in [
        (intents, "Dim the lamp", "lights", 0.925),
        (commands, whistled("red", seed=9), "red", 0.829),
    ]:
        (result,) = model.classifications(given)
        assert (result.label, result.fit) == (label, pytest.approx(fit, abs=0.002))
    assert responder.respond("gn") == "Good night!"
