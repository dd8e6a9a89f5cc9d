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
from ownword.profile.learning import learn_message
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
        ("Please flush my RIG tube", "flush my ri", "RIG"),
        ("I need 2.5ml at 7:30", "I need 2.5", "2.5ml"),
        ("I need 2.5ml at 7:30", "wake me at 7", "7:30"),
        ("My SpO2 is low", "my sp", "SpO2"),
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


def test_a_dose_is_learnt_with_its_sentence(mine):
    assert not mine.learn("I take 50mg of riluzole twice a day").left_out
    assert mine.phrase("I take ").word.startswith("50mg of riluzole")


@pytest.mark.parametrize("piece", ["07700 900123", "Zorblat"])
def test_nothing_is_predicted_across_what_was_removed(mine, english, piece):
    for _ in range(4):
        mine.learn(f"Please ring {piece} quindle blorpy")
    mine.forget("Zorblat")
    assert mine.suggest("quindle ")[0] == "blorpy"
    assert mine.suggest("Please ring ")[0] == english.suggest("Please ring ")[0]
    assert mine.phrase("Please ring ") is None or "quindle" not in mine.phrase("Please ring ").word


def test_a_misspelling_gives_way_to_its_correction(mine):
    mine.learn("I need my medcine"), mine.learn("I need my medicine")
    assert mine.suggest("I need my med")[0] == "medicine"
    assert "medcine" not in mine.suggest("I need my medc")


def test_a_corrected_message_replaces_the_earlier_one_but_another_does_not(mine):
    said = ["I wnat tea", "I want tea", "I want tea", "I want tea, please", "Where is Bo?", "tulip"]
    for text in [*said, "tulip is the password"]:
        learn_message(mine.profile, text, "one draft")
    assert mine.profile.texts() == ["I want tea, please", "Where is Bo?"]


def test_a_name_outlasts_any_amount_of_newer_writing(mine):
    mine.learn("Ask Zorblat\nZorblat is here\nThanks Zorblat, and Quindle")
    for seed in range(6):
        mine.profile.add("\n".join(sentences(2400, seed)))
    assert "Zorblat" in mine.suggest("ask zor")
    assert "Quindle" not in mine.suggest("ask quindl")


def test_the_command_learns_files_and_says_what_it_left_out(tmp_path):
    chat = "1/2/26, 9:00 - Ana: Hello Quindle\n1/2/26, 9:01 - Bo: Zorblat here\n"
    (tmp_path / "notes.txt").write_text(chat)

    def learn(*arguments, **options):
        return run("learn", *arguments, "--profile", "me", cwd=tmp_path, **options).stderr

    assert "choose an --author from: 'Ana', 'Bo'" in learn("-", stdin=chat)
    assert "Kept 2 words. Left out 2 words by other" in learn("notes.txt", "--author", "Ana")
    assert "cannot read other.txt" in learn("other.txt")
    assert "Left out 4 words in lines that mention a password" in learn("my PIN is tulip")
    assert Profile("me").texts() == ["Hello Quindle"]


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
    assert stored(home).count(b"zorblat") == 0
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
    learnt = mine.learn("Quindle, try 4821 or 4111 1111 1111 1111. hunter2!\npassword: marmalady")
    assert (learnt.words, sorted(learnt.left_out.values())) == (3, [2, 6])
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
    assert [word in Profile("me").bans() for word in ("zoë", "zoë's", "zorblat")] == [1, 1, 0]


def test_writers_at_once_lose_nothing():
    lines = sentences(40)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda line: Profile("me").add(line), lines))
    assert sorted(Profile("me").texts()) == sorted(lines)


def test_a_killed_program_keeps_what_it_confirmed():
    program = """
from ownword.profile.store import Profile
profile = Profile("me")
while True:
    profile.add("one more message")
    print("learnt", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        for _ in range(10):
            process.stdout.readline()
        process.kill()
        confirmed = 10 + len(process.stdout.readlines())
    assert len(Profile("me").texts()) in (confirmed, confirmed + 1)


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
    assert mine.profile.texts() == ["Ask Zorblat"]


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


@pytest.mark.parametrize("version", [1, 2])
def test_a_profile_of_each_format_opens(home, version):
    """Never regenerate these files: they stand for the profiles that people have."""
    (home / "profiles/old").mkdir(parents=True)
    shutil.copy(
        Path(__file__).parent / f"data/profile-{version}.sqlite", home / "profiles/old/words.sqlite"
    )
    model = ownword.load(profile="old")
    assert "Zorblat" in model.suggest("ask zorb")
    assert "much" not in model.suggest("thank you very ")
