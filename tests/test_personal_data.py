"""What the page keeps: that it is never lost, and can be moved."""

import contextlib
import io
import json
import os
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle
from pathlib import Path

import httpx2 as httpx
import numpy as np
import pytest
from conftest import run, sentences
from serving import Server, has_ended, until
from speech import hummed, save_wav, whistled

from ownword import OwnwordError
from ownword.audio.recordings import find_clips
from ownword.profile.person import Person
from ownword.profile.takes import add_take
from ownword.profile.transfer import Merged, export_to, import_from
from ownword.text.authorship import Authorship


@pytest.fixture
def wav(tmp_path):
    return lambda seed: save_wav(tmp_path / "a.wav", whistled("red", seed=seed)).read_bytes()


def exported(person):
    export_to(file := io.BytesIO(), person)
    return file


def recordings(person):
    store = person.recordings
    return {(i.caption, i.is_deleted, store.path(i.id).read_bytes()) for i in store.items()}


def test_a_recording_is_kept_as_it_came_and_deleting_is_undone(wav):
    person = Person("me")
    id = person.recordings.add(wav(0), "Yes, <b>please</b>")
    assert person.recordings.add(wav(0), "Yes, <b>please</b>") == id  # as when an answer is lost
    person.recordings.delete(person.recordings.add(wav(1), "No"))
    (clip,) = find_clips(person.clips(), dated=True)
    assert (clip.text, clip.audio.read_bytes()) == ("Yes, <b>please</b>", wav(0))
    assert clip.date
    person.recordings.delete(id)
    person.recordings.restore(id)
    person.recordings.erase_deleted()
    assert recordings(person) == {("Yes, <b>please</b>", False, wav(0))}
    assert len(list(person.recordings.folder.rglob("*.*"))) == 3  # it, its text and the bin


def test_writing_keeps_only_the_persons_own_words_and_no_secrets(home):
    person = Person("me")
    chat = "1/2/26, 9:00 - Ana: Ring 4821 Zorblat\n1/2/26, 9:01 - Bo: Quuxify\n" * 2
    with pytest.raises(OwnwordError, match=r"\.\./chat\.txt"):
        person.add_writing("../chat.txt", chat.encode(), Authorship())
    person.add_writing("../chat.txt", chat.encode("utf-16"), Authorship("Ana"))
    assert person.word_counts()["Zorblat"] == 2
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"4821" not in stored
    assert b"Quuxify" not in stored


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_only_its_owner_can_read_any_of_it(home, wav):
    person = Person("me")
    person.recordings.add(wav(0), "a"), person.phrases.save(["a"])
    person.add_writing("a.txt", b"some words", Authorship()), person.key()
    assert not [p for p in [home, *home.rglob("*")] if stat.S_IMODE(p.stat().st_mode) & 0o077]


def test_a_repeated_or_newer_export_counts_once():
    person, older = Person("me"), "1/2/26, 9:00 - Ana: Hello Zorblat\n1/2/26, 9:01 - Bo: Hi\n"
    exports = [older, older, older + "2/2/26, 9:00 - Ana: Goodbye\n"]
    added = [person.add_writing("chat.txt", each.encode(), Authorship("Ana")) for each in exports]
    assert [learnt.words for learnt in added] == [2, 0, 1]
    assert person.lines() == ["Hello Zorblat", "Goodbye"]


def test_a_take_is_judged_at_once_and_only_a_good_one_replaces_another(tmp_path):
    person = Person("me")

    def take(sound, replaces=None):
        return add_take(
            person,
            person.recordings,
            save_wav(tmp_path / "a.wav", sound).read_bytes(),
            "Yes, please.",
            replaces,
        )

    first = take(hummed(1)).id
    click, rustle = hummed(0) * 1, hummed(0) * np.repeat([1, 9, 9, 1], 4000)
    click[4000] = 0.5
    for sound, why in [
        (hummed(0), "silent"),
        (click, "only a click"),
        (np.tile(hummed(2), 22), "over 30"),
    ]:
        with pytest.raises(OwnwordError, match=why):
            take(sound, first)
    assert [take(sound, first).id for sound in (hummed(0.3), rustle)] == [first, first]
    second = take(hummed(0.9), first).id
    assert [item.id for item in person.recordings.kept()] == [second]


def test_two_servers_on_one_profile_lose_nothing_and_follow_the_commands():
    with Server() as one, Server() as other, ThreadPoolExecutor(4) as pool:
        phrases = [f"phrase {number}" for number in range(200)]
        list(
            pool.map(
                lambda server, text: server.ask("phrases/save", text), cycle([one, other]), phrases
            )
        )
        assert sorted(each["text"] for each in one.state()["phrases"]) == sorted(phrases)
        run("learn", "Please call Zorblat", "--profile", "default")
        assert "Zorblat" in one.suggest("call zorb")
        run("forget", "Zorblat", "--profile", "default")
        assert "Zorblat" not in one.suggest("call zorb")


def test_going_back_and_training_keeps_the_newer_model():
    models, paths = Person("me").models, []
    for _ in range(3):
        paths.append(models.new_path("words"))
        paths[-1].write_bytes((Path(__file__).parent / "data/format-2.ownword").read_bytes())
        models.adopt("words", paths[-1])
        models.swap("words")
    assert all(path.exists() for path in paths)
    assert models.current("words") == paths[1]


def test_the_models_of_a_profile_in_format_1_stay_as_they_were():
    models, outcome = (
        Person("me").models,
        {"before": 1, "after": 2, "words": 3, "is_reliable": False},
    )
    listed = [
        {"file": f"words-{name}.ownword", "outcome": outcome, "is_newest": name == "b"}
        for name in "ab"
    ]
    notes = {"words": listed, "voice": [None, listed[1] | {"file": "voice-c.ownword"}]}
    (models.folder / "in-use.json").write_text(json.dumps(notes))
    assert (models.current("words").name, models.current("voice")) == ("words-a.ownword", None)
    models.swap("words"), models.swap("voice")
    assert [models.current(kind).stem for kind in ("words", "voice")] == ["words-b", "voice-c"]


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
    old.recordings.add(wav(0), "shared"), new.recordings.add(wav(0), "shared, mended")
    old.recordings.delete(old.recordings.add(wav(1), "binned"))
    old.recordings.add(wav(2), "só here"), old.add_writing("a.md", b"# Dear Quux", Authorship())
    for person, texts in [
        (old, ["hello", "hello", "call Zorblat"]),
        (new, ["hello", "ring Blorft"]),
    ]:
        for text in texts:
            person.profile.add(text)
    old.profile.ban("Blorft"), new.profile.erase_words({"zorblat"})
    old.phrases.save(["a", "b"]), new.phrases.save(["b", "c"])
    for person, settings in [(old, {"dwell": True, "keyboard": True}), (new, {"dwell": False})]:
        with person.settings.changing() as stored:
            stored |= settings
    model = old.models.new_path("words")
    model.write_bytes((Path(__file__).parent / "data/format-2.ownword").read_bytes())
    old.models.adopt("words", model)

    assert import_from(exported(old), new) == Merged(
        recordings=2, writing=1, bank=0, messages=2, models=1
    )
    assert import_from(exported(old), new) == Merged(0, 0, 0, 0, 0)
    assert recordings(new) == {
        ("shared, mended", False, wav(0)),
        ("binned", True, wav(1)),
        ("só here", False, wav(2)),
    }
    assert new.word_counts() == {"hello": 2, "ring": 1, "call": 1, "Dear": 1, "Quux": 1}
    assert new.profile.texts()[:2] == ["hello", "ring Blorft"]  # banned now, but not erased
    assert new.phrases.texts() == ["b", "c", "a"]
    assert new.settings.read() == {"dwell": False, "keyboard": True}
    assert new.models.current("words").read_bytes() == model.read_bytes()


@pytest.mark.parametrize("version", [1, 2])
def test_an_export_of_each_format_imports(version):
    """Never regenerate these files."""
    with (Path(__file__).parent / f"data/export-{version}.zip").open("rb") as file:
        assert import_from(file, person := Person("me")) == Merged(2, 1, 0, 1, 0)
    assert [item.caption for item in person.recordings.kept()] == ["Yes, please."]
    assert person.phrases.texts() == ["I am cold."]


@pytest.mark.parametrize("fault", ["cut short", "flipped", "escaping", "later"])
def test_a_faulty_export_changes_nothing(wav, fault):
    old, new = Person("old"), Person("new")
    old.recordings.add(wav(0), "a"), old.recordings.add(wav(1), "b")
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
                    text = f"so {number % 999}"
                    server.ask(path, text if path == "learn" else sound + text.encode(), text=text)
                    confirmed[path].append(text)

        senders = [pool.submit(keep_sending, path) for path in confirmed]
        until(lambda: min(map(len, confirmed.values())) >= 3)
        server.kill()
        assert [sender.result() for sender in senders] == [None, None]
    person = Person("default")
    assert set(confirmed["learn"]) <= set(person.profile.texts())
    assert set(confirmed["recordings"]) <= {caption for caption, _, _ in recordings(person)}
    assert all(content == sound + text.encode() for text, _, content in recordings(person))


def test_being_killed_in_training_stops_it_and_keeps_the_model_in_use():
    person = Person("default")
    path = person.models.new_path("words")
    path.write_bytes((Path(__file__).parent / "data/format-2.ownword").read_bytes())
    person.models.adopt("words", path)
    person.add_writing("a.txt", "\n".join(sentences(3000)).encode(), Authorship())
    with Server() as server:
        before = server.state()["models"], server.suggest("the cat sees ")
        server.ask("training/train")
        until(lambda: server.state()["training"]["fraction"])
        (worker,) = server.workers()
        assert os.name == "nt" or worker.nice() == 19
        server.kill()
        until(lambda: has_ended(worker), seconds=10)
        server.start()
        assert (server.state()["models"], server.suggest("the cat sees ")) == before
