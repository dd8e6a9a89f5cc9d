"""Speaking: voices, pronunciations and banked messages."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openai
import pytest
from conftest import run
from serving import Server
from speaking import as_if_fetched, played, sound_card, tiny_voice
from speech import hummed, save_wav

import ownword
from ownword import OwnwordError
from ownword.audio.files import read_sound
from ownword.profile import erasing
from ownword.profile.banking import clips_to_bank
from ownword.profile.person import Person
from ownword.profile.speaking import set_pronunciation
from ownword.profile.transfer import export_to, import_from
from ownword.synthesis.bank import Bank
from ownword.synthesis.piper import PiperVoice

RATE = 24_000


@pytest.fixture(scope="module")
def voice(tmp_path_factory):
    return tiny_voice(tmp_path_factory.mktemp("voice"))


@pytest.fixture
def spoken(monkeypatch):
    """The texts that reach Piper."""
    texts, speak = [], PiperVoice.speak
    monkeypatch.setattr(PiperVoice, "speak", lambda *given: texts.append(given[1]) or speak(*given))
    return texts


@pytest.fixture
def banked(tmp_path):
    save_wav(tmp_path / "old/I love you.wav", np.r_[hummed(0), hummed(1), hummed(0)])
    save_wav(tmp_path / "old/REC0007.WAV", hummed(2))
    (tmp_path / "old/REC0007.txt").write_text("Are you going, Zorblat?", "utf-16")
    return tmp_path / "old"


def pitch(sound):
    return round(np.abs(np.fft.rfft(sound, RATE)).argmax() / 10) * 10


@pytest.mark.parametrize("suffix", ["wav", "flac", "MP3", "opus", "aac"])
def test_the_command_saves_speech(voice, tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    assert run("say", "-", "-o", path, "--voice", voice, stdin="Hello there").returncode == 0
    expected = ownword.load_synthesiser(voice).synthesise("Hello there")
    assert len(sound := read_sound(path, 9, RATE)) == pytest.approx(len(expected), abs=RATE / 10)
    assert pitch(sound) == pitch(expected) == 350


def test_the_command_plays_each_line_at_a_speed_and_volume(voice, tmp_path):
    options = ["--voice", voice, "--speed", 2, "--volume", 0.5]
    run("say", "-", *options, stdin="Hello\n\nHello\n", env=sound_card(tmp_path))
    usual = ownword.load_synthesiser(voice).synthesise("Hello")
    assert len(played(tmp_path)) == pytest.approx(len(usual), abs=9)
    assert played(tmp_path).max() == pytest.approx(usual.max() / 2, rel=0.05)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("Ask SIOBHAN. It's Siobhan’s turn", ["Ask shiv awn.", "It's shiv awn’s turn"]),
        ("Dr. Ng\r\nis [[hɪə]]", ["Dr. [[ɪŋ]]", "is ((hɪə))"]),
        ("$1, £2.50 or €1,000,", ["1 dollar, 2 pounds 50 or 1,000 euros,"]),
        ("-5 or $2.25 million", ["-5 or 2.25 million dollars"]),
        (
            "word " * 5 + "more, " + "word " * 20,
            ["word " * 5 + "more,", "word " * 17 + "word", "word word"],
        ),
    ],
)
def test_what_the_voice_is_given(voice, spoken, text, parts):
    ways = {"Siobhan": "shiv awn", "ng": "[[ɪŋ]]"}
    ownword.load_synthesiser(voice, pronunciations=ways).synthesise(text)
    assert spoken == parts


def test_mistakes_are_explained_and_nothing_is_overwritten(voice, tmp_path):
    (tmp_path / "a.wav").write_text("mine")
    (tmp_path / "bad.onnx").write_text("junk"), (tmp_path / "bad.onnx.json").write_text("{}")
    for options, message in [
        ({"voice": "jhon"}, "no voice called jhon"),
        ({"voice": tmp_path / "none.onnx"}, "does not exist"),
        ({"voice": tmp_path / "bad.onnx"}, "is damaged, or is not a Piper voice"),
        ({"speed": 0}, "`speed` must be"),
        ({"volume": float("nan")}, "`volume` must be"),
        ({"pronunciations": {"Mary Ann": "x"}}, "is not one word"),
        ({"text": " ?! "}, "no words to say"),
        ({"text": "Hello. Привет"}, "only the Latin alphabet"),
        ({"text": "a " * 60_000}, "over 100,000 characters"),
        ({"name": "a.wav"}, "already exists"),
        ({"name": "a.txt"}, "end its name with .wav"),
    ]:
        text, path = options.pop("text", "Hello"), tmp_path / options.pop("name", "b.wav")
        with pytest.raises(OwnwordError, match=message):
            ownword.load_synthesiser(**{"voice": voice} | options).save(text, path)
    assert ((tmp_path / "a.wav").read_text(), (tmp_path / "b.wav").exists()) == ("mine", False)


def test_a_folder_is_banked_by_its_names_and_texts(banked):
    (
        save_wav(banked / "New Recording 3.wav", hummed(1)),
        save_wav(banked / "Hush.wav", np.zeros(9000)),
    )
    (banked / "Broken.mp3").write_text("junk")
    for _ in range(2):
        result = run("bank", banked, "--profile", "me")
    assert sorted(result.stdout.splitlines()) == ["Are you going, Zorblat?", "I love you"]
    for reason in ["3.wav has no text", "Hush.wav is silent", "Broken.mp3 is damaged"]:
        assert reason in result.stderr
    assert (len(Person("me").bank.items()), Person("me").recordings.items()) == (2, [])


def test_a_banked_message_is_played_for_its_own_words_alone(voice, banked, spoken):
    ownword.bank(banked, profile="me")
    synthesiser = ownword.load_synthesiser(voice, profile="me")
    own = synthesiser.synthesise("i LOVE you!")
    assert (pitch(own) % 130, len(own) / RATE) == (0, pytest.approx(1.6, abs=0.15))
    others = ["I love you?", "I love you not.", "Are you going, Zorblat."]
    for text in ["are you going zorblat", "Good night. I love you.", *others]:
        synthesiser.synthesise(text)
    assert spoken == ["Good night.", *others]


def test_marks_that_change_the_meaning_count(tmp_path):
    bank = Bank(
        (text, tmp_path) for text in ["Don't. Stop.", "No, more.", "No, thank you.", "1.5 ml"]
    )
    texts = ["Don't stop", "No more", "1 5 ml", "don't. stop", "no, more", "no thank you"]
    assert [bool(bank.file_for(text)) for text in texts] == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("01 Good_night (2)", "Good night"),
        ("5 more minutes", "5 more minutes"),
        ("Voice Memo 3", ""),
    ],
)
def test_a_files_name_gives_its_words(name, text):
    assert clips_to_bank(Path(f"{name}.m4a"))[0].text == text


def test_erasing_does_not_wait_for_an_upload():
    person = Person("me")
    with ThreadPoolExecutor(1) as pool, person.uploading("recordings") as folder:
        pool.submit(erasing.erase_deleted, person).result(30)
        assert folder.exists()


def test_the_bank_and_pronunciations_are_exported_and_erased(banked):
    ownword.bank(banked, profile="me")
    me, other = Person("me"), Person("other")
    set_pronunciation(me, "Zorblat", "zaw blat"), set_pronunciation(me, "Ng", "ing")
    export_to(export := io.BytesIO(), me)
    assert import_from(export, other).bank == 2
    assert (other.bank.items(), other.pronunciations.read()) == (
        me.bank.items(),
        me.pronunciations.read(),
    )
    other.profile.ban("zorblat"), erasing.erase_deleted(other)
    assert [item.caption for item in other.bank.items()] == ["I love you"]
    files = [path for path in other.folder.rglob("*") if path.is_file()]
    assert not any(b"zorblat" in path.read_bytes().lower() for path in files)
    import_from(export, other)
    assert other.pronunciations.read() == {"Ng": "ing"}


def test_an_export_in_format_3_opens_whole():
    path, person = Path(__file__).with_name("data") / "export-3.zip", Person("me")
    with path.open("rb") as file:
        import_from(file, person)
    (item,) = person.bank.items()
    assert (item.caption, person.pronunciations.read()) == ("I love you.", {"Ng": "ing"})
    assert person.bank.path(item.id).read_bytes() == zipfile.ZipFile(path).read(
        f"bank/{item.id}.wav"
    )


def test_openais_client_gets_speech_and_nothing_personal_without_the_key(banked, tmp_path):
    ownword.bank(banked, profile="default")
    with Server("--share-personal", env=as_if_fetched(tmp_path / "cache")) as server:

        def speech(key="none", **options):
            client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0)
            asked = {"model": "tts-1", "voice": "alloy", "input": "I love you"} | options
            return client.audio.speech.create(**asked).content

        assert pitch(read_sound(speech(), 9, RATE)) == 350
        usual, quick = (speech(response_format="pcm", speed=speed) for speed in (1, 2))
        assert (pitch(np.frombuffer(usual, "<i2")), round(len(usual) / len(quick))) == (350, 2)
        own = speech(Person("default").key(), model="personal", response_format="wav")
        assert pitch(read_sound(own, 9, RATE)) % 130 == 0
        for options, message in [
            ({"model": "personal"}, "is personal"),
            ({"voice": "john"}, "is not here yet"),
            ({"instructions": "Cheerfully"}, "instructions"),
            ({"input": ""}, "no words"),
        ]:
            with pytest.raises(openai.APIStatusError, match=message):
                speech(**options)


def test_an_uploaded_folder_cannot_write_outside_its_place(banked):
    with Server() as server:
        wav = (banked / "I love you.wav").read_bytes()
        answer = server.page.post("/page/bank-folder", files={"files": ("../key", wav)})
        assert "cannot name a file" in json.loads(answer.text)["error"]["message"]
        assert len(Person("default").key()) < 100
