"""What the page keeps: that it is never lost, and can be moved."""

import contextlib
import io
import json
import os
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx2 as httpx
import pytest
from conftest import sentences
from serving import Server, has_ended, until
from speech import save_wav, whistled

from ownword import OwnwordError
from ownword.inputs.recordings import find_clips
from ownword.profile.person import Person
from ownword.profile.transfer import Merged, export_to, import_from


@pytest.fixture
def wav(tmp_path):
    return lambda seed: save_wav(tmp_path / "a.wav", whistled("red", seed=seed)).read_bytes()


def exported(person):
    export_to(file := io.BytesIO(), person)
    return file


def recordings(person):
    shelf = person.recordings
    return {(i.caption, i.is_deleted, shelf.path(i.id).read_bytes()) for i in shelf.items()}


def test_a_recording_is_kept_as_it_came_and_deleting_is_undone(wav):
    person = Person("me")
    id = person.add_recording(wav(0), "Yes, <b>please</b>")
    assert person.add_recording(wav(0), "Yes, <b>please</b>") == id  # as when an answer is lost
    person.recordings.delete(person.add_recording(wav(1), "No"))
    (clip,) = find_clips(person.recordings.folder, dated=True)
    assert (clip.text, clip.audio.read_bytes()) == ("Yes, <b>please</b>", wav(0))
    assert clip.date
    person.recordings.delete(id)
    person.recordings.restore(id)
    person.recordings.erase_deleted()
    assert recordings(person) == {("Yes, <b>please</b>", False, wav(0))}
    assert len(list(person.recordings.folder.rglob("*.*"))) == 3  # it, its text and the bin


def test_writing_keeps_only_the_persons_own_words_and_no_secrets(home):
    person = Person("me")
    chat = "1/2/26, 9:00 - Ana: My PIN is 4821 Zorblat\n1/2/26, 9:01 - Bo: Quuxify\n" * 2
    with pytest.raises(OwnwordError, match=r"\.\./chat\.txt"):
        person.add_writing("../chat.txt", chat.encode(), None)
    person.add_writing("../chat.txt", chat.encode("utf-16"), "Ana")
    assert person.word_counts()["Zorblat"] == 2
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"4821" not in stored
    assert b"Quuxify" not in stored


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_any_of_it(home, wav):
    person = Person("me")
    person.add_recording(wav(0), "a"), person.save_phrases(["a"])
    person.add_writing("a.txt", b"some words", None)
    assert not [p for p in [home, *home.rglob("*")] if stat.S_IMODE(p.stat().st_mode) & 0o077]


def test_a_message_that_grows_is_learnt_once_and_its_secrets_never():
    profile, earlier = Person("me").profile, ""
    for text in ["Hello there", "Hello there, Bo. The wifi password.", "{}\nsunflower"]:
        profile.learn(text := text.format(earlier), earlier)
        earlier = text
    assert profile.messages() == ["Hello there", "Bo. The wifi password."]


def test_damaged_settings_and_models_do_not_stop_the_person_writing():
    person = Person("default")
    path = person.models.new_path("words")
    path.write_bytes((Path(__file__).parent / "data/format-2.ownword").read_bytes())
    person.models.adopt("words", path)
    path.write_bytes(b"")
    (person.folder / "phrases.json").write_text("{")
    (person.folder / "settings.json").write_text('{"dwell": true, "scan_seconds": 0}')
    with Server() as server:
        state = server.state()
        assert "you" in server.suggest("thank y")
    assert (state["settings"]["dwell"], state["settings"]["scan_seconds"]) == (True, 1.2)
    assert "train again" in state["problem"]
    assert (person.folder / "phrases.damaged").read_text() == "{"


def test_an_import_merges_and_a_second_adds_nothing(wav):
    old, new = Person("old"), Person("new")
    old.add_recording(wav(0), "shared"), new.add_recording(wav(0), "shared, mended")
    old.recordings.delete(old.add_recording(wav(1), "binned"))
    old.add_recording(wav(2), "só here"), old.add_writing("a.md", b"# Dear Quux", None)
    old.profile.learn("hello\nhello\ncall Zorblat"), new.profile.learn("hello\nring Blorft")
    old.profile.forget("Blorft"), new.profile.forget("Zorblat")
    old.save_phrases(["a", "b"]), new.save_phrases(["b", "c"])
    for person, settings in [(old, {"dwell": True, "keyboard": True}), (new, {"dwell": False})]:
        with person.settings.changing() as stored:
            stored |= settings
    model = old.models.new_path("words")
    model.write_bytes((Path(__file__).parent / "data/format-2.ownword").read_bytes())
    old.models.adopt("words", model)

    assert import_from(exported(old), new) == Merged(recordings=2, writing=1, messages=2, models=1)
    assert import_from(exported(old), new) == Merged(0, 0, 0, 0)
    assert recordings(new) == {
        ("shared, mended", False, wav(0)),
        ("binned", True, wav(1)),
        ("só here", False, wav(2)),
    }
    assert new.word_counts() == {"hello": 2, "ring": 1, "call": 1, "Dear": 1, "Quux": 1}
    assert new.profile.messages()[:2] == ["hello", "ring Blorft"]  # banned now, but not erased
    assert new.phrases() == ["b", "c", "a"]
    assert new.settings.read() == {"dwell": False, "keyboard": True}
    assert new.models.current("words").read_bytes() == model.read_bytes()


def test_an_export_of_format_1_still_imports():
    """Never regenerate this file."""
    with (Path(__file__).parent / "data/export-1.zip").open("rb") as file:
        assert import_from(file, person := Person("me")) == Merged(2, 1, 1, 0)
    assert [item.caption for item in person.recordings.kept()] == ["Yes, please."]
    assert person.phrases() == ["I am cold."]


@pytest.mark.parametrize("fault", ["cut short", "flipped", "escaping", "later"])
def test_a_faulty_export_changes_nothing(wav, fault):
    old, new = Person("old"), Person("new")
    old.add_recording(wav(0), "a"), old.add_recording(wav(1), "b")
    content = bytearray(exported(old).getvalue())
    index = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("ownword.json"))
    content[len(content) * 3 // 4] ^= 1
    file = io.BytesIO(content[:-50] if fault == "cut short" else content)
    if fault in ("escaping", "later"):
        index["recordings"] = [index["recordings"][0] | {"id": "../../a"}]
        index["format_version"] += fault == "later"
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("ownword.json", json.dumps(index))
            archive.writestr("recordings/../../a.wav", wav(0))
    with pytest.raises(OwnwordError, match="upgrade" if fault == "later" else "damaged"):
        import_from(file, new)
    assert not new.recordings.items()


def test_being_killed_loses_nothing_that_was_confirmed(wav):
    sound, confirmed = wav(0), {"learn": [], "recordings": []}
    with Server() as server, ThreadPoolExecutor() as pool:

        def keep_sending(path):
            with contextlib.suppress(httpx.TransportError):
                for number in count(1):
                    text = "so " * number + "there"
                    server.ask(path, text if path == "learn" else sound + text.encode(), text=text)
                    confirmed[path].append(text)

        senders = [pool.submit(keep_sending, path) for path in confirmed]
        until(lambda: min(map(len, confirmed.values())) >= 3)
        server.kill()
        assert [sender.result() for sender in senders] == [None, None]
    person = Person("default")
    assert set(confirmed["learn"]) <= set(person.profile.messages())
    assert set(confirmed["recordings"]) <= {caption for caption, _, _ in recordings(person)}
    assert all(content == sound + text.encode() for text, _, content in recordings(person))


def test_being_killed_in_training_stops_it_and_keeps_the_model_in_use():
    person = Person("default")
    path = person.models.new_path("words")
    path.write_bytes((Path(__file__).parent / "data/format-2.ownword").read_bytes())
    person.models.adopt("words", path)
    person.add_writing("a.txt", "\n".join(sentences(3000)).encode(), None)
    with Server() as server:
        before = server.state(), server.suggest("the cat sees ")
        server.ask("training/train")
        until(lambda: server.state()["training"]["fraction"])
        (worker,) = server.workers()
        assert os.name == "nt" or worker.nice() == 19
        server.kill()
        until(lambda: has_ended(worker), seconds=10)
        server.start()
        assert (server.state(), server.suggest("the cat sees ")) == before
