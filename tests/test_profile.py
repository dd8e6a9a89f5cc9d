import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import run, sentences

import ownword
from ownword import OwnwordError
from ownword.profile.store import Profile


@pytest.fixture
def mine():
    return ownword.load(profile="me")


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


def test_a_new_word_is_suggested_at_once_and_after_a_restart(mine, english):
    session = mine.session()
    assert "Zorblat" not in session.suggest("please call zo")
    mine.learn("Please call Zorblat today")
    assert session.suggest("please call ")[0] == "Zorblat"
    assert "Zorblat" in session.suggest("where is zo")
    assert "Zorblat" in session.suggest("where is zprb")
    assert ownword.load(profile="ME").suggestions("is zo") == mine.suggestions("is zo")
    assert "Zorblat" not in ownword.load(profile="other").suggest("is zorb")
    assert ownword.load().suggestions("is zo") == english.suggestions("is zo")


@pytest.mark.parametrize(
    ("message", "typed", "word"),
    [
        ("Zorblat came today", "ask zorb", "Zorblat"),
        ("zorblat is tasty", "some zorb", "zorblat"),
        ("i love london", "in lond", "London"),
        ("say спасибо to her", "say сп", "спасибо"),
        ("मुझे पानी चाहिए", "मुझे पा", "पानी"),
        ("من می\u200cخواهم", "من می", "می\u200cخواهم"),
        ("I LIKE ZORBLAX IN LONDON", "some zorb", "zorblax"),
        ("this is shit", "it is shi", "shit"),
    ],
)
def test_the_persons_own_words_are_offered_as_they_write_them(mine, message, typed, word):
    mine.learn(message)
    assert word in mine.suggest(typed)


def test_a_repeated_message_is_offered_as_a_phrase(mine):
    for _ in range(4):
        mine.learn("Please tilt my chair back a little")
    assert mine.phrase("please ti").word == "tilt my chair back a little"


def test_a_line_of_nothing_but_learnt_words_gets_sound_probabilities(mine):
    mine.learn("ѣ")
    assert 0 < sum(word.probability for word in mine.suggestions("ѣ " * 99)) <= 1


def test_a_forgotten_word_is_erased_and_never_comes_back(mine, home):
    mine.learn("Ask Zorblat for Zorblat's Quindle, as Zorblat'll know")
    mine.forget("ZORBLAT")
    mine.learn("Zorblat again")
    for model in (mine, ownword.load(profile="me")):
        assert not [word for word in model.suggest("ask zorb", 100) if "Zorb" in word]
        assert "Quindle" in model.suggest("the quind")
    assert stored(home).count(b"zorblat") <= 2  # in the list of forgotten words, and its index
    mine.allow("zorblat")
    mine.learn("Ask Zorblat")
    assert "Zorblat" in mine.suggest("ask zorb")


def test_the_models_own_words_can_be_forgotten_too(mine):
    mine.forget("much")
    assert "much" not in mine.suggest("thank you very ", 100)
    assert "much" not in getattr(mine.phrase("thank you v"), "word", "")


def test_a_one_off_typo_fades_but_a_name_and_a_repeated_word_stay(mine):
    mine.learn("Mila and I recieve quindle and a blorpy blorpy")
    assert "recieve" in mine.suggest("I reci")
    mine.learn("\n".join(sentences(30)))
    assert "Mila" in mine.suggest("ask mila")
    assert "recieve" not in mine.suggest("I reci", 100)
    assert "quindle" in mine.suggest("see quin")
    mine.learn("\n".join(sentences(700)))
    assert "quindle" not in mine.suggest("see quin", 100)
    assert "blorpy" in mine.suggest("a blor")
    mine.learn("quindle is back")
    assert "quindle" in mine.suggest("see quin")


def test_secrets_never_reach_the_disk(mine, home):
    mine.learn("Quindle, my PIN is 4821, card 4111 1111 1111 1111, password: marmalady. hunter2!")
    mine.forget("hunter2")
    assert b"quindle" in stored(home)
    assert not [
        word for word in (b"4821", b"4111", b"marmalady", b"hunter") if word in stored(home)
    ]


def test_a_saved_model_holds_nothing_from_the_profile(mine, tmp_path):
    mine.learn("Ask Zorblat")
    mine.save(tmp_path / "m")
    assert b"Zorblat" not in (tmp_path / "m").read_bytes()


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
def test_only_its_owner_can_read_a_profile(mine, home):
    assert not [
        path for path in [home, *home.rglob("*")] if stat.S_IMODE(path.stat().st_mode) & 0o77
    ]


def test_the_commands_reach_a_running_program(mine):
    assert run("learn", "-", "--profile", "me", stdin="Ask Zoë Zorblat\n").returncode == 0
    assert "Zorblat" in mine.suggest("zoë ")
    assert "Zorblat" in run("suggest", "zorb", "--profile", "me").stdout
    run("forget", "Zorblat", "Zoë", "--profile", "me")
    assert "Zorblat" not in mine.suggest("zorb")
    run("forget", "Zorblat", "--undo", "--profile", "me")
    assert Profile("me").forgotten() == {"zoë", "zoë's", "zoë'll", "zoë'd"}


def test_writers_at_once_lose_nothing():
    lines = sentences(40)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda line: Profile("me").learn(line), lines))
    assert sorted(Profile("me").latest_text(10**6).split("\n")) == sorted(lines)


def test_a_killed_program_keeps_what_it_confirmed():
    program = """
from ownword.profile.store import Profile
profile = Profile("me")
while True:
    profile.learn("one more message")
    print("learnt", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        for _ in range(10):
            process.stdout.readline()
        process.kill()
        confirmed = 10 + len(process.stdout.readlines())
    assert Profile("me").latest_text(10**6).count("message") in (confirmed, confirmed + 1)


@pytest.mark.parametrize("name", ["", "..", "../other", "a/b", "a\\b", "me.", "x" * 65])
def test_a_name_cannot_be_a_path(name):
    with pytest.raises(OwnwordError, match="cannot name a profile"):
        Profile(name)


def test_mistakes_are_refused_and_lose_nothing(mine):
    mine.learn("Ask Zorblat")
    with pytest.raises(OwnwordError, match="one word at a time"):
        mine.forget("Ask Zorblat")
    with pytest.raises(OwnwordError, match="personalize"):
        mine.learn("word " * 30_000)
    assert mine.profile.latest_text(100) == "Ask Zorblat"


def test_a_damaged_or_newer_profile_is_left_as_it_is():
    path = Profile("me").path
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(OwnwordError, match="upgrade"):
        Profile("me")
    path.write_bytes(b"not a database" * 99)
    with pytest.raises(OwnwordError, match="backup"):
        Profile("me")
    assert path.read_bytes() == b"not a database" * 99


def test_a_profile_written_in_format_1_still_opens(home):
    """Never regenerate this file: it stands for the profiles that people have."""
    (home / "profiles/old").mkdir(parents=True)
    shutil.copy(Path(__file__).parent / "data/profile-1.sqlite", home / "profiles/old/words.sqlite")
    model = ownword.load(profile="old")
    assert "Zorblat" in model.suggest("ask zorb")
    assert "much" not in model.suggest("thank you very ")
