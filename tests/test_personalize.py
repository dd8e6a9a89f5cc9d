import json
import random
from dataclasses import replace

import numpy as np
import pytest
from conftest import run, sentences

import ownword
from ownword import OwnwordError
from ownword.language.finetune import FineTuning
from ownword.profile.store import Profile

RUSSIAN = ["я хочу пить чай", "мне нужно отдохнуть", "позвони моей сестре", "открой окно"]


def notes(count, seed=0):
    pick = random.Random(seed).choice
    return [
        f"{pick(['Please ask', 'Tell', 'Can you ask'])} {pick(['Zorblat', 'Quindle'])} to "
        f"{pick(['check', 'clean', 'move'])} my {pick(['ventilator', 'headmouse', 'pillow'])}."
        for _ in range(count)
    ]


def test_twenty_lines_are_enough_from_the_command_line(tmp_path, english):
    (tmp_path / "notes.txt").write_text("\n".join([*notes(19), "Ring 4821, Plimsy."]))
    result = run("personalize", "notes.txt", "--json", "--seed", 0, cwd=tmp_path)
    report = json.loads(result.stdout)["personal"]
    assert report["after"]["keystroke_savings"] >= report["before"]["keystroke_savings"]
    assert report["after"]["bits_per_char"] <= report["before"]["bits_per_char"]

    model = ownword.load(tmp_path / "notes.ownword")
    assert set(model.suggest("please ask ", 2)) == {"Zorblat", "Quindle"}
    assert "Plimsy" in model.suggest("hello pli")  # the held-out lines are learnt in the end
    assert b"4821" not in json.dumps(model.as_file().description["lexicon"]).encode()
    unseen = notes(20, seed=1)
    assert model.keystrokes(text=unseen).savings > english.keystrokes(text=unseen).savings + 10
    assert "water" in model.suggest("can I have a glass of ")
    assert "too few to rely on" in run("info", "notes.ownword", cwd=tmp_path).stdout


@pytest.mark.parametrize("tokens", ["subword", "word", "char"])
def test_a_new_script_is_learnt_whole(corpus, tokens):
    base = ownword.train(corpus, tokens=tokens, epochs=2, hidden=48, seed=0)
    model = ownword.personalize(text=random.Random(0).choices(RUSSIAN, k=2000), base=base, seed=0)
    assert model.suggest("позвони ", 1) == ["моей"]
    assert model.generate("Позвони мо", greedy=True, max_tokens=12).startswith("Позвони моей")
    assert model.tokenizer.tokens[: len(base.tokenizer)] == base.tokenizer.tokens


def test_the_lines_that_a_model_remembers_can_be_rehearsed(model):
    lexicon = model.lexicon.with_writing("Ask Zorblat, today!\nthe dog", model.tokenizer, 1)
    assert lexicon.without(["today"]).remembered_lines() == ["Ask Zorblat", "the dog"]


def test_a_network_that_got_worse_is_not_kept(model, monkeypatch):
    ruined = replace(model, weights={name: weight * 0 for name, weight in model.weights.items()})
    monkeypatch.setattr(FineTuning, "finish", lambda *_: ruined)
    personal = ownword.personalize(
        text=[*sentences(40), "Tell Zorblat", *sentences(9, 1)], base=model
    )
    np.testing.assert_equal(personal.weights, model.weights)
    assert personal.personal.after.keystroke_savings >= personal.personal.before.keystroke_savings
    assert "Zorblat" in personal.suggest("tell zorb")


def test_a_forgotten_word_stays_out_after_personalising_again(tmp_path, model):
    first = ownword.personalize(text=notes(200), base=model, seed=0)
    assert "Zorblat" in first.suggest("tell zorb")
    Profile("me").ban("zorblat")
    for base in (model, first):
        again = ownword.personalize(text=notes(200), base=base, profile="me", seed=0)
        assert "Zorblat" not in again.suggest("tell zorb", 100)
        assert "Quindle" in again.suggest("tell ")
    first.save(tmp_path / "first")
    assert "Zorblat" not in ownword.load(tmp_path / "first", profile="me").suggest("tell zorb", 100)


def test_a_word_that_is_allowed_again_is_suggested_by_a_model_that_lacks_it(tmp_path, model):
    Profile("me").ban("rabbit")
    ownword.personalize(text=notes(30), output=tmp_path / "m", base=model, profile="me", seed=0)
    Profile("me").allow("rabbit")
    assert "rabbit" in ownword.load(tmp_path / "m", profile="me").suggest("The rabb")


def test_a_base_with_a_profile_passes_on_its_bans_but_not_its_messages(model_path):
    base = ownword.load(model_path, profile="me")
    base.learn("My diagnosis is private")
    base.forget("Quindle")
    words = ownword.personalize(text=notes(30), base=base).lexicon.words
    assert "zorblat" in words
    assert not {"diagnosis", "quindle"} & set(words)


def test_only_the_authors_words_are_learnt(tmp_path, model):
    entries = [f"Me: {line}" for line in notes(9)] + ["Nurse: Snorvish words"]
    (tmp_path / "chat.txt").write_text("".join(f"1/2/27, 10:00 - {entry}\n" for entry in entries))
    words = ownword.personalize(tmp_path / "chat.txt", base=model, author="Me").lexicon.words
    assert "zorblat" in words
    assert not {"snorvish", "nurse"} & set(words)


def test_mistakes_are_refused_before_any_work(tmp_path, model):
    (tmp_path / "notes.txt").write_text("\n".join(notes(9)))
    (tmp_path / "old").write_text("precious")
    for arguments, message in [
        ({"text": "Too little"}, "at least 5"),
        ({"text": notes(9), "minutes": -1}, "`minutes`"),
        ({"text": notes(9), "output": tmp_path / "old"}, "force=True"),
        ({"files": tmp_path / "notes.txt", "output": tmp_path / "notes.txt"}, "is an input"),
    ]:
        with pytest.raises(OwnwordError, match=message):
            ownword.personalize(base=model, **arguments)
    assert (tmp_path / "old").read_text() == "precious"
