"""Live speech and the natural voice: what is lost, what is doubted, and how soon it comes."""

import statistics
import time
from importlib.util import find_spec
from pathlib import Path

import jiwer
import numpy as np
from commands import ownword as command
from scipy import ndimage, signal
from simulated import TESTED, recorded

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import HOP, RATE
from ownword.audio.recordings import find_clips
from ownword.audio.resampling import resampled
from ownword.audio.vad import speech_in
from ownword.runtime.session import open_onnx
from ownword.synthesis.piper import VOICES
from ownword.text.words import fold, words_of
from ownword.voice.evaluation import word_errors
from ownword.voice.streaming import USUAL_PAUSE

_rng = np.random.default_rng(0)


def detectors(args):
    """The share of speech that is over 0.3 seconds from anything that a detector accepts."""
    folder = Path(find_spec("silero_vad").origin).parent
    silero = open_onnx(folder / "data/silero_vad.onnx", parallel=False)
    clips = find_clips(args.data / "kathleen", split="test")[::5]
    clips += find_clips(args.data / "speechocean762", split="test")[::4]
    sounds = [np.pad(read_sound(clip.audio, 60), RATE) for clip in clips]
    manners = {  # what is done to it, its level, and its decibels above the room
        "ordinary": (np.asarray, 0.05, 30),
        "weak": (np.asarray, 0.001, 5),
        "slow": (lambda sound: resampled(sound, round(0.6 * RATE)), 0.02, 15),
        "whispered": (_whispered, 0.02, 15),
        "whispered and weak": (_whispered, 0.001, 5),
    }
    for name, (change, level, decibels) in manners.items():
        lost = []
        for clean in map(change, sounds):
            power = np.square(clean[: len(clean) // HOP * HOP]).reshape(-1, HOP).mean(axis=1)
            spoken = np.flatnonzero(power > power.max() / 100)
            room = _filtered(len(clean), 1, 270) * 10 ** (-decibels / 20)
            sound = (level * (clean / clean.std() + room)).astype(np.float32)
            chances, speech = _silero(silero, sound), speech_in(sound)
            accepted = [np.flatnonzero(chances > least) * 512 / HOP for least in (0.5, 0.2)]
            accepted.append(speech.frames[speech.is_loud] if speech else np.empty(0))
            gaps = [np.abs(spoken[:, None] - each).min(axis=1, initial=999) for each in accepted]
            lost.append([np.mean(each > 30) for each in gaps])
        headings = ["Silero at 0.5", "Silero at 0.2", "ownword"]
        shares = zip(headings, np.mean(lost, axis=0), strict=True)
        yield {"speech": name} | {heading: f"{share:.1%}" for heading, share in shares}


def situations(args):
    """Twelve everyday sentences, five seconds apart, as one stream."""
    texts = _sentences(args)[:12]
    fluent = [said(text) for text in texts]
    halting = [
        np.concatenate(
            [np.pad(said(word), (0, int(_rng.uniform(1, 2) * RATE))) for word in text.split()]
        )
        for text in texts
    ]
    kitchen = read_sound(args.data / "orders/kitchen.opus", 9999)
    rooms = {  # the speech, its level, and the noise for so many samples
        "a quiet room": (fluent, 0.3, lambda n: 1e-3 * _filtered(n, 1, 270)),
        "a faint voice": (fluent, 0.002, lambda n: 1e-4 * _filtered(n, 1, 270)),
        "a fan": (
            fluent,
            0.3,
            lambda n: 0.03 * _filtered(n, 4, 80) * (1 + 0.3 * np.sin(np.arange(n) / 4000)),
        ),
        "a kitchen": (fluent, 0.3, lambda n: 0.01 * np.resize(kitchen, n) / kitchen.std()),
        "1 to 2 s between words": (halting, 0.3, lambda n: 1e-3 * _filtered(n, 1, 270)),
    }
    voice = ownword.load_voice(start=True)
    for name, (sounds, level, noise) in rooms.items():
        parts = [np.pad(level * sound, (0, 5 * RATE)) for sound in sounds]
        stream = np.concatenate([np.zeros(2 * RATE), *parts])
        stream += noise(len(stream)) + 3e-5 * _rng.standard_normal(len(stream))
        events = [each for each in ownword.listen(stream, voice) if each.event != "partial"]
        whole = word_errors([("", " ".join(texts), " ".join(each.text for each in events))])
        apart = np.split(stream[2 * RATE :], np.cumsum([len(part) for part in parts])[:-1])
        held = voice.evaluate(list(zip(apart, texts, strict=True)), words=ownword.load())
        yield {
            "situation": name,
            "phrases": str(sum(each.event == "text" for each in events)),
            "blank rows": str(sum(each.event != "text" for each in events)),
            "errors": f"{whole.wer:.1f}",
            "errors, cut apart": f"{held.wer:.1f}",
        }


def promptness(args):
    """Twelve sentences arrive in real time, 40 ms at once. Each one's repeat is made too."""
    synthesiser, rows = ownword.load_synthesiser(), []
    voice, words = ownword.load_voice(start=True), ownword.load(swearing=True)
    synthesiser.prepare()
    for text in _sentences(args)[:12]:
        speech = np.pad(0.3 * said(text), RATE // 2)
        (loud,) = np.nonzero(np.abs(speech) > 0.003)
        sound = np.pad(speech, (RATE, 3 * RATE)) + 1e-3 * _rng.standard_normal(
            len(speech) + 4 * RATE
        )
        began, first = [], None
        for event in ownword.listen(in_real_time(sound, began), voice, words=words):
            first = first or time.perf_counter() - began[0] - 1 - loud[0] / RATE
            if event.event == "text":
                pause_ends = began[0] + 1 + loud[-1] / RATE + USUAL_PAUSE
                written = time.perf_counter() - pause_ends
                next(synthesiser.stream(event.text))
                rows.append([first, written, time.perf_counter() - pause_ends])
    names = [
        "first words, from the start of speech",
        "final text, from the pause's end",
        "first sound",
    ]
    for name, seconds in zip(names, zip(*rows, strict=True), strict=True):
        yield {"what": name, "ms": " ".join(f"{1000 * each:.0f}" for each in sorted(seconds))}


def doubts(args):
    """With the starting voice and the English model, as Listen has at first."""
    voice = ownword.load_voice(start=True)
    words = voice.biasing(ownword.load(swearing=True))
    sets = {
        name: find_clips(args.data / name, split="test") for name in ("kathleen", "speechocean762")
    }
    sets["simulated"] = find_clips([clip for name in TESTED for clip in recorded(args, name)[1]])
    for name, clips in sets.items():
        marks, phrases = [], []
        for clip, heard in zip(
            clips, voice.transcripts([c.audio for c in clips], words=words), strict=True
        ):
            right = _right_words(clip.text, [word.text for word in heard.words])
            marks += [
                (place not in right, place in heard.doubtful) for place in range(len(heard.words))
            ]
            errors = [
                word_errors([("", clip.text, text)]).errors
                for text in [heard.text, *heard.alternatives]
            ]
            phrases.append((errors[0] > 0, not (heard.doubtful or heard.unclear), min(errors) == 0))
        (is_wrong, is_marked), (misheard, is_sure, offered) = np.array(marks).T, np.array(phrases).T
        yield {
            "speech": name,
            "wrong words marked": f"{is_marked[is_wrong].mean():.0%}",
            "right words marked": f"{is_marked[~is_wrong].mean():.0%}",
            "phrases misheard": f"{misheard.mean():.0%}",
            "repeated unasked": f"{is_sure.mean():.0%}",
            "of those, misheard": f"{misheard[is_sure].mean():.0%}",
            "misheard, with the right one offered": f"{offered[misheard].mean():.0%}",
        }


def speaking(args):
    """Each voice says 100 everyday sentences, and the recogniser as published hears them."""
    texts, published = _sentences(args)[:100], ownword.load_voice()
    for name in VOICES:
        synthesiser, firsts, clips = ownword.load_synthesiser(name), [], []
        synthesiser.prepare()
        for text in texts:
            start, parts = time.perf_counter(), synthesiser.stream(text)
            sounds = [next(parts)]
            firsts.append(time.perf_counter() - start)
            clips.append((resampled(np.concatenate([*sounds, *parts]), synthesiser.rate), text))
        saving = ["say", texts[0], "--voice", name, "-o", args.folder / "said.wav", "--force"]
        yield {
            "voice": name,
            "errors": f"{published.evaluate(clips).wer:.1f}",
            "first sound, median ms": f"{1000 * statistics.median(firsts):.0f}",
            "longest": f"{1000 * max(firsts):.0f}",
            "the command, from cold": f"{1000 * min(command(*saving)[0] for _ in '123'):.0f}",
        }


def _sentences(args):
    lines = (args.data / "aac/test.txt").read_text().splitlines()
    return [line for line in dict.fromkeys(lines) if len(line.split()) >= 4]


def said(text):
    synthesiser = ownword.load_synthesiser("john")
    return resampled(synthesiser.synthesise(text), synthesiser.rate)


def in_real_time(sound, began):
    """Like a microphone, it gives at once all that has come while nobody was reading."""
    began.append(time.perf_counter())
    given = 0
    while given < len(sound):
        time.sleep(max(began[0] + (given + 640) / RATE - time.perf_counter(), 0))
        now = int((time.perf_counter() - began[0]) * RATE)
        yield sound[given:now]
        given = now


def _right_words(text, words):
    heard = ["".join(words_of(fold(word))) or "?" for word in words]
    (runs,) = jiwer.process_words(" ".join(words_of(fold(text))), " ".join(heard)).alignments
    equal = (run for run in runs if run.type == "equal")
    return {place for run in equal for place in range(run.hyp_start_idx, run.hyp_end_idx)}


def _filtered(samples, order, hertz):
    lowpass = signal.butter(order, hertz, fs=RATE, output="sos")
    noise = signal.sosfilt(lowpass, _rng.standard_normal(samples))
    return noise / noise.std()


def _whispered(sound):
    """Noise takes the shape of its spectrum, less the lowest part."""
    options = {"fs": RATE, "nperseg": 400, "noverlap": 300}
    hertz, _, spectrum = signal.stft(sound, **options)
    shape = np.sqrt(ndimage.uniform_filter1d(np.abs(spectrum) ** 2, 9, axis=0).clip(0))
    noise = signal.stft(_rng.standard_normal(len(sound)), **options)[2]
    return signal.istft(noise * shape * np.clip(hertz / 800, 0, 1)[:, None], **options)[1]


def _silero(session, sound):
    """Its chance of speech in each 512 samples. It is also given the 64 before them."""
    padded, state, chances = np.pad(sound, (64, 0)), np.zeros((2, 1, 128), np.float32), []
    for start in range(0, len(sound) - 512, 512):
        inputs = {"input": padded[None, start : start + 576], "state": state, "sr": np.array(RATE)}
        chance, state = session.run(None, inputs)
        chances.append(chance.item())
    return np.array(chances)
