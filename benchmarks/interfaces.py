"""Each feature through each interface, on Wikipedia's prose, which nothing was tuned for."""

import statistics
from functools import partial

import httpx2
import numpy as np
from commands import ownword as command
from sequences import rows_of, seconds_for
from server import save_wav, served

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE
from ownword.text.files import as_lines, lines_of, read_text

CELLS = ["lstm", "gru", "rnn"]


def cells(args):
    """The same training for each cell, and the models that `interfaces` times."""
    german, english = (
        _written(args, name, lines_of(read_text(args.data / f"multi30k/train.{name}.gz"))[:5000])
        for name in ("de", "en")
    )
    trainings = {
        "train": [_written(args, "prose", wikipedia(args)[:20_000]), "--stream"],
        "train-classifier": [args.data / "clinc150/train.csv"],
        "train-responder": [german, english],
    }
    for name, arguments in trainings.items():
        options = [*arguments, "--hidden=256", "--epochs=1", "--seed=0", "--force"]
        yield {"seconds": name} | {
            cell: f"{command(name, *options, '--cell', cell, '-o', _path(args, name, cell))[0]:.1f}"
            for cell in CELLS
        }


def interfaces(args):
    if not _path(args, "train-responder", CELLS[-1]).exists():
        list(cells(args))
    models = [f"-m{path}" for cell in CELLS for path in args.folder.glob(f"train*-{cell}")]
    with served(*models) as (_, url, _), httpx2.Client(base_url=url, trust_env=False) as client:

        def post(route, **request):
            client.post(f"/v1/{route}", timeout=600, **request).raise_for_status()

        for rows in zip(*(_text_uses(args, cell, post) for cell in CELLS), strict=True):
            yield _row(rows[0][0], [ways for _, *ways in rows])
        for name, *ways in _speech_uses(args, post):
            yield _row(name, [ways])


def wikipedia(args):
    text = read_text(args.data / "wikitext2/wiki.train.tokens.gz").replace(" . ", " .\n")
    return [line.strip() for line in lines_of(text) if 20 < len(line) < 400 and "=" not in line]


def _text_uses(args, cell, post):
    """For each, its name, and then a call through Python, the command and HTTP."""
    paths = [_path(args, name, cell) for name in ("train", "train-classifier", "train-responder")]
    language, classifier, responder = map(ownword.load, paths)
    sentences = wikipedia(args)[-2000:]

    def others(path, arguments, route, **body):
        through_http = partial(post, route, json={"model": path.name, **body})
        return partial(command, *arguments, "-m", path), through_http

    for count in (20, 4000):
        yield (
            f"generate {count:,} tokens",
            partial(language.generate, max_tokens=count),
            *others(paths[0], ["generate", "--max-tokens", count], "completions", max_tokens=count),
        )
    for name, text in [("a few words", "It was bui"), ("2,000 words", " ".join(sentences[:80]))]:
        yield (
            f"suggest after {name}",
            partial(language.suggest, text),
            *others(paths[0], ["suggest", text], "suggest", text=text),
        )
    for texts in (sentences[:1], sentences):
        file, size = _written(args, f"{len(texts)}.txt", texts), f"{len(texts):,}"
        arguments = ["embed", file, "-o", args.folder / "vectors.npy", "--force"]
        yield (
            f"score {size}",
            partial(language.score, texts),
            *others(paths[0], ["score", file], "score", text=texts),
        )
        yield (
            f"embed {size}",
            partial(language.embed, texts),
            *others(paths[0], arguments, "embeddings", input=texts, encoding_format="base64"),
        )
        yield (
            f"classify {size}",
            partial(classifier.classify, texts),
            *others(paths[1], ["classify", file], "classify", text=texts),
        )
    for texts in (sentences[:1], sentences[:200]):
        file = _written(args, f"{len(texts)}.txt", texts)

        def piped(file=file):
            with file.open() as lines:
                command("respond", "-", "--max-tokens=20", "-m", paths[2], stdin=lines)

        yield (
            f"respond to {len(texts)}",
            partial(responder.respond, texts, max_tokens=20),
            piped,
            others(paths[2], [], "respond", text=texts, max_tokens=20)[1],
        )


def _speech_uses(args, post):
    clips, voice = rows_of(args.data / "kathleen/metadata.csv")[:60], ownword.load_voice()
    sound = np.concatenate([read_sound(args.data / "kathleen" / c["file_name"], 30) for c in clips])
    voice.base.prepare()
    for seconds in (3, 120):
        path = save_wav(args.folder / f"{seconds}.wav", sound[: seconds * RATE])
        yield (
            f"transcribe {seconds} s",
            partial(voice.transcribe, path),
            partial(command, "transcribe", path),
            partial(post, "audio/transcriptions", files={"file": path.read_bytes()}),
        )


def _row(name, by_cell):
    columns = zip(["Python", "command", "HTTP"], zip(*by_cell, strict=True), strict=True)
    return {"ms": name} | {title: " / ".join(map(_milliseconds, ways)) for title, ways in columns}


def _milliseconds(work):
    """The median of three, or of more if they are quick. A first call opens what it needs."""
    work()
    times = [seconds_for(work)[0]]
    while len(times) < 3 or (sum(times) < 0.3 and len(times) < 99):
        times.append(seconds_for(work)[0])
    median = 1000 * statistics.median(times)
    return f"{median:,.0f}" if median >= 10 else f"{median:.2g}"


def _path(args, training, cell):
    return args.folder / f"{training}-{cell}"


def _written(args, name, lines):
    (path := args.folder / name).write_text(as_lines(lines), encoding="utf-8")
    return path
