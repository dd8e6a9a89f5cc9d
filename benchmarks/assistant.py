"""Slots, spoken orders, the wake word and the whole loop. Baselines need requirements.txt here."""

import json
import statistics
import time
from itertools import cycle

import numpy as np
import psutil
from commands import ownword as command
from live import in_real_time, said
from sequences import percent, rows_of, speeds

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE
from ownword.audio.recordings import find_clips
from ownword.classifier.slots.markup import unmarked
from ownword.text.words import spoken
from ownword.voice.streaming import USUAL_PAUSE
from ownword.wake.gate import live_listener

WAKE_WORDS = ["alexa", "computer", "jarvis"]
OTHER_SPEECH = ["fsdd", "kathleen", "speechocean762", "speechocean762_group"]


def slots(args):
    from baselines.intents import svm

    for name in ("snips", "hwu64"):
        folder, path = args.data / name, args.folder / f"{name}.ownword"
        train, test = (
            [(unmarked(row["text"])[0], row["label"]) for row in rows_of(folder / f"{part}.csv")]
            for part in ("train", "test")
        )
        seconds, _ = command("train-classifier", folder / "train.csv", "-o", path, "--force")
        model, (texts, labels) = ownword.load(path), map(list, zip(*test, strict=True))
        found, (alone, bulk) = (
            model.evaluate(folder / "test.csv"),
            speeds(model.classifications, texts),
        )
        yield {
            "data": name,
            "seconds": f"{seconds:.0f}",
            "epochs": f"{model.training.epochs:.1f}",
            "intent": f"{100 * found.accuracy:.1f}",
            "the SVM's": percent(svm(train, None)(texts) == labels),
            "slot F1": f"{100 * found.slot_f1:.1f}",
            "whole": f"{100 * found.exact:.1f}",
            "ms for one": f"{alone:.2f}",
            "texts a second": f"{bulk:,.0f}",
        }


def noisy_orders(args, split):
    """Each clip once. The noise goes round from 6 to 24 dB below it, by their loudest frames."""

    def loudest(sound):
        return np.square(sound[: len(sound) // 2048 * 2048]).reshape(-1, 2048).sum(axis=1).max()

    folder, rng = args.data / "orders", np.random.default_rng(0)
    kitchen = read_sound(folder / "kitchen.opus", 9999)
    rows = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    for row, decibels in zip(
        (row for row in rows if row["split"] == split), cycle(range(6, 25, 3))
    ):
        sound = read_sound(folder / row["file_name"], 60)
        noise = kitchen[rng.integers(len(kitchen) - len(sound)) :][: len(sound)]
        mixed = sound + noise * np.sqrt(loudest(sound) / loudest(noise) / 10 ** (decibels / 10))
        yield (mixed / np.abs(mixed).max() / 2).astype(np.float32), row["slots"]


def orders(args):
    """Against the published recogniser's plain transcript, given to hassil."""
    import hassil

    sentences, path = args.data / "orders/sentences.yaml", args.folder / "orders.ownword"
    command("train-classifier", sentences, "-o", path, "--force")
    sounds, wanted = map(list, zip(*noisy_orders(args, "test"), strict=True))
    templates = hassil.Intents.from_files([sentences])
    matches = [
        hassil.recognize(text, templates) for text in ownword.load_voice().transcribe(sounds)
    ]
    answers = {
        "hassil": [
            each and {name: e.value for name, e in each.entities.items()} for each in matches
        ],
        "ownword": [
            each.label and {slot.name: slot.value for slot in each.slots}
            for each in ownword.load(path).classifications(sounds)
        ],
    }
    for name, found in answers.items():
        right, refused = np.equal(found, wanted), np.equal(found, None)
        yield {
            "by": name,
            "right": percent(right),
            "refused": percent(refused),
            "wrong": percent(~right & ~refused),
        }


def wake(args):
    """The other speech is one stream: all but the clips whose text has the word."""
    base = ownword.load_voice().base
    clips = [clip for name in [*OTHER_SPEECH, "wake"] for clip in find_clips(args.data / name)]
    others = [(clip.audio, spoken(clip.text)) for clip in clips]
    others += [(path, "") for path in sorted(args.data.glob("orders/clips/*"))]
    others = [(np.pad(read_sound(path, 60), (0, RATE // 10)), text) for path, text in others]
    tests = find_clips(args.data / "wake", split="test")
    for word in WAKE_WORDS:
        own = [clip for clip in tests if clip.text == word]
        stream = [sound for sound, text in others if word not in text]
        hours = f"{sum(map(len, stream)) / RATE / 3600:.1f}"
        seconds, model = _wake_word(args, word, args.data / "wake", "--split=train")
        detector = model.detector(base)
        yield {
            "word": word,
            "by": f"ownword, trained in {seconds} s",
            "missed": str(len(model.evaluate(own).missed)),
            "false wakes": str(sum(len(detector.find(sound)) for sound in stream)),
            "hours": hours,
            "second looks": str(detector.looks),
        }
        if word == "alexa":
            from baselines.microwakeword import wakes

            yield {
                "word": word,
                "by": "microWakeWord",
                "missed": str(sum(not wakes([np.pad(read_sound(c.audio, 60), RATE)]) for c in own)),
                "false wakes": str(wakes(stream)),
                "hours": hours,
                "second looks": "",
            }


def typed_wake(args):
    tests = find_clips(args.data / "wake", split="test")
    for word in WAKE_WORDS:
        seconds, model = _wake_word(args, word)
        errors = model.evaluate(tests)
        yield {
            "word": word,
            "seconds": seconds,
            "missed": str(len(errors.missed)),
            "false wakes, in the other words' test clips": str(len(errors.false_wakes)),
        }


def waiting(args):
    """Sound is given 40 ms at a time, as a microphone gives it, but with no wait."""
    voice, process = ownword.load_voice(start=True), psutil.Process()
    gate = live_listener(
        voice,
        None,
        lambda _: 1,
        None,
        _wake_word(args, "jarvis", args.data / "wake", "--split=train")[1],
    )
    voice.transcribe(said("Ready."))
    speech = [
        read_sound(clip.audio, 60) for clip in find_clips(args.data / "kathleen", split="test")
    ]
    room = np.random.default_rng(0).normal(0, 0.002, 60 * RATE).astype(np.float32)
    for name, sounds in {
        "constant speech": speech,
        "a kitchen": [read_sound(args.data / "orders/kitchen.opus", 9999)[: 300 * RATE]],
        "a quiet room, for 24 hours": [room] * 24 * 60,
    }.items():
        began, memory = time.process_time(), process.memory_info().rss
        for sound in sounds:
            for start in range(0, len(sound), 640):
                gate.feed(sound[start : start + 640])
        yield {
            "sound": name,
            "of a core": f"{(time.process_time() - began) / sum(map(len, sounds)) * RATE:.2%}",
            "MB more": f"{(process.memory_info().rss - memory) / 1e6:.1f}",
        }


def replies(args):
    """Commands arrive in real time after the wake word, and the reply's first sound is made."""
    assistant, synthesiser, delays = ownword.load_assistant(), ownword.load_synthesiser(), []
    voice, model = (
        ownword.load_voice(start=True),
        _wake_word(args, "jarvis", args.data / "wake", "--split=train")[1],
    )
    synthesiser.prepare()
    asked = [
        "what time is it?",
        "what is the date today?",
        "how long is left on the timer?",
        "cancel the timer.",
    ]
    for text in asked * 2:
        speech, began = 0.3 * said(f"Jarvis, {text}"), []
        sound = np.pad(speech, (RATE, 4 * RATE))
        sound += np.random.default_rng(0).normal(0, 1e-3, len(sound))
        pause_ends = 1 + np.flatnonzero(np.abs(speech) > 0.003)[-1] / RATE + USUAL_PAUSE
        for event in ownword.assist(assistant, in_real_time(sound, began), voice=voice, wake=model):
            if event.is_spoken:
                next(synthesiser.stream(event.text))
                delays.append(time.perf_counter() - began[0] - pause_ends)
    yield {
        "answered": f"{len(delays)} of {2 * len(asked)}",
        "median ms from the pause's end": f"{1000 * statistics.median(delays):.0f}",
        "longest": f"{1000 * max(delays):.0f}",
    }


def _wake_word(args, word, *recordings):
    path = args.folder / f"{word}{'' if recordings else '-typed'}.wake"
    if not path.exists():
        seconds, _ = command("train-wake", *recordings, "--phrase", word, "-o", path)
        path.with_suffix(".seconds").write_text(f"{seconds:.0f}")
    return path.with_suffix(".seconds").read_text(), ownword.load(path)
