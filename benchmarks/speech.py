"""Transcription against transformers, and what enrolment gains and costs."""

import csv
import json
import os
import statistics
import subprocess
import time
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random

import corpora
import numpy as np
from commands import ownword as command
from commands import python, with_peak
from simulated import TESTED, recorded

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE
from ownword.audio.recordings import find_clips
from ownword.text.words import fold, words_of
from ownword.voice.evaluation import word_errors

HERE = Path(__file__).parent
ACCENTED = ["george", "lucas", "nicolas", "yweweler"]


def digits(args):
    """Each speaker learns from the first five training takes of each digit."""
    totals = np.zeros(3, int)
    for speaker in ACCENTED:
        voice, cost = _enrolled(args, speaker, _digit_table(args, speaker, range(10), takes=5))
        test = {"recordings": args.data / "fsdd", "speaker": speaker, "split": "test"}
        totals += (counts := _before_and_after(voice, **test))
        yield {"speaker": speaker, **_rates(counts), "kathleen": _harm(args, voice), **cost}
    yield {
        "speaker": "pooled",
        **_rates(totals),
        "kathleen": _harm(args, ownword.load_voice()),
    }


def cuts(args):
    """Sentences that break off at a random moment, before a pause with some level of noise."""
    voice, rng = ownword.load_voice(), np.random.default_rng(0)
    sounds = [read_sound(c.audio, 60) for c in find_clips(args.data / "kathleen", split="test")]
    wholes = list(voice.transcripts(sounds))
    for noise in (0, 1e-4, 1e-3, 3e-3):
        clips, said = [], []
        for sound, whole in zip(sounds, wholes, strict=True):
            end, pause = rng.uniform(1, 2.2), rng.choice([0.3, 0.5, 1, 2])
            cut = np.pad(sound[: int(end * RATE)], (0, int(pause * RATE)))
            clips.append(cut + noise * rng.standard_normal(len(cut)))
            said.append([fold(word.text).strip(",.?!") for word in whole.words if word.end <= end])
        heard = [words_of(fold(each.text)) for each in voice.transcripts(clips)]
        lost = [word not in got for got, words in zip(heard, said, strict=True) for word in words]
        yield {"noise": f"{noise:g}", "empty": f"{heard.count([])}", "lost": f"{np.mean(lost):.1%}"}


def unpractised(args):
    """Learn 0 to 4, and test 5 to 9."""
    for speaker in ACCENTED:
        table = _digit_table(args, speaker, range(5), takes=10)
        voice, _ = _enrolled(args, f"{speaker}-half", table)
        clips = find_clips(args.data / "fsdd", speaker=speaker, split="test")
        others = [(clip.audio, clip.text) for clip in clips if _digit_and_take(clip)[0] >= 5]
        yield {"speaker": speaker, **_rates(_before_and_after(voice, recordings=others))}


def starting(args):
    """The starting voice alone, on speakers that it never met."""
    voice = ownword.load_voice(start=True)
    for name in ("speechocean762", "kathleen", "fsdd"):
        test = {"recordings": args.data / name, "split": "test"}
        yield {
            "speakers": name,
            **_rates(_before_and_after(voice, **test), _steered(voice, **test)),
        }


def sentences(args):
    """Each speaker of speechocean762 gives their 15 training clips."""
    folder = args.data / "speechocean762"
    people = {
        path.name: [find_clips(folder, speaker=path.name, split=each) for each in ("train", "test")]
        for path in sorted(folder.iterdir())
        if path.is_dir()
    }
    yield from _two_steps(args, "sentences", people)


def simulated(args):
    """Simulated speakers read 10, 50 or 150 of the Teach phrases, and then other sentences."""
    people = {name: recorded(args, name) for name in TESTED}
    for count in (10, 50, 150):
        some = {name: (learn[:count], test) for name, (learn, test) in people.items()}
        for row in _two_steps(args, f"simulated{count}", some):
            yield {"phrases": str(count), **row}


def disordered(args):
    """TORGO and UASpeech, if DATA has them. Each speaker gives up to 150 clips."""
    for read in (corpora.torgo, corpora.uaspeech):
        people = {
            name: (Random(0).sample(learn, min(len(learn), 150)), test)
            for name, (learn, test) in read(args.data / read.__name__).items()
        }
        for row in _two_steps(args, read.__name__, people) if people else []:
            yield {"corpus": read.__name__, **row}


def corrections(args):
    """A simulated speaker's first five misheard sentences are learnt. The others are the test."""
    for name in TESTED:
        learn, test = recorded(args, name)
        voice, _ = _enrolled(args, f"simulated50-{name}", _table(args, learn[:50]))
        wrong = [clip for clip in test if voice.evaluate([clip]).errors][:5]
        base = ["--base", args.folder / f"simulated50-{name}.voice", "--quick"]
        corrected, cost = _enrolled(args, f"corrected-{name}", _table(args, wrong), *base)
        parts = {"corrected": wrong, "others": [clip for clip in test if clip not in wrong]}
        yield {"speaker": name, **cost} | {
            part: f"{voice.evaluate(clips).wer:.1f} to {corrected.evaluate(clips).wer:.1f}"
            for part, clips in parts.items()
        }


@cache
def _unenrolled(clips):
    """The errors of the base, and of the starting voice."""
    return [ownword.load_voice(start=each).evaluate(clips).errors for each in (False, True)]


def _two_steps(args, label, people):
    totals = np.zeros(5, int)
    headings = ["base", "start", "voice", "steered"]

    def rates(counts):
        return {"words": str(counts[-1])} | {
            name: f"{100 * errors / counts[-1]:.1f}"
            for name, errors in zip(headings, counts, strict=False)
        }

    for name, (learn, test) in people.items():
        voice, cost = _enrolled(args, f"{label}-{name}", _table(args, learn))
        own = voice.evaluate(test)
        counts = [
            *_unenrolled(tuple(test)),
            own.errors,
            _steered(voice, recordings=test),
            own.words,
        ]
        totals += counts
        yield {"speaker": name, **rates(counts), **cost}
    yield {"speaker": "pooled", **rates(totals)}


def decline(args):
    """Six months of one speaker's digits, ever slower, duller and noisier. Tested on the last."""
    clips = find_clips(args.data / "fsdd", speaker="george")
    learn, test = [], []
    for clip in clips:
        take = _digit_and_take(clip)[1]
        if take < 5:
            test.append((_degraded(clip.audio, 1, take), clip.text))
        elif take < 23:
            month = (take - 5) // 3
            day = datetime(2026, 1, 1) + timedelta(days=30 * month)
            learn.append((_degraded(clip.audio, month / 5, take), clip.text, day))
    first = [clip for clip in learn if clip[2] == learn[0][2]]
    choices = {"first month": first, "all, no dates": [c[:2] for c in learn], "all, dated": learn}
    for name, recordings in choices.items():
        voice = ownword.enroll(recordings, seed=0)
        yield {"clips": name, **_rates(_before_and_after(voice, recordings=test))}


def names(args):
    """espeak-ng says the names of medicines and places, which are then listed or written about."""
    listed = (HERE / "names.txt").read_text().split()
    spoken = [
        subprocess.check_output(["espeak-ng", "--stdout", "-s140", f"She asked me about {name}."])
        for name in listed
    ]
    writing = (args.data / "writers/chat_a.txt").read_text().splitlines()[:2500]
    model = ownword.personalize(text=[f"I like {name}." for name in listed] + writing, seed=0)
    voice, ordinary = ownword.load_voice(start=True), args.data / "kathleen"
    clips = [clip.audio for clip in find_clips(ordinary, split="test")]
    choices = {"none": None, "list": listed, "English": ownword.load(), "personal model": model}
    for name, words in choices.items():
        heard = voice.transcribe(spoken, words=words)
        right = sum(word.lower() in text.lower() for word, text in zip(listed, heard, strict=True))
        seconds, result = _timed(voice.evaluate, ordinary, split="test", words=words)
        ready = words and voice.biasing(words).following("How are you?\nWhat did you read today?")
        singly = statistics.mean(_timed(voice.transcript, clip, ready)[0] for clip in clips[::3])
        yield {
            "words": name,
            "names right": f"{right} of {len(listed)}",
            "kathleen": f"{result.wer:.1f}",
            "seconds": f"{seconds:.1f}",
            "ms a clip, one at a time": f"{1000 * singly:.0f}",
        }


def transcribe(args):
    from baselines.parakeet import Parakeet

    theirs, ours = Parakeet(), ownword.load_voice()
    short = _three_seconds(args)
    ours.transcribe(short)
    for name in ("kathleen", "speechocean762", "fsdd"):
        clips = find_clips(args.data / name, split="test")
        paths = [clip.audio for clip in clips]
        # The baseline gets the best of three batch sizes, and ownword the best of three runs.
        rounds = [
            (_timed(theirs.transcribe, paths, batch), _timed(ours.transcribe, paths))
            for batch in ((8, 16, 32) if name == "fsdd" else (4, 8, 16))
        ]
        (their_time, their_texts), (our_time, our_texts) = map(min, zip(*rounds, strict=True))
        rates = [
            word_errors((c.name, c.text, text) for c, text in zip(clips, texts, strict=True)).wer
            for texts in (their_texts, our_texts)
        ]
        yield _speeds(name, their_time, our_time) | {"errors": "{:.1f}, {:.1f}".format(*rates)}
    rounds = [[_timed(each.transcribe, [short])[0] for each in (theirs, ours)] for _ in range(21)]
    yield _speeds("one 3-second clip", *map(statistics.median, zip(*rounds, strict=True)))
    del theirs, ours
    cold = min(python(HERE / "baselines/parakeet.py", short)[0] for _ in range(2))
    yield _speeds(
        "the same, from cold",
        cold,
        min(command("transcribe", short)[0] for _ in "12"),
    )


def hour(args):
    """All of kathleen, three times over, as one MP3."""
    clips = find_clips(args.data / "kathleen") * 3
    sound, path = np.concatenate([read_sound(c.audio, 60) for c in clips]), args.folder / "hour.mp3"
    encode = ["ffmpeg", "-v", "error", "-y", "-f", "f32le", "-ar", str(RATE), "-i", "-", path]
    subprocess.run(encode, input=sound.tobytes(), check=True)
    seconds, heard, megabytes = with_peak("transcribe", path)
    yield {
        "minutes": f"{len(sound) / RATE / 60:.0f}",
        "seconds": f"{seconds:.0f}",
        "peak MB": f"{megabytes:.0f}",
        "errors": f"{word_errors([('', ' '.join(clip.text for clip in clips), heard)]).wer:.1f}",
    }


def _enrolled(args, name, *arguments):
    path, record = args.folder / f"{name}.voice", args.folder / f"{name}.json"
    if not record.exists():
        seconds, _, megabytes = with_peak("enroll", *arguments, "-o", path, "--seed", 0, "--force")
        record.write_text(json.dumps({"seconds": f"{seconds:.0f}", "peak MB": f"{megabytes:.0f}"}))
    return ownword.load(path), json.loads(record.read_text())


def _table(args, clips):
    table = args.folder / "clips.csv"
    with table.open("w", newline="", encoding="utf-8") as file:
        rows = [(os.path.abspath(clip.audio), clip.text) for clip in find_clips(clips)]
        csv.writer(file).writerows([("file_name", "text"), *rows])
    return table


def _digit_table(args, speaker, wanted, takes):
    clips = find_clips(args.data / "fsdd", speaker=speaker, split="train")
    codes = map(_digit_and_take, clips)
    chosen = [
        c
        for c, (digit, take) in zip(clips, codes, strict=True)
        if digit in wanted and take < 5 + takes
    ]
    return _table(args, chosen)


def _digit_and_take(clip):
    digit, _, take = clip.audio.stem.split("_")
    return int(digit), int(take)


def _degraded(path, severity, seed):
    sound = read_sound(path, 60)
    slow = np.interp(np.arange(0, len(sound), 1 - 0.3 * severity), range(len(sound)), sound)
    dull = np.convolve(slow, np.ones(1 + int(8 * severity)), "same")
    noise = np.random.default_rng(seed).standard_normal(len(dull)) * dull.std() * 0.15 * severity
    return 0.4 * (dull + noise) / np.abs(dull).max()


def _before_and_after(voice, **test):
    before, after = ownword.Voice(voice.base).evaluate(**test), voice.evaluate(**test)
    return np.array([before.errors, after.errors, after.words])


def _steered(voice, **test):
    """The errors with the English model's help, which live speech has."""
    return voice.evaluate(**test, words=ownword.load(swearing=True)).errors


def _rates(counts, steered=None):
    before, after, words = counts
    errors = {"base": before, "voice's": after} | ({} if steered is None else {"steered": steered})
    return {"words": str(words)} | {name: f"{100 * n / words:.1f}" for name, n in errors.items()}


def _harm(args, voice):
    return f"{voice.evaluate(args.data / 'kathleen', split='test').wer:.1f}"


def _three_seconds(args):
    paths = [clip.audio for clip in find_clips(args.data / "kathleen", split="test")]
    return min(paths, key=lambda path: abs(len(read_sound(path, 60)) - 3 * RATE))


def _timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def _speeds(work, theirs, ours):
    return {
        "work": work,
        "transformers": f"{theirs:.3f}",
        "ownword": f"{ours:.3f}",
        "ratio": f"{theirs / ours:.2f}",
    }
