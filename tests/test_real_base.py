"""The published recogniser, on speech made by espeak-ng. Run with: pytest -m real_base -n 0"""

import json
import re
import subprocess
from itertools import product
from random import Random

import numpy as np
import pytest
from conftest import run
from speakers import Speaker, errors, some_errors
from test_docs import pages_with_examples, run_examples

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE
from ownword.audio.resampling import resampled
from ownword.modelfile import ModelFile
from ownword.networks.config import TransducerShape
from ownword.voice.convert import GRAPHS
from ownword.voice.evaluation import word_errors
from ownword.voice.graphs import exported

pytestmark = pytest.mark.real_base

PHRASES = ownword.phrases()
ACCENTED = ["-v", "fr", "-s", "130"]  # English, read by French rules


def test_the_graphs_that_come_ready_are_those_of_the_network():
    ready = ModelFile.read(GRAPHS, "graphs")
    assert ready.graphs == exported(TransducerShape(**ready.description)), "run graphs.py"


def espeak(text, *options):
    return subprocess.check_output(["espeak-ng", "--stdout", *options, text])


@pytest.fixture(scope="module")
def published():
    voice = ownword.load_voice()
    voice.base.prepare()
    return voice


@pytest.fixture(scope="module")
def ordinary():
    return [(espeak(text, "-v", "en-us", "-s", "150"), text) for text in PHRASES[100:130]]


@pytest.fixture(scope="module")
def usual_wer(published, ordinary):
    return published.evaluate(ordinary).wer


def test_ordinary_speech_is_understood_and_noises_are_not(published, usual_wer):
    assert usual_wer < 15
    time, noise = np.arange(RATE) / RATE, np.random.default_rng(0).normal(0, 0.1, RATE)
    puff, knocks = np.exp(-(((time - 0.4) / 0.1) ** 2)), np.exp(-40 * (time % 0.4))
    assert published.transcribe([noise * (shape + 0.01) for shape in (puff, knocks)]) == ["", ""]
    assert published.transcribe(espeak("Thank you.", "-v", "en-us")).startswith("Thank you")


def test_long_pauses_lose_no_words(published, ordinary):
    parts = [np.pad(read_sound(audio, 9), (0, 6 * RATE)) for audio, _ in ordinary[:10]]
    whole = " ".join(text for _, text in ordinary[:10])
    assert published.evaluate([(np.concatenate(parts), whole)]).wer < 15
    (transcript,) = published.transcripts([np.concatenate(parts)])
    starts = np.array([word.start for word in transcript.words])
    for start in np.cumsum([0, *map(len, parts[:-1])]) / RATE:
        assert np.abs(starts - start).min() < 0.5


def test_speech_that_breaks_off_is_never_lost(published, ordinary):
    rng, cuts = np.random.default_rng(0), []
    for audio, _ in ordinary:
        sound = read_sound(audio, 9)
        for pause, noise in product([0.3, 1, 3], [0, 3e-4, 3e-3]):
            cut = np.pad(sound[: int(len(sound) * rng.uniform(0.5, 0.8))], (0, int(pause * RATE)))
            cuts.append(cut + noise * rng.standard_normal(len(cut)))
    transcripts = list(published.transcripts(cuts))
    assert all(each.text or each.unclear for each in transcripts)
    assert sum(not each.text for each in transcripts) <= 0.01 * len(cuts)


def test_a_short_yes_is_not_taken_for_a_noise(published):
    spoken = [espeak("yes", "-v", voice) for voice in ("en-us", "en-gb", "en-us+f3", "en-gb+m3")]
    assert all(published.transcribe(spoken))
    assert all(ownword.load_voice(start=True).transcribe(spoken))


def test_a_list_brings_out_names(published):
    names = ["baclofen", "edaravone", "hyoscine", "mexiletine", "tizanidine", "Tullamore"]
    spoken = [espeak(f"She asked me about {name}.", "-v", "en-us", "-s", "140") for name in names]
    plain, steered = (" ".join(published.transcribe(spoken, words=each)) for each in (None, names))
    assert sum(name in steered for name in names) >= sum(name in plain for name in names) + 2


def test_enrolment_helps_an_accent_and_harms_no_other_speech(
    published, ordinary, usual_wer, tmp_path
):
    for index, text in enumerate(PHRASES[:50]):
        (tmp_path / f"{index}.wav").write_bytes(espeak(text, *ACCENTED))
        (tmp_path / f"{index}.txt").write_text(text)
    result = run("enroll", tmp_path, "-o", tmp_path / "voice", "--seed", 0, "--json")
    assert json.loads(result.stdout)["base"]["name"] == "nvidia/parakeet-tdt-0.6b-v3"
    assert (tmp_path / "voice").stat().st_size < 30e6
    voice = ownword.load(tmp_path / "voice")
    unseen = [(espeak(text, *ACCENTED), text) for text in PHRASES[50:80]]
    before = published.evaluate(unseen)
    assert all(clip.heard.isascii() for clip in before.clips)
    assert voice.evaluate(ordinary).wer < usual_wer + 3
    after = voice.evaluate(unseen)
    assert after.errors < before.errors
    if after.errors >= 0.8 * before.errors:
        pytest.xfail(f"a fifth should go, and {before.errors} errors became {after.errors}")


def test_the_starting_voice_helps_wrong_sounds_at_little_cost_to_other_speech(
    published, ordinary, usual_wer
):
    start, rng = ownword.load_voice(start=True), Random(0)
    speaker = Speaker("john", some_errors(errors(held_out=True), 14, rng), slowness=1.5)
    unclear = [(speaker.say(text, rng), text) for text in PHRASES[:25]]
    assert start.evaluate(unclear).errors < 0.85 * published.evaluate(unclear).errors
    assert start.evaluate(ordinary).wer < usual_wer + 5


def test_the_natural_voice_is_understood_live_even_with_long_pauses(published):
    synthesiser = ownword.load_synthesiser()

    def said(text, pause):
        return np.pad(
            resampled(synthesiser.synthesise(text), synthesiser.rate), (0, int(pause * RATE))
        )

    halting = [said(words, 1.6) for words in ("I would like", "to open the", "window.")]
    sound = np.concatenate(
        [*halting, np.zeros(3 * RATE), *(said(each, 4) for each in PHRASES[2:7])]
    )
    sound += np.random.default_rng(0).normal(0, 1e-3, len(sound))
    heard = [event.text for event in ownword.listen(sound) if event.event == "text"]
    whole = " ".join(["I would like to open the window.", *PHRASES[2:7]])
    assert (len(heard), word_errors([("", whole, " ".join(heard))]).wer < 10) == (6, True)


@pages_with_examples(with_downloads=True)
def test_the_manuals_examples_run(published, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, with_downloads=True)


def test_the_phrases_have_every_english_sound():
    sounds = "p b t d k ɡ f v θ ð s z ʃ ʒ h tʃ dʒ m n ŋ l ɹ w j "
    sounds += "iː ɪ ɛ a ɑː ɒ ɔː ʊ uː ʌ ɜː ə eɪ aɪ ɔɪ aʊ əʊ iə eə"
    command = ["espeak-ng", "-q", "--ipa", "--sep=_", "-v", "en-gb", " ".join(PHRASES)]
    spoken = re.split(r"[\s_ˈˌ]+", subprocess.check_output(command, encoding="utf-8"))
    assert [sound for sound in sounds.split() if spoken.count(sound) < 3] == []
