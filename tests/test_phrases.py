"""Following a conversation, expanding initials, replies and saved phrases."""

import json

import pytest
from conftest import run

import ownword
from ownword import OwnwordError
from ownword.profile.erasing import erase_deleted
from ownword.profile.person import Person
from ownword.profile.phrases import Phrase
from ownword.profile.transfer import export_to, import_from

ADDRESS = "12 Mill Lane, Leeds LS1 4AB"


def test_the_english_model_follows_the_conversation(english):
    assert "Yes" not in english.suggest("")
    assert "Yes" in english.suggest("", after="Do you want some tea?")
    tidy = english.suggestions("it is ", after="Hello.\nWhat's the weather like?")
    assert english.suggestions("it is ", after="hello.\r\n\n whats  the weather like?\n") == tidy
    assert english.suggest("it is ", after="") == english.suggest("it is ")
    assert len(english.suggest("it is ", after="a" * 10**7)) == 5
    with pytest.raises(OwnwordError, match="a turn on each line"):
        english.suggest("", after=["Hello"])


def test_a_model_that_never_learnt_to_follow_only_favours_the_words_that_were_said(model):
    assert model.suggestions("The ", after="Qzx?") == model.suggestions("The ")
    plain, echoed = (
        {each.word: each.probability for each in model.suggestions("The ", 10, after)}
        for after in (None, "A badger?")
    )
    assert echoed["badger"] > plain["badger"]
    assert model.replies("A cat?") == []


def test_a_personal_model_still_follows(tmp_path):
    ownword.personalize(text=["Zorblat is here"] * 9, output=tmp_path / "m", minutes=0.01)
    assert "Yes" in ownword.load(tmp_path / "m").suggest("", after="Do you want some tea?")


def test_replies_are_a_yes_a_no_and_something_else(english):
    yes, no, other = (each.split()[0] for each in english.replies("Do you want some tea?"))
    assert (yes in ("Yes", "Yeah", "Sure"), no, other in (yes, no)) == (True, "No", False)
    assert english.replies(" \n") == []


@pytest.mark.parametrize(
    ("initials", "phrase"),
    [
        ("iwtgtb", "I want to go to bed"),
        ("Iwtgtb", "I want to go to bed"),
        ("IWTGTB ", "I want to go to bed"),
        ("i w t g t t bath", "I want to go to the bathroom"),
        ("iwtgtt bath", "I want to go to the bathroom"),
        ("wtii", "What time is it?"),
        ("hay?", "How are you?"),
        ("i need 50 mg", "I need 50 mg"),
        ("sya7:30", "See you at 7:30"),
        ("wh is Zorblat", "Where is Zorblat?"),
    ],
)
def test_initials_are_expanded(english, initials, phrase):
    assert phrase in english.expand(initials, k=10)


def test_every_expansion_has_the_initials_and_differs(english):
    found = english.expand("cyhmp", after="Are you all right?")
    assert ["".join(word[0] for word in each.lower().split()) for each in found] == ["cyhmp"] * 5
    assert len({each.lower() for each in found}) == 5


@pytest.mark.parametrize(
    ("initials", "cause"),
    [("", "no initials"), ("?!", "no initials"), ("a" * 10**6, "over 20 words"), (3, "got int")],
    ids=range(4),
)
def test_what_cannot_be_expanded_is_refused(english, initials, cause):
    with pytest.raises(OwnwordError, match=cause):
        english.expand(initials)


@pytest.mark.parametrize("number", [".5", "1-2", "-5", "50%", "£20", "½", "2.5", "120/80"])
def test_a_number_keeps_its_marks(number):
    model = ownword.load(profile="p")
    Person("p").phrases.save([f"Give me {number} now", "Give me 5 now"])
    for initials in (f"g m {number} n", f"gm{number}n"):
        assert {each.split()[2] for each in model.expand(initials)} == {number}
    assert f"Give me {number} now" not in model.expand("g m 5 n")
    assert [each.word for each in model.session().phrases("Give me ")][:2] == [
        f"{number} now",
        "5 now",
    ]
    assert model.session().replacements(f"Give me {number} now", 2) == []


def test_no_suggestion_splits_a_number(english):
    assert not [word for word in english.suggest("It is 7:", 100) if word[0].isdigit()]


def test_one_word_of_a_near_miss_is_replaced(english):
    session = english.session()
    others = session.replacements("Zorblat, I want to go to Boston!", 6)
    assert "Zorblat, I want to go to bed!" in others
    assert all(
        each.startswith("Zorblat, I want to go to ") and "Boston" not in each for each in others
    )
    assert session.replacements("Take 50 now", 1) == []


def test_own_phrases_come_first_and_never_what_was_erased():
    model, person = ownword.load(profile="p"), Person("p")
    (
        model.learn("Hello. I want to go to Brighton."),
        model.learn("I will try Granny's tiny biscuits"),
    )
    person.phrases.save(["I wish to give thanks, Bo"])
    own = [
        "I wish to give thanks, Bo",
        "I will try Granny's tiny biscuits",
        "I want to go to Brighton",
    ]
    assert model.expand("iwtgtb")[:4] == [*own, "I want to go to bed"]
    assert model.expand("i wa t g t b")[0] == own[2]
    model.forget("Brighton"), model.forget("Bo")
    assert not {own[0], own[2]} & set(model.expand("iwtgtb", k=30))
    assert model.expand("iwtgt")[0] != "I want to go to"  # which is only what the erasure left


def test_a_saved_phrase_is_offered_by_its_beginning_and_its_short_form():
    model, phrases = ownword.load(profile="p"), Person("p").phrases
    phrases.save([ADDRESS, "Don't move my arm", "My PIN is 4821"])
    phrases.label(ADDRESS, "About me", "Addr")
    for typed, rest in [
        ("12 mi", "Mill Lane, Leeds LS1 4AB"),
        ("Stop. dont mo", "move my arm"),
        ("I live at addr", ADDRESS),
        ("my pin ", "is 4821"),
    ]:
        found = model.phrase(typed)
        assert (found.word, found.end) == (rest, len(typed))
    assert model.expand("addr")[0] == ADDRESS
    assert not [each for each in model.session().phrases("I said do") if "arm" in each.word]
    assert "LS1" not in model.suggest("Leeds l")  # nothing is learnt from it


def test_phrases_keep_their_labels_and_order(tmp_path):
    person, other = Person("a"), Person("b")
    (person.folder / "phrases.json").write_text('{"One": false, "Gone": true, "Two": false}')
    person.phrases.save(["Three"]), person.phrases.label("Two", "Zorblat", "t")
    person.phrases.move("Three", earlier=True), person.phrases.move("Three", earlier=True)
    kept = [Phrase("Three"), Phrase("Two", "Zorblat", "t"), Phrase("One")]
    assert (person.phrases.listed(), person.phrases.texts(deleted=True)) == (kept, ["Gone"])
    with (tmp_path / "export.zip").open("w+b") as file:
        export_to(file, person), import_from(file, other)
    assert other.phrases.listed() == kept
    with pytest.raises(OwnwordError, match="only letters and digits"):
        person.phrases.label("Two", "", "a b")
    person.profile.ban("zorblat"), erase_deleted(person)
    assert "Zorblat" not in person.phrases.path.read_text()


def test_the_commands():
    assert run("expand", "iwtgtb", "-k", 1).stdout == "I want to go to bed\n"
    assert "Yes" in run("suggest", "--after", "Do you want some tea?").stdout.split()
    lines = run("expand", "-", "--json", stdin="ty\n\n").stdout.splitlines()
    assert [json.loads(line)["phrases"][:1] for line in lines] == [["Thank you"], []]
