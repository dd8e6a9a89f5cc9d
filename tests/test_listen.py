"""Live speech: where phrases end, what is repeated, and the ways in and out."""

import json
import math
import os
import shutil
import subprocess

import numpy as np
import pytest
from conftest import COMMAND, run
from serving import until
from speaking import played, sound_card, tiny_voice
from speech import hummed, save_wav, whistled

import ownword
from ownword import Event, OwnwordError
from ownword.audio.encoding import encoded
from ownword.audio.mel import RATE
from ownword.audio.resampling import resampled
from ownword.voice.recogniser import Word
from ownword.voice.repeating import Repeater
from ownword.voice.streaming import LiveTranscriber


def quiet(seconds, seed=0):
    return np.random.default_rng(seed).normal(0, 0.002, round(seconds * RATE)).astype(np.float32)


def talk(*parts):
    """Phrases, and seconds of quiet."""
    return np.concatenate([whistled(p) if isinstance(p, str) else quiet(p) for p in parts])


def follow(voice, sound, block=640, end_chance=lambda _: 1, own=(0, 0, ""), **options):
    """Each event, with the time at which it came. The computer speaks in the span `own`."""
    transcriber, events = LiveTranscriber(voice, None, end_chance, **options), []
    for start in range(0, len(sound), block):
        own_speech = own[2] * (own[0] <= start / RATE < own[1])
        heard = transcriber.feed(sound[start : start + block], own_speech)
        events += [((start + block) / RATE, event) for event in heard]
    return events + [(math.inf, event) for event in transcriber.finish()]


def finals(events):
    return [event.text or event.event for _, event in events if event.event != "partial"]


@pytest.mark.parametrize("block", [333, 640, 10 * RATE])
def test_phrases_are_the_same_however_the_sound_arrives(base, block):
    sound = talk("red blue", 2, "green", 9, "black red")
    assert finals(follow(base, sound, block)) == ["Red blue.", "Green.", "Black red."]


def test_text_comes_while_speaking_and_the_last_word_needs_no_work(base, monkeypatch):
    sound, hearings, hear = talk(1, "red blue green black", 3), [], ownword.Voice.transcript
    monkeypatch.setattr(ownword.Voice, "transcript", lambda *a: hearings.append(a) or hear(*a))
    (first, early), *_, (ready, partial), (end, final) = follow(base, sound)
    stopped = len(sound) / RATE - 3.14
    assert (early.event, early.text[:3], first < stopped) == ("partial", "Red", True)
    assert (partial.text, final.text) == ("Red blue green black.",) * 2
    assert (ready - stopped < 0.4, end - stopped) == (True, pytest.approx(1.2, abs=0.08))
    assert len(hearings[-1][1]) / RATE == pytest.approx(final.end - final.start, abs=0.01)
    assert final.end < ready + 0.01


def test_a_quiet_voice_is_heard_as_a_loud_one_is(base):
    assert finals(follow(base, talk(1, "red blue", 2) / 100)) == ["Red blue."]


def test_a_fan_neither_holds_a_phrase_open_nor_makes_one(base):
    rumble = np.convolve(quiet(20, seed=1), np.hanning(200), "same")
    sound = talk(8, "red blue", 20)[: len(rumble)] + rumble * (
        1 + np.sin(np.arange(len(rumble)) / 3000) / 4
    )
    ((time, event),) = [each for each in follow(base, sound) if each[1].event != "partial"]
    assert (event.event, time < 10.5) == ("text", True)


@pytest.mark.parametrize("block", [640, 10 * RATE])
def test_clatter_does_not_hold_a_phrase_open(base, monkeypatch, block):
    heard = ownword.Transcript("Red.", [Word("Red.", 1.0, 1.3)])
    monkeypatch.setattr(ownword.Voice, "transcript", lambda *_: heard)
    clatter = quiet(20) * np.where(np.arange(20 * RATE) % 4000 < 800, 50, 1)
    events = follow(base, np.r_[talk(1, "red"), clatter], block)
    assert next(event.end for _, event in events if event.event == "text") < 7


def test_a_gap_in_the_sound_does_not_make_the_room_a_voice(base):
    """A microphone gives zeros as it starts, or when the computer is busy."""
    gap = np.zeros(1000, np.float32)
    sound = np.r_[gap, talk(1, "red", 0.4), gap, talk(1.5, "blue", 0.4), gap, quiet(2)]
    assert finals(follow(base, sound)) == ["Red.", "Blue."]


def test_a_sentence_stays_whole_across_long_pauses(base, monkeypatch):
    # Whistles have no pitch, and the tiny base times them too badly to tell them from clatter.
    monkeypatch.setattr("ownword.voice.streaming._ends_in_noise", lambda *_: False)
    sound = talk("red", 1.7, "blue", 1.1, "green", 1.9, "black", 4, "green red", 1.5, "red blue")
    heard = follow(base, sound, end_chance=lambda text: float(" " in text))
    assert finals(heard) == ["Red blue green black.", "Green red.", "Red blue."]


def test_a_held_button_ends_a_phrase_only_when_it_is_let_go(base):
    assert finals(follow(base, talk("red", 6, "blue", 1), pause=math.inf)) == ["Red blue."]


def test_speech_without_words_is_pointed_out(base, monkeypatch):
    monkeypatch.setattr(ownword.Voice, "transcript", lambda *_: ownword.Transcript("", []))
    assert finals(follow(base, np.r_[hummed(1), talk(3, "red", 3)])) == ["unclear"]


@pytest.mark.parametrize("lag", [0, 0.5])
def test_the_computers_own_speech_is_never_written_down(base, lag):
    sound = talk(1 + lag, "red blue", 2, "green", 2)
    assert finals(follow(base, sound, own=(1, 1.9, "Red blue."))) == ["Green."]


def test_words_said_meanwhile_are_never_dropped_without_a_sign(base):
    assert finals(follow(base, talk(1, "red green black", 3), own=(1, 2, "Red."))) == ["missed"]
    long = (1, 2, "One two three four five six seven eight.")  # through an earphone
    assert finals(follow(base, talk(1, "red", 3), own=long)) == ["missed"]
    *_, (_, rest) = follow(base, talk(1, "red green black", 1, "blue", 3), own=(1, 2, "Red."))
    assert (rest.text, rest.is_whole) == ("Blue.", False)
    sound = talk(1, "red", 0.5, "green black blue red", 3)
    assert not [each for _, each in follow(base, sound, own=(1, 1.5, "Red."))][-1].is_whole


def test_a_doubtful_phrase_is_repeated_only_after_a_yes():
    def said(*phrases):
        events = [
            Event("text", text.strip("~"), at, at + 1, [0] * ("~" in text)) for at, text in phrases
        ]
        return [event.text for event in Repeater().answered(events) if event.event == "say"]

    assert said((0, "Hello."), (3, "Yes.")) == ["Hello.", "Yes."]
    assert said((0, "~Hello."), (3, "Yes."), (6, "Yes.")) == ["Hello.", "Yes."]
    assert said((0, "~Hello."), (3, "No."), (6, "Yes.")) == ["Yes."]
    assert said((0, "~Hello."), (3, "Water.")) == ["Water."]
    assert said((0, "~Hello."), (3, "~Yes.")) == []
    assert said((0, "~Hello."), (30, "Yes.")) == ["Yes."]


@pytest.mark.parametrize("kind", ["wav", "pcm"])
def test_a_pipe_is_answered_phrase_by_phrase(parakeet, kind):
    sound = encoded(resampled(talk("red blue", 4, "green", 4), RATE, 22_050), 22_050, kind)
    command = [*COMMAND, "listen", "-", "--json", "--recogniser", parakeet, "--rate", "22050"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        events = map(json.loads, process.stdout)
        for part, text in [(sound[:200_001], "Red blue."), (sound[200_001:], "Green.")]:
            process.stdin.write(part), process.stdin.flush()
            assert next(each["text"] for each in events if each["event"] == "text") == text
        process.stdin.close()
    assert process.returncode == 0


def test_the_microphone_is_repeated_until_it_is_unplugged(parakeet, tmp_path):
    voice, env = tiny_voice(tmp_path), sound_card(tmp_path, talk(1, "red blue", 4))
    result = run("listen", "--repeat", "--voice", voice, "--recogniser", parakeet, env=env)
    assert (result.stdout, result.returncode) == ("Red blue.\n", 2)
    assert "the microphone cannot be used (unplugged)" in result.stderr
    np.testing.assert_equal(
        played(tmp_path), ownword.load_synthesiser(voice).synthesise("Red blue.")
    )


@pytest.mark.skipif(not all(map(shutil.which, ["Xvfb", "xterm", "xdotool"])), reason="needs X")
def test_dictation_reaches_a_real_window(parakeet, tmp_path):
    clip, typed = save_wav(tmp_path / "a.wav", talk("red blue", 4, "green")), tmp_path / "typed"
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = {"DISPLAY": f":{screen.stdout.readline().strip()}", "WAYLAND_DISPLAY": ""}
            shell = ["xterm", "-geometry", "400x200+0+0", "-e", "sh", "-c", "stty raw; cat > typed"]
            subprocess.Popen(shell, cwd=tmp_path, env=os.environ | env)  # it ends with its screen
            until(typed.exists)
            assert not run("listen", clip, "--type", "--recogniser", parakeet, env=env).returncode
            assert until(lambda: typed.read_text() == "Red blue. Green. ", 10)
        finally:
            screen.terminate()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pause": 0}, "`pause` must be from 0.3 to 10"),
        ({"rate": 8000}, "is for raw samples"),
        ({"source": b"junk"}, "is damaged"),
        ({"source": [np.zeros(9, np.int16)]}, "give one channel of floats"),
    ],
)
def test_mistakes_are_explained(base, options, message):
    with pytest.raises(OwnwordError, match=message):
        list(ownword.listen(**{"source": quiet(1), "voice": base} | options))
