"""The wake word: learning it, finding it in a stream, and writing down only what follows."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from conftest import run
from speaking import as_if_fetched
from speech import hummed, save_clips, save_wav, whistled
from test_listen import quiet, talk

import ownword
from ownword import OwnwordError
from ownword.audio.mel import RATE, mel_power
from ownword.profile.person import Person
from ownword.profile.transfer import import_from
from ownword.wake.detector import BLOCK
from ownword.wake.features import StreamFeatures, steps_of
from ownword.wake.gate import live_listener

STORED = Path(__file__).parent / "data/wake-2.ownword"  # of PHRASE, as the first test makes it
PHRASE = "black green"


@pytest.fixture(scope="module")
def wake():
    return ownword.load(STORED)


def finals(events):
    return [
        each.text if each.event == "text" else each.event
        for each in events
        if each.event != "partial"
    ]


def test_it_is_learnt_from_a_few_takes_and_no_negatives(tmp_path, parakeet, monkeypatch):
    monkeypatch.setattr("ownword.wake.train._STEPS", 120)
    folder = save_clips(tmp_path / "takes", [PHRASE] * 4)
    save_wav(folder / "silent.wav", np.zeros(RATE))
    ownword.train_wake(folder, tmp_path / "wake", recogniser=parakeet, minutes=10)
    model = ownword.load(tmp_path / "wake")
    assert (model.phrase, model.has_second_look, model.training.recordings) == (PHRASE, True, 4)
    sound = np.r_[
        talk(1, "red blue", 2), whistled(f"red {PHRASE} blue", seed=9), talk(2, "green black", 1)
    ]
    assert model.detect(sound, recogniser=parakeet) == [pytest.approx(5.1, abs=0.3)]


def test_a_hum_wakes_it_though_it_is_like_its_own_halves(monkeypatch):
    monkeypatch.setattr("ownword.wake.train._STEPS", 300)
    takes = [(hummed(0.7 + 0.05 * seed, seed), "hum") for seed in range(3)]
    model = ownword.train_wake(takes, second_look=False, minutes=10)
    sound = np.r_[talk(2), hummed(0.72, seed=9), talk(2, "red blue green", 2)]
    assert model.detect(sound) == [pytest.approx(3.2, abs=0.3)]


def test_a_sound_needs_no_text_and_a_phrase_no_recording(tmp_path):
    for seed in range(3):
        save_wav(tmp_path / f"hums/{seed}.wav", hummed(0.6, seed))
    result = run("train-wake", tmp_path / "hums", "--minutes=0.01", "--json", cwd=tmp_path)
    about = json.loads(result.stdout)
    assert (about["phrase"], about["has_second_look"], about["path"]) == ("", False, "wake.ownword")
    for name in ownword.synthesis.piper.VOICES.values():
        env = as_if_fetched(tmp_path, name)
    options = ["--phrase=Hey  lamp", "--no-second-look", "--minutes=0.01", "-o", tmp_path / "typed"]
    assert "0 recordings and 15 synthetic takes" in run("train-wake", *options, env=env).stdout
    assert ownword.load(tmp_path / "typed").phrase == "Hey lamp"


def test_mistakes_are_refused_before_any_training(tmp_path):
    mixed = save_clips(tmp_path / "mixed", [PHRASE, PHRASE, "red"])
    for arguments, message in [
        ({}, "give recordings, or a `phrase`"),
        ({"phrase": "?!"}, "a wake phrase is words"),
        ({"recordings": mixed}, "2 texts, such as 'black green' and 'red'; choose one"),
        ({"recordings": mixed, "phrase": PHRASE}, "2 different recordings can be used"),
    ]:
        with pytest.raises(OwnwordError, match=message):
            ownword.train_wake(**arguments)


def test_streamed_features_are_those_of_the_whole():
    sound, features = np.resize(talk("red blue", 1), 12 * BLOCK), StreamFeatures()
    streamed = np.concatenate([features(block) for block in np.split(sound, 12)])
    whole = steps_of(mel_power(np.pad(sound, (640, 0)), 40)[2:-2], np.empty(0, np.float32))
    assert streamed == pytest.approx(whole, abs=1e-3)


@pytest.mark.parametrize("block", [333, 10 * RATE])
def test_only_what_follows_the_wake_word_is_written(base, wake, block):
    sound = talk(
        1,
        "red blue",
        3,
        f"{PHRASE} blue red",
        4,
        "green",
        3,
        PHRASE,
        2,
        "red",
        4,
        PHRASE,
        10,
        "blue",
        2,
    )
    blocks = np.split(sound, range(block, len(sound), block))
    events = list(ownword.listen(blocks, base, wake=wake))
    assert finals(events) == [
        "wake",
        "Blue red.",
        "sleep",
        "wake",
        "Red.",
        "sleep",
        "wake",
        "sleep",
    ]
    assert not any("green" in each.text.lower() for each in events if each.event != "wake")


def test_the_computers_own_speech_does_not_wake_it(base, wake):
    gate = live_listener(base, None, lambda _: 1, None, wake)
    assert gate.feed(talk(1, PHRASE, 0.2), own_speech=PHRASE) + gate.feed(quiet(2)) == []
    gate.stay_awake()
    assert finals(gate.feed(talk(1, "red", 2))) == ["Red.", "sleep"]


def test_waiting_keeps_nothing(base, wake):
    gate, minute = live_listener(base, None, lambda _: 1, None, wake), quiet(60)
    tracemalloc.start()
    sizes = [gate.feed(minute) or tracemalloc.get_traced_memory()[0] for _ in range(4)]
    tracemalloc.stop()
    assert sizes[-1] - sizes[0] < 50_000


def test_the_commands_listen_and_evaluate(parakeet, tmp_path):
    clip = save_wav(tmp_path / "a.wav", talk(1, "blue", 2, f"{PHRASE} red"))
    result = run("listen", clip, "--wake", STORED, "--recogniser", parakeet, "--json")
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(e["event"], e["text"]) for e in events if e["event"] != "partial"] == [
        ("wake", PHRASE),
        ("text", "Red."),
    ]
    folder = save_clips(tmp_path / "clips", texts := [PHRASE, f"red {PHRASE}", "blue red"])
    for number, text in enumerate(texts):
        save_wav(folder / f"{number}.wav", talk(1, text, 1))
    figures = json.loads(
        run("evaluate", folder, "-m", STORED, "--recogniser", parakeet, "--json").stdout
    )
    assert (figures["said"], figures["missed"], figures["false_wakes"]) == (2, [], [])


def test_an_export_in_format_4_opens_whole(wake):
    person = Person("me")
    with STORED.with_name("export-4.zip").open("rb") as file:
        merged = import_from(file, person)
    assert (merged.wake, [item.caption for item in person.wake.items()]) == (1, [PHRASE])
    assert ownword.load(person.models.current("wake")).info() == wake.info()
