"""What is erased is gone: from every file of the profile, from exports and from the models."""

import io
import zipfile

import pytest
from conftest import run, sentences
from serving import Server, until
from speech import save_wav, texts, whistled

import ownword
from ownword.profile.erasing import copies, erase_deleted
from ownword.profile.learning import learn_message
from ownword.profile.person import Person
from ownword.profile.transfer import export_to, import_from
from ownword.text.authorship import Authorship

DIARY = "\n".join(
    f"Zorblat hid the quindle {place}" for place in ["in May", "again", "at home"] * 4
)


def everything(home, person):
    """All the bytes that are kept, and that an export holds."""
    export_to(file := io.BytesIO(), person)
    archive = zipfile.ZipFile(file)
    stored = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    return b"".join([*stored, *map(archive.read, archive.namelist())]).lower()


def train(server):
    server.ask("training/train")
    return server.trained()


@pytest.fixture
def server(model_path, parakeet):
    with Server("-m", model_path, "--recogniser", parakeet) as server:
        yield server


def test_a_diary_leaves_the_models_too_and_the_rest_is_learnt_again(server, home):
    server.ask("writing", DIARY.encode(), name="Blorpy.txt")
    person = Person("default")
    (diary,) = person.writing.kept()
    train(server)
    server.ask("writing", "\n".join(["Ask Plimsy", *sentences(30)] * 2).encode(), name="other.txt")
    train(server)
    assert "Zorblat" in server.suggest("zorb")

    server.ask(f"writing/{diary.id}/delete"), server.ask("erase-deleted")
    assert "Zorblat" not in server.suggest("zorb")
    assert not [word for word in (b"zorblat", b"blorpy") if word in everything(home, person)]
    assert len(server.trained()["models"]["words"]["versions"]) == 1
    assert "Plimsy" in server.suggest("ask plim")
    assert b"zorblat" not in everything(home, person)


def test_what_is_erased_during_training_is_not_kept(server, home):
    server.ask("learn", DIARY), server.ask("training/train")
    until(server.workers)
    (message,) = server.ask("messages")["messages"]
    server.ask(f"messages/{message['id']}/delete"), server.ask("erase-deleted")
    assert server.trained()["models"]["words"]["versions"] == []
    assert b"zorblat" not in everything(home, Person("default"))


def test_a_voice_goes_with_a_recording_that_it_learnt_from_and_with_no_other(server, tmp_path):
    def record(text, seed):
        wav = save_wav(tmp_path / "a.wav", whistled(text, seed=seed)).read_bytes()
        return server.ask("recordings", wav, text=text)["id"]

    def voice_after_erasing(id):
        server.ask(f"recordings/{id}/delete"), server.ask("erase-deleted")
        return Person("default").models.current("voice")

    learnt = [record(text, seed) for seed, text in enumerate(texts(3))]
    train(server)
    voice = voice_after_erasing(record("red", 9))
    assert voice.exists()
    assert voice_after_erasing(learnt[0]) is None
    assert not voice.exists()


def test_a_word_is_erased_everywhere_and_stays_forgotten(home, model, tmp_path):
    person = Person("me")
    person.add_writing("Zorblat.txt", DIARY.encode(), Authorship())
    person.profile.add("Thank Zorblat's dog"), person.phrases.save(["Call Zorblat", "Yes"])
    person.recordings.add(save_wav(tmp_path / "a.wav", whistled("red")).read_bytes(), "Zorblat")
    ownword.personalize(
        text=person.lines(), output=(path := person.models.new_path("words")), base=model
    )
    person.models.adopt("words", path)
    (person.folder / ".ownword-0.tmp").write_text("Zorblat, from a write that was cut off")
    export_to(earlier := io.BytesIO(), person)

    assert "1 saved phrases and 1 recordings" in run("forget", "Zorblat", "--profile", "me").stderr
    assert (person.models.current("words"), person.lines()[-1]) == (None, "Thank … dog")
    person.profile.allow("zorblat"), person.profile.ban("zorblat"), erase_deleted(person)
    assert b"zorblat" not in everything(home, person)
    assert (person.phrases.texts(), person.profile.bans().words) == (["Yes"], set())

    import_from(earlier, person)
    assert "zorblat" not in " ".join(person.lines()).lower()
    assert not person.models.current("words")
    export_to(later := io.BytesIO(), person)
    import_from(later, elsewhere := Person("elsewhere"))
    assert "zorblat" in elsewhere.profile.bans()


def test_a_deleted_message_outlives_no_correction_and_no_export(model):
    person = Person("me")
    for text in [*sentences(6), "Tell Quixley that I care"]:
        learn_message(person.profile, text, text)
    path = person.models.new_path("words")
    ownword.personalize(text=person.lines(), output=path, base=model)
    person.models.adopt("words", path, person.sources("words"))
    person.profile.set_deleted(person.profile.messages()[-1].id, True)
    learn_message(person.profile, "Tell Mary that I care", "Tell Quixley that I care")
    export_to(file := io.BytesIO(), person)
    assert b"Quixley" not in file.getvalue()
    erase_deleted(person)
    assert (path.exists(), person.lines()[-1]) == (False, "Tell Mary that I care")


def test_another_file_with_the_same_sentences_is_pointed_out():
    person = Person("me")
    for name, text in [("a.txt", DIARY), ("part.txt", DIARY[:70]), ("other.txt", "Good night")]:
        person.add_writing(name, text.encode(), Authorship())
    (diary,) = (item.id for item in person.writing.kept() if item.caption == "a.txt")
    person.writing.delete(diary)
    assert copies(person) == {diary: ["part.txt"]}


def test_a_word_that_was_never_used_costs_no_model(model):
    person = Person("me")
    ownword.personalize(text=DIARY, output=(path := person.models.new_path("words")), base=model)
    person.models.adopt("words", path)
    ownword.load(profile="me").forget("rabbit")
    assert person.models.current("words") == path
