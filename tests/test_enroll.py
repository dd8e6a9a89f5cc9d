import json
import signal
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import run
from speakers import errors
from speech import BANDS, save_clips, texts, tiny_parakeet, whistled, written

import ownword
from ownword import OwnwordError
from ownword.audio.mel import log_mel
from ownword.audio.recordings import find_clips
from ownword.training.device import CPU
from ownword.training.export import weights_of
from ownword.voice.adapters import Adapters, adaptation_loss, frozen_base
from ownword.voice.base import PUBLISHED
from ownword.voice.batches import RehearsalBatches, Spectrogram
from ownword.voice.data import usable_utterances
from ownword.voice.prompts import Prompt, hard_sounds, prompts
from ownword.voice.spelling import Speller
from ownword.voice.streaming import LiveTranscriber

ACCENT = 1.3


def spoken(count, shift=ACCENT, seed=0):
    return [
        (whistled(text, shift, seed=seed + n), text) for n, text in enumerate(texts(count, seed))
    ]


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return save_clips(tmp_path_factory.mktemp("clips"), texts(40), ACCENT)


@pytest.fixture(scope="module", autouse=True)
def ordinary_whistles():
    """English means nothing to the tiny base, so it rehearses its own language."""
    with pytest.MonkeyPatch.context() as patch:
        ordinary = [(sound, written(text)) for sound, text in spoken(40, shift=1, seed=500)]
        patch.setattr("ownword.voice.batches.ordinary_speech", lambda: ordinary)
        patch.setattr("ownword.voice.train._RATE", 4e-3)  # the tiny base is slow to move
        yield


@pytest.fixture(scope="module")
def voice_path(clips, base, tmp_path_factory):
    path = tmp_path_factory.mktemp("voice") / "me.ownword"
    ownword.enroll(clips, path, base=base, seed=0)
    return path


def test_the_command_reports_errors_before_and_after(clips, parakeet, tmp_path):
    result = run("enroll", clips, "--recogniser", parakeet, "--minutes", 0.01, cwd=tmp_path)
    report = ownword.load(tmp_path / f"{clips.name}.ownword").enrolment
    assert f"{report.wer_before:.1f}% before, {report.wer_after:.1f}% after" in result.stdout


def test_a_voice_hears_its_speaker_better(voice_path, base):
    voice, unseen = ownword.load(voice_path), spoken(120, seed=100)
    assert voice.evaluate(unseen).errors < 0.8 * base.evaluate(unseen).errors
    assert voice.evaluate(spoken(40, shift=1, seed=100)).wer < 10
    report = voice.enrolment
    assert (report.clips, report.held_out_clips, report.finished) == (34, 6, True)
    assert report.wer_after <= report.wer_before


def test_the_commands_take_a_voice(voice_path, clips, tmp_path):
    voice = ownword.load(voice_path)
    assert run("transcribe", clips / "0.wav", "-m", voice_path).stdout == (
        voice.transcribe(clips / "0.wav") + "\n"
    )
    result = json.loads(run("evaluate", clips, "-m", voice_path, "--json").stdout)
    assert result["wer"] == voice.evaluate(clips).wer
    info = run("info", voice_path, "--json", "--plot", tmp_path / "curves.png").stdout
    assert json.loads(info) == voice.info()
    assert "is a voice; give a language model" in run("generate", "-m", voice_path).stderr


def test_a_voice_refuses_another_base(voice_path, tmp_path):
    tiny_parakeet(tmp_path, seed=1)
    with pytest.raises(OwnwordError, match=r"was made for parakeet.* holds another recogniser"):
        ownword.load_voice(voice_path, recogniser=tmp_path)


def test_an_interrupted_run_resumes_to_the_same_voice(voice_path, clips, base, tmp_path):
    def interrupt(progress):
        if progress.fraction > 0.4:
            signal.raise_signal(signal.SIGINT)

    path = tmp_path / "me"
    assert not ownword.enroll(
        clips, path, base=base, seed=0, on_progress=interrupt
    ).enrolment.finished
    assert ownword.load(path).transcribe(whistled("red"))
    with pytest.raises(OwnwordError, match="has an unfinished run"):
        ownword.enroll(clips, path, base=base)
    with pytest.raises(OwnwordError, match="had other recordings"):
        ownword.enroll(spoken(5), path, base=base, resume=True)
    resumed = ownword.enroll(clips, path, base=base, resume=True)
    np.testing.assert_equal(resumed.adapters, ownword.load(voice_path).adapters)
    assert list(tmp_path.iterdir()) == [path]


def test_a_second_step_starts_from_the_first(voice_path):
    group, person = ownword.load(voice_path), spoken(30, seed=200)
    voice = ownword.enroll(person, base=voice_path, minutes=1e-6, seed=0)
    distance = np.linalg.norm((voice.adapters["up"] - group.adapters["up"]).astype(float))
    assert distance < 0.3 * np.linalg.norm(group.adapters["up"].astype(float))


def test_a_voice_that_is_worse_than_its_start_is_never_kept(voice_path, monkeypatch, caplog):
    def ruined(adapters):
        return {name: 30 * weight for name, weight in weights_of(adapters).items()}

    monkeypatch.setattr("ownword.training.trainer.weights_of", ruined)
    monkeypatch.setattr("ownword.voice.train.weights_of", ruined)
    monkeypatch.setattr("ownword.voice.train.AdaptationTask.divergence_loss", np.inf)
    group = ownword.load(voice_path)
    voice = ownword.enroll(spoken(40, shift=1.1), base=group, minutes=1e-6, seed=0)
    assert voice.enrolment.strength == 0
    assert voice.enrolment.wer_after == voice.enrolment.wer_before
    np.testing.assert_equal(voice.adapters, group.adapters)
    assert "did not help" in caplog.text


def test_saving_memory_on_a_long_clip_keeps_the_gradient(voice_path, monkeypatch):
    voice = ownword.load(voice_path)
    sounds = [np.tile(whistled("red blue"), 25), whistled("red"), whistled("blue")]
    examples = [Spectrogram(log_mel(sound, BANDS), [1, 4]) for sound in sounds]
    adapters = Adapters(voice.base.recogniser.shape, voice.adapters)
    base = frozen_base(voice.base.read(), CPU)

    def gradient():
        loss = adaptation_loss(base, examples, adapters.down, adapters.up)
        return torch.autograd.grad(loss, adapters.up)[0]

    frugal = gradient()
    monkeypatch.setattr("ownword.voice.adapters._MOST_PADDING", np.inf)
    monkeypatch.setattr("ownword.networks.conformer._MOST_ROWS_KEPT", np.inf)
    plain = gradient()
    assert (frugal - plain).norm() < 0.1 * plain.norm()


def test_the_held_out_clips_are_learnt_in_the_end(base, monkeypatch):
    """Only they have the accent. Their loss shows it, as their few word errors turn on rounding."""
    utterances = usable_utterances(find_clips(spoken(20, shift=1) + spoken(8, shift=1.6, seed=50)))
    monkeypatch.setattr(
        "ownword.voice.train.split_by_date", lambda _: (utterances[:20], utterances[20:])
    )
    monkeypatch.setattr("ownword.voice.train._LAST_RATE", 3e-3)  # the tiny base is slow to move
    monkeypatch.setattr(ownword.WordErrors, "is_no_worse_than", lambda *_: True)
    voice, held_out = ownword.enroll(spoken(3), base=base, seed=0), utterances[20:]
    batch = [
        Spectrogram(log_mel(each.audio, BANDS), tokens)
        for each, tokens in zip(held_out, Speller(base).restyled(held_out), strict=True)
    ]
    adapters = Adapters(base.base.recogniser.shape, voice.adapters)
    loss = adaptation_loss(frozen_base(base.base.read(), CPU), batch, adapters.down, adapters.up)
    assert loss.item() < 0.8 * voice.enrolment.history[-1].valid_loss


def test_recent_clips_are_heard_most(base):
    days = [datetime(2026, 1, 1) + timedelta(days=60 * month) for month in range(4)]
    words = dict(zip(["red", "green", "blue", "black"], days, strict=True))
    given = [(whistled(word, seed=n), word, day) for word, day in words.items() for n in range(10)]
    batches = RehearsalBatches(usable_utterances(find_clips(given)), Speller(base), BANDS, seed=0)
    steps = [batches[step] for step in range(100)]
    heard = Counter(each.tokens[0] for step in steps for each in step if not each.is_ordinary)
    counts = [heard[base.base.recogniser.tokens_of(word.title())[0]] for word in words]
    np.testing.assert_allclose(np.divide(counts, counts[-1]), [1 / 8, 1 / 4, 1 / 2, 1], atol=0.07)
    assert all(step[-1].is_ordinary for step in steps)


def test_dates_help_with_speech_that_has_changed(base):
    """A year ago, two of the words sounded like each other."""
    swapped = {"red": "blue", "blue": "red"}
    dated = [
        (sound, " ".join(swapped.get(word, word) for word in text.split()), datetime(2025, 1, 1))
        for sound, text in spoken(80, shift=1)
    ]
    dated += [(*clip, datetime(2026, 1, 1)) for clip in spoken(40, shift=1, seed=100)]
    today = spoken(60, shift=1, seed=900)
    with_dates, without = (
        ownword.enroll(clips, base=base, seed=0).evaluate(today).errors
        for clips in (dated, [clip[:2] for clip in dated])
    )
    assert with_dates < without


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minutes": 0}, "`minutes` must be"),
        ({"seed": -1}, "`seed` must be"),
        ({"resume": True}, "needs the output path"),
        ({"speaker": "a"}, "`speaker` goes with a table"),
        ({"recordings": spoken(2)}, "at least 3 are needed"),
        ({"recordings": "nowhere"}, "does not exist"),
        ({"recordings": ["a.wav"]}, "pairs of a recording and its text"),
    ],
)
def test_mistakes_are_refused_before_the_base_is_fetched(clips, options, message):
    with pytest.raises(OwnwordError, match=message):
        ownword.enroll(**{"recordings": clips} | options)


def test_nothing_is_overwritten(voice_path, clips):
    with pytest.raises(OwnwordError, match="already exists"):
        ownword.enroll(clips, voice_path)
    for name in ("0.wav", "0.txt"):
        with pytest.raises(OwnwordError, match="is an input"):
            ownword.enroll(clips, clips / name, force=True)


def test_a_voice_saved_in_format_2_opens_whole():
    voice = ownword.load(Path(__file__).with_name("data") / "voice-2.ownword")
    assert {name: weight.shape for name, weight in voice.adapters.items()} == {
        "down": (2, 48, 32),
        "up": (2, 32, 48),
    }
    assert (voice.base.identity.name, voice.enrolment.clips) == ("parakeet", 34)
    assert voice.info()["enrolment"]["history"][0]["step"] == 64


def test_there_are_phrases_to_read():
    phrases = ownword.phrases()
    assert len(set(phrases)) == len(phrases)
    assert run("phrases").stdout.splitlines() == phrases


def test_the_sounds_that_fail_and_the_persons_words_are_prompted():
    hearings = [("thank you for the thing", "tank you for de ting"), ("a red door", "a wed door")]
    assert hard_sounds(hearings) == ["th"]
    lines = ["Is Zorblat here?", "Ask Zorblat to call 07700 900123", "I like quinces"]
    first, for_sound, for_word, *rest = prompts(["yes please"], ["th"], lines)
    assert first == Prompt("No, thank you.")
    assert (for_sound.text.lower().count("th") > 2, "“th”" in for_sound.reason) == (True, True)
    assert for_word == Prompt("Is Zorblat here?", "For “Zorblat”, which you often write.")
    assert {each.text for each in [first, for_sound, *rest]} == set(ownword.phrases()[1:])


def test_a_voice_knows_its_speakers_pause_and_nothing_of_their_words(base, tmp_path):
    slow = [(whistled("red blue green", pause=1.6, seed=n), "red blue green") for n in range(5)]
    voice = ownword.enroll(slow, tmp_path / "me", base=base, minutes=1e-6)
    assert ownword.load(tmp_path / "me").enrolment.pause_seconds == pytest.approx(2.1, abs=0.15)
    assert b"green" not in (tmp_path / "me").read_bytes().lower()
    assert LiveTranscriber(voice, None, lambda _: 1).pause == voice.enrolment.pause_seconds


def test_corrections_are_added_to_a_voice(voice_path, monkeypatch):
    monkeypatch.setattr("ownword.voice.corrections._RATE", 4e-3)  # the tiny base is slow to move
    voice = ownword.load(voice_path)
    wrong = [each for each in spoken(60, 1.42, seed=300) if voice.evaluate([each]).errors][:3]
    corrected = ownword.enroll(wrong, base=voice, quick=True, seed=0)
    assert corrected.evaluate(wrong).errors < voice.evaluate(wrong).errors
    assert corrected.enrolment == replace(voice.enrolment, corrections=3)
    with pytest.raises(OwnwordError, match="takes up to 20 clips"):
        ownword.enroll(spoken(21), base=voice, quick=True)


def test_the_starting_voice_is_for_the_published_recogniser_alone(parakeet):
    start = ownword.load_voice(start=True)
    assert (start.base.identity, start.adapters["up"].shape) == (PUBLISHED, (24, 32, 1024))
    assert not ownword.load_voice().adapters
    assert not ownword.load_voice(recogniser=parakeet, start=True).adapters


def test_the_benchmarks_errors_are_none_of_the_recipes():
    learnt, tested = (errors(held_out=each) for each in (False, True))
    assert all(tested[sound] and not {*tested[sound]} & {*learnt[sound]} for sound in learnt)


def test_a_block_with_tiny_outputs_is_not_trained(base):
    """The published base has one, and training it made long runs diverge."""
    network = frozen_base(base.base.read(), CPU)
    network.encoder.blocks[-1].norm.weight /= 500
    adapters = Adapters(base.base.recogniser.shape, {})
    batch = [Spectrogram(log_mel(whistled("red"), BANDS), [4])]
    loss = adaptation_loss(network, batch, adapters.down, adapters.up)
    assert [block.any() for block in torch.autograd.grad(loss, adapters.up)[0]] == [True, False]
