import json
import shutil
import tracemalloc
import wave

import av
import numpy as np
import pytest
from conftest import run
from speech import hummed, save_clips, save_wav, texts, tiny_parakeet, whistled, written

import ownword
from ownword import OwnwordError, Transcript
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE
from ownword.audio.vad import pieces_of, speech_in
from ownword.voice.biasing import Biasing
from ownword.voice.recogniser import Heard, Recogniser, Span, Word, _is_noise, _words
from ownword.voice.search import Search, Token

TEXT = "red blue green"


def encoded(path, sound, codec, rate, layout):
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
        frame.rate = RATE
        file.mux(stream.encode(frame) + stream.encode(None))
    return path


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_s16le", 8000, "mono"),
        ("a.WAV", "pcm_s24le", 96_000, "5.1"),
        ("a.flac", "flac", 44_100, "stereo"),
        ("a.mp3", "libmp3lame", 22_050, "stereo"),
        ("a.m4a", "aac", 44_100, "mono"),
        ("a.ogg", "libopus", 48_000, "mono"),
        ("rec: ö.webm", "libopus", 48_000, "stereo"),
    ],
)
def test_every_format_gives_the_same_sound(tmp_path, name, codec, rate, layout):
    sound = whistled(TEXT)
    read = read_sound(encoded(tmp_path / name, sound, codec, rate, layout), 10)
    assert abs(len(read) - len(sound)) < 0.1 * RATE
    spectra = [np.abs(np.fft.rfft(each, 2 * RATE)) for each in (read, sound)]
    assert np.corrcoef(*spectra)[0, 1] > 0.95


def test_a_path_its_content_and_its_samples_are_heard_alike(base, tmp_path):
    path = save_wav(tmp_path / "a.wav", whistled(TEXT))
    for audio in (path, str(path), path.read_bytes(), whistled(TEXT).astype(float)):
        assert base.transcribe(audio) == written(TEXT)


def test_neighbours_change_nothing(base):
    sounds = [whistled(text, shift=1.2) for text in texts(12)]
    assert base.transcribe(sounds) == [base.transcribe(sound) for sound in sounds]


def test_silence_and_steady_noise_give_no_words(base):
    time, white = np.arange(5 * RATE) / RATE, np.random.default_rng(0).normal(0, 0.1, 5 * RATE)
    rumble = np.convolve(white, np.ones(40) / 10, "same")
    sounds = [0 * time, white, rumble, 0.3 * np.sin(2 * np.pi * 400 * time), time[:0], white[:90]]
    assert base.transcribe(sounds) == [""] * len(sounds)


@pytest.mark.parametrize(
    ("pieces", "chance", "is_noise"),
    [([" Yeah"], 0.3, True), ([" Yeah"], 0.9, False), ([" No"], 0.1, False), ([], 1, True)],
)
def test_a_doubtful_filler_alone_is_taken_for_a_noise(pieces, chance, is_noise):
    tokens = [Token(piece, 0, 1, np.log(chance)) for piece in pieces] + [Token(".", 1, 1, -3)]
    beep = speech_in(whistled("green"))
    assert _is_noise(tokens, beep, None) == is_noise
    assert _is_noise(tokens, beep, Biasing(["yeah"], lambda _: 5)) == (not pieces)
    assert _is_noise(tokens, speech_in(hummed(0.2)), None) == (not pieces)


def test_sound_that_gives_no_words_is_heard_again_and_then_pointed_out(base, monkeypatch, caplog):
    sound, tries = np.r_[hummed(0.5), whistled("red")], []

    def deaf_to_humming(_, speeches, *__):
        tries.extend(len(speech.sound) / RATE for speech in speeches)
        return {
            each: Heard([Word("Red.", 1.6, 1.8)] * (each.seconds(999) > 1.6), [])
            for each in speeches
        }

    monkeypatch.setattr(Recogniser, "_words_in", deaf_to_humming)
    (transcript,) = base.transcripts([sound])
    assert transcript.unclear == [Span(pytest.approx(0.5, abs=0.1), pytest.approx(1, abs=0.1))]
    assert tries[1:] == [pytest.approx(0.8, abs=0.1)]  # with the quiet before it, and none after
    assert base.transcribe(sound) == "Red."
    assert "No words could be made out in the recording from 0.5 to 1.0 s" in caplog.text


def test_an_inverted_channel_cancels_nothing(tmp_path):
    sound = whistled(TEXT)
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.c_[sound, -sound] * 32767).astype("<i2").tobytes())
    np.testing.assert_allclose(read_sound(tmp_path / "a.wav", 9), sound, atol=1e-3)


@pytest.mark.parametrize("stated", [0, 9000, None])
def test_a_wav_is_read_to_the_end_of_its_sound_and_no_further(tmp_path, stated):
    sound = whistled(TEXT)
    wav = save_wav(tmp_path / "a.wav", sound).read_bytes()
    tags = b"LIST" + (4000).to_bytes(4, "little") + b"INFO" + bytes(3996)
    wav = wav + tags if stated is None else wav[:40] + stated.to_bytes(4, "little") + wav[44:]
    np.testing.assert_allclose(read_sound(wav, 9), sound, atol=1e-3)


def test_every_track_is_heard(base, tmp_path):
    with av.open(tmp_path / "a.mkv", "w") as file:
        tracks = [file.add_stream("flac", RATE, layout="mono") for _ in range(2)]
        for track, sound in zip(tracks, [np.zeros(900, np.float32), whistled(TEXT)], strict=True):
            frame = av.AudioFrame.from_ndarray(sound[None], "flt", "mono")
            frame.rate, frame.pts = RATE, 0
            file.mux(track.encode(frame) + track.encode(None))
    np.testing.assert_allclose(read_sound(tmp_path / "a.mkv", 9), whistled(TEXT) / 2, atol=1e-3)


def test_long_pauses_are_shortened_and_times_are_kept(base):
    sound = whistled(TEXT, pause=7)
    assert base.transcribe(sound) == written(TEXT)
    (piece,) = pieces_of([sound])
    assert len(piece.sound) < 3 * RATE
    for frame in (0, 100, 200):
        start = round(piece.seconds(frame) * RATE)
        np.testing.assert_equal(piece.sound[160 * frame :][:160], sound[start:][:160])


def test_an_hour_is_cut_between_words_in_bounded_memory():
    phrase = whistled("red blue green black", pause=0.3)
    tracemalloc.start()
    edges, frames = [], 0
    for piece in pieces_of(phrase for _ in range(3600 * RATE // len(phrase))):
        assert len(piece.sound) <= 30 * RATE
        edges.append(np.abs(piece.sound[-400:]).max())
        frames += len(piece.frames)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert max(edges) < 0.02
    assert frames == pytest.approx(360_000, rel=0.01)
    assert peak < 80e6


@pytest.mark.parametrize(
    ("audio", "message"),
    [
        (b"not a recording", "is damaged, or is not WAV"),
        (b"", "is damaged"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.wav\n", "is damaged"),
        ("missing.wav", "cannot read missing.wav"),
        (np.zeros((2, 800)), "give one channel"),
        (np.zeros(800, np.int16), "give one channel of floats"),
        (np.full(8000, np.nan), "NaN"),
    ],
)
def test_bad_audio_is_explained(base, audio, message):
    with pytest.raises(OwnwordError, match=message):
        base.transcribe(audio)


def test_the_command_reads_folders_and_goes_on_past_a_damaged_file(parakeet, tmp_path):
    folder = save_clips(tmp_path, [TEXT, "black", "green red"])
    (folder / "1.wav").write_bytes(b"RIFF")
    result = run("transcribe", folder, "--recogniser", parakeet, "--json")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(row["file"], row["text"]) for row in rows] == [
        (str(folder / "0.wav"), written(TEXT)),
        (str(folder / "2.wav"), "Green red."),
    ]
    assert [set(word) for word in rows[1]["words"]] == [{"text", "start", "end", "confidence"}] * 2
    assert (result.returncode, result.stderr.count("1.wav is damaged")) == (2, 1)
    assert run("transcribe", folder / "2.wav", "--recogniser", parakeet).stdout == "Green red.\n"


def test_evaluate_normalises_both_sides_and_lists_the_worst_first(base, parakeet, tmp_path):
    folder = save_clips(tmp_path, [TEXT, "black", "green red"])
    (folder / "0.txt").write_text("RED, blue -- green!")
    (folder / "2.txt").write_text("Green, blue and red")
    result = base.evaluate(folder)
    assert (result.errors, result.words, result.wer) == (2, 8, 25)
    assert result.clips[0].file == str(folder / "2.wav")
    assert (
        json.loads(run("evaluate", folder, "--recogniser", parakeet, "--json").stdout)["wer"] == 25
    )
    assert "heard  Green red." in run("evaluate", folder, "--recogniser", parakeet).stdout


def test_options_for_the_other_kind_of_data_are_refused(corpus, tmp_path):
    assert (
        "--speaker does not apply to a language model"
        in run("evaluate", corpus, "--speaker", "a").stderr
    )
    folder = save_clips(tmp_path, ["red"])
    assert "does not apply to a voice" in run("evaluate", folder, "--keystrokes").stderr


def test_a_listed_phrase_earns_its_bonus_only_if_it_is_finished():
    biasing = Biasing(["Zoë", "turn me over", "hand"], lambda word: 12 if word == "hand" else 25)
    assert 0 < biasing.bonus(" ask Zo") < biasing.bonus(" ask Zoe,") == 5
    assert biasing.bonus(" ask Zoey") == biasing.bonus(" Zo\n") == 0
    assert biasing.bonus(" Turn me") > 0 == biasing.bonus(" Turn me.\n")
    assert biasing.bonus(" turn me over, Zoe.\n") == 20
    assert biasing.bonus(" my hand\n") == 1
    assert biasing.spelt("zoe's zoe, Turn") == "zoe's Zoë, Turn"


def test_a_list_respells_rare_words_alone():
    biasing = Biasing(["Will", "Scratch McKay"], lambda word: 12 if word.lower() == "will" else 30)
    assert biasing.spelt("I will scratch mckay") == "I will scratch McKay"
    assert (
        Biasing(["edaravone"], lambda _: 30).spelt("EdaraVone, Edaravone") == "edaravone, Edaravone"
    )


def test_a_damaged_end_or_a_join_loses_nothing_else(tmp_path, caplog):
    sound = np.tile(whistled(TEXT), 5)
    flac = encoded(tmp_path / "a.flac", sound, "flac", RATE, "mono").read_bytes()
    assert len(read_sound(flac[:-101], 99)) > len(sound) - RATE / 2
    assert "damaged in places" in caplog.text
    parts = [(22_050, "mono"), (32_000, "stereo")]
    mp3s = [encoded(tmp_path / "a.mp3", sound, "libmp3lame", *part).read_bytes() for part in parts]
    assert len(read_sound(b"".join(mp3s), 99)) == pytest.approx(2 * len(sound), rel=0.03)


def test_a_stray_recording_among_texts_does_not_make_them_speech(tmp_path):
    (tmp_path / "chat.txt").write_text("Hello there")
    save_wav(tmp_path / "note.wav", whistled("red"))
    assert "perplexity" in json.loads(run("evaluate", tmp_path, "--json").stdout)


def test_words_decide_what_the_sound_leaves_open(base):
    unclear = [whistled("green", shift) for shift in np.linspace(1.2, 1.7, 40)]

    def greens(**options):
        return sum(text.lower() == "green." for text in base.transcribe(unclear, **options))

    assert greens(words=["green"]) > greens(words=["blue"])
    assert base.transcribe(whistled(TEXT), words=["black"]) == written(TEXT)


def searched(steps, words):
    """With a recogniser that has these chances of each token, one step after another."""
    spellings = [*dict.fromkeys(token for step in steps for token in step), ""]
    table = np.log([[step.get(token, 1e-12) for token in spellings] for step in steps])

    def predictor(tokens, state):
        return np.zeros((len(tokens), 1)), state

    def joint(step, predicted):
        return table[step[0]].repeat(len(predicted), 0), np.tile([0, 1], (len(predicted), 1))

    predictor.read, predictor.initial_state = predictor, lambda: np.zeros((1, 1))
    search = Search(predictor, joint, spellings, Biasing(words, lambda _: 45))
    reading = search.best(np.arange(len(steps))[:, None])
    heard = Heard(_words(reading.tokens, speech_in(hummed(1))), [], reading.others)
    return Transcript.of([heard], str)


def test_doubtful_words_are_marked_and_other_readings_offered():
    steps = [{" I": 1}, {" want": 0.8, " won't": 0.2}, {" some": 1}, {" more": 1}]
    heard = searched([*steps, {" Tea": 0.3, " tea": 0.35, " pie": 0.34}, {".": 1}], [])
    assert (heard.text, heard.doubtful) == ("I want some more tea.", [1, 4])
    assert heard.alternatives == ["I want some more pie.", "I won't some more tea."]


def test_half_of_a_listed_word_does_not_push_out_what_was_said():
    steps = [{" a": 1}, {" back": 0.9, " baclo": 0.05}, {" rub": 1}]
    assert searched(steps, ["baclofen"]).text == "a back rub"
    assert searched([*steps[:2], {"fen": 1}], ["baclofen"]).text == "a baclofen"


def test_a_language_model_steers_towards_its_own_words(english, base, parakeet, tmp_path):
    profile = ownword.load(profile="me")
    profile.learn("Is it time for my riluzole from Mytholmroyd\nThe enviornment here is nice")
    assert profile.own_words() == ["riluzole", "Mytholmroyd"]
    plain, own = (Biasing(model, lambda _: 40) for model in (english, profile))
    assert own.bonus(" Time for my riluzole.\n") > plain.bonus(" Time for my riluzole.\n") + 10
    assert plain.fluency(" A glass of water\n") > plain.fluency(" A glass of waiter\n")
    assert plain.fluency(" A glass of wa") > plain.fluency(" A glass of zx")
    assert plain.fluency(" The ") > plain.fluency(" Water ")
    assert plain.fluency(" The.\n") < plain.fluency(" Water.\n")
    asked = plain.following("Would you like tea or cocoa?")
    assert asked.fluency(" Cocoa please\n") > plain.fluency(" Cocoa please\n") + 1
    clip = save_wav(tmp_path / "a.wav", whistled(TEXT))
    (tmp_path / "names.txt").write_text("BLUE\n")
    english.save(tmp_path / "english")
    for words, heard in [("names.txt", written(TEXT)), ("english", written(TEXT))]:
        result = run("transcribe", clip, "--recogniser", parakeet, "--words", tmp_path / words)
        assert result.stdout == heard + "\n"


def test_a_base_is_converted_once_and_again_if_that_is_damaged(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("OWNWORD_CACHE", str(tmp_path / "cache"))
    tiny_parakeet(tmp_path / "base", seed=2)
    voice = ownword.load_voice(recogniser=tmp_path / "base")
    heard = voice.transcribe(whistled(TEXT))
    voice.save(tmp_path / "voice")
    assert ownword.load(tmp_path / "voice").base.recogniser is voice.base.recogniser
    del voice
    (converted,) = (tmp_path / "cache").glob("*.ownword")
    converted.write_bytes(converted.read_bytes()[:-9])
    assert ownword.load_voice(recogniser=tmp_path / "base").transcribe(whistled(TEXT)) == heard
    assert "being made again" in caplog.text
    shutil.rmtree(tmp_path / "base")
    assert ownword.load(tmp_path / "voice").transcribe(whistled(TEXT)) == heard
    converted.unlink()
    with pytest.raises(OwnwordError, match="made for base; name its folder with `recogniser`"):
        ownword.load(tmp_path / "voice").transcribe(whistled(TEXT))


def test_a_folder_that_holds_no_base_is_not_taken_for_a_name_to_download(tmp_path):
    with pytest.raises(OwnwordError, match="is not a Parakeet TDT model"):
        ownword.load_voice(recogniser="nvidia/parakeet")


def test_a_refused_download_is_one_line(tmp_path):
    clip = save_wav(tmp_path / "a.wav", whistled(TEXT))
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "OWNWORD_CACHE": str(tmp_path)}
    result = run("transcribe", clip, env=offline)
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("ownword: cannot download nvidia/parakeet")
