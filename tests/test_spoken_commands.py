import json

import numpy as np
import pytest
from conftest import run
from speech import save_wav, whistled

import ownword
from ownword.audio.mel import RATE

COMMANDS = ["red", "green", "blue red"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoken")
    for command in COMMANDS:
        for take in range(5):
            save_wav(folder / f"clips/{command}/{take}.wav", whistled(command, seed=take))
    save_wav(folder / "clips/red/silent.wav", np.zeros(RATE))
    result = run("train-classifier", "clips", cwd=folder)
    assert "silent.wav is silent" in result.stderr
    return folder


@pytest.fixture(scope="module")
def commands(folder):
    return ownword.load(folder / "clips.ownword")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_new_take_is_recognised_at_any_level_and_with_silence_around_it(commands, command):
    sound = whistled(command, seed=9)
    quiet = 0.002 * np.random.default_rng(0).standard_normal(3 * RATE).astype(np.float32)
    assert commands.classify(sound) == command
    assert commands.classify([sound / 100, np.r_[quiet, sound, quiet]]) == [command] * 2


def test_untrained_words_silence_and_noise_are_none_of_these(commands):
    hiss = np.random.default_rng(0).standard_normal(RATE) / 10
    others = [whistled("black"), np.zeros(RATE), np.zeros(0), hiss, hiss.cumsum() / 50]
    assert commands.classify(others) == [None] * len(others)


def test_one_bad_file_does_not_cost_the_rest(folder):
    (folder / "bad.wav").write_text("not a recording")
    arguments = ["classify", "bad.wav", "clips/green", "-m", "clips.ownword", "--json"]
    result = run(*arguments, cwd=folder)
    assert [json.loads(line)["label"] for line in result.stdout.splitlines()] == ["green"] * 5
    assert result.returncode == 2
    assert "bad.wav is damaged" in result.stderr


def test_embed_writes_a_vector_for_each_recording(folder, commands):
    run("embed", "clips/green", "-m", "clips.ownword", "-o", "green.npy", cwd=folder)
    expected = [commands.embed(folder / f"clips/green/{take}.wav") for take in range(5)]
    np.testing.assert_array_equal(np.load(folder / "green.npy"), expected)


def test_evaluate_takes_a_folder(folder):
    result = run("evaluate", "clips", "-m", "clips.ownword", "--json", cwd=folder)
    assert json.loads(result.stdout)["accuracy_with_rejection"] == 15 / 16  # all but the silent one
