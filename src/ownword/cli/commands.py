"""What each command does. Its docstring is its help."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn, TypeVar, Unpack

import ownword
from ownword.api import load_language, load_words
from ownword.cli.describe import (
    evaluation_rows,
    keystroke_rows,
    model_rows,
    personal_rows,
    voice_rows,
    word_error_report,
)
from ownword.cli.output import note, show, show_json, show_table
from ownword.errors import OwnwordError, require
from ownword.inputs.audio import recordings_among
from ownword.inputs.example import python_reference
from ownword.inputs.recordings import holds_recordings
from ownword.inputs.text import STANDARD_INPUT, gather, lines_of, read_text
from ownword.language.model import ENGLISH, DecodingOptions, LanguageModel
from ownword.modelfile import kind_of
from ownword.profile.store import Profile
from ownword.runtime.session import Precision
from ownword.voice import model as voice_model

Model = TypeVar("Model", LanguageModel, ownword.Voice)
_ABOUT_SPEECH = {"speaker", "split", "words", "recogniser"}


def suggest(
    text: str,
    k: int,
    phrase: bool,
    model: Path | None,
    precision: Precision,
    profile: str | None,
    as_json: bool,
) -> None:
    """Suggest whole words for the text so far."""
    session = load_language(model, precision, profile).session()
    is_piped = text == "-"
    for typed in (line.rstrip("\r\n") for line in sys.stdin) if is_piped else [text]:
        words = session.suggestions(typed, k)
        rest = session.phrase(typed) if phrase or as_json else None
        if as_json:
            listed = [asdict(word) for word in words]
            show_json({"text": typed, "suggestions": listed, "phrase": rest and asdict(rest)})
        elif phrase:
            show(rest.word if rest else "")
        elif words or is_piped:
            show((" " if is_piped else "\n").join(found.word for found in words))
        sys.stdout.flush()  # a program at the other end waits for each answer


def personalize(
    files: list[Path], as_json: bool, output: Path | None = None, **options: Any
) -> None:
    """Adapt a model to one person's writing."""
    output = output or _named_after(files[0])
    model = _with_progress(ownword.personalize, files=files, output=output, **options)
    _show_saved(model, personal_rows, output, as_json, ", which holds private text")


def learn(text: str, profile: str) -> None:
    """Add a message's words to a profile."""
    Profile(profile).learn(read_text(STANDARD_INPUT) if text == "-" else text)


def forget(words: list[str], undo: bool, profile: str) -> None:
    """Erase words from a profile, and never suggest them again."""
    opened = Profile(profile)
    for word in words:
        (opened.allow if undo else opened.forget)(word)


def train(files: list[Path], as_json: bool, output: Path | None = None, **options: Any) -> None:
    """Train a language model on text files."""
    output = output or _named_after(files[0])
    model = _with_progress(ownword.train, files=files, output=output, **options)
    _show_saved(model, model_rows, output, as_json)
    if model.training and not model.training.finished:
        _stop_unfinished()


def phrases() -> None:
    """Print everyday phrases to record for `enroll`, the most useful first."""
    show("\n".join(ownword.phrases()))


def enroll(recordings: Path, as_json: bool, output: Path | None = None, **options: Any) -> None:
    """Adapt the speech recogniser to one person's recordings."""
    output = output or _named_after(recordings)
    voice = _with_progress(ownword.enroll, recordings=recordings, output=output, **options)
    _show_saved(voice, voice_rows, output, as_json)
    if voice.enrolment and not voice.enrolment.finished:
        _stop_unfinished()


def transcribe(
    files: list[Path],
    model: Path | None,
    profile: str | None,
    as_json: bool,
    words: Path | None = None,
    recogniser: Path | None = None,
) -> None:
    """Write down what is said in recordings."""
    voice, recordings = ownword.load_voice(model, recogniser=recogniser), recordings_among(files)
    transcripts, failures = voice.transcripts(recordings, words=load_words(words, profile)), []
    for path, result in zip(recordings, transcripts, strict=True):
        if isinstance(result, OwnwordError):
            failures.append(result)
        elif as_json:
            show_json({"file": str(path), **asdict(result)})
        else:
            show(result.text if files == [path] else f"{path}\t{result.text}")
        sys.stdout.flush()
    for failure in failures[:-1]:
        note(f"ownword: {failure}")
    if failures:
        raise failures[-1]


def generate(
    model: Path | None,
    precision: Precision,
    prompt: str,
    count: int,
    as_json: bool,
    **options: Unpack[DecodingOptions],
) -> None:
    """Write text, from a prompt or from nothing."""
    loaded = LanguageModel.load(model, precision)
    if count == 1 and not as_json:
        for piece in loaded.stream(prompt, **options):
            show(piece, end="")
        show("")
        return
    for index, text in enumerate(loaded.generate(prompt, n=count, **options)):
        if as_json:
            show_json({"text": text})
        else:
            show(f"---\n{text}" if index and loaded.layout == "stream" else text)


def score(
    files: list[Path],
    model: Path | None,
    precision: Precision,
    as_json: bool,
    encoding: str | None = None,
) -> None:
    """Print each line's log-probability in nats. Higher is likelier."""
    loaded = LanguageModel.load(model, precision)
    lines = lines_of(gather(files, None, encoding))
    for line, logprob in zip(lines, loaded.score(lines), strict=True):
        if as_json:
            show_json({"text": line, "logprob": logprob})
        else:
            show(f"{logprob:.4f}\t{line}")


def evaluate(files: list[Path], model: Path | None, **options: Any) -> None:
    """Measure how well a model predicts a text, or a voice hears recordings."""
    kind = model and kind_of(model)
    is_speech = kind == voice_model.KIND if kind else any(map(holds_recordings, files))
    for name in {"keystrokes", "key_errors", "encoding"} if is_speech else _ABOUT_SPEECH:
        flag, data = "--" + name.replace("_", "-"), "recordings" if is_speech else "text"
        require(not options.pop(name, None), f"{flag} does not apply to {data}; leave it out")
    (_evaluate_speech if is_speech else _evaluate_text)(files, model, **options)


def _evaluate_speech(
    files: list[Path],
    model: Path | None,
    precision: Precision,
    profile: str | None,
    as_json: bool,
    words: Path | None = None,
    recogniser: Path | None = None,
    **rows: list[str],
) -> None:
    require(len(files) == 1, "give one folder of recordings")
    require(precision == "int8", "a voice runs only in int8; leave out --precision")
    voice = ownword.load_voice(model, recogniser=recogniser)
    result = voice.evaluate(files[0], words=load_words(words, profile), **rows)
    if as_json:
        show_json(asdict(result))
    else:
        show(word_error_report(result))


def _evaluate_text(
    files: list[Path],
    model: Path | None,
    precision: Precision,
    keystrokes: bool,
    key_errors: float | None,
    profile: str | None,
    as_json: bool,
    encoding: str | None = None,
) -> None:
    loaded = load_language(model, precision, profile)
    text = gather(files, None, encoding)
    result = loaded.evaluate(text=text)
    figures, rows = asdict(result), evaluation_rows(result, loaded)
    if keystrokes or key_errors is not None:
        keys = loaded.keystrokes(text=text, key_errors=key_errors or 0)
        figures["keystroke_savings"] = keys.savings
        rows |= keystroke_rows(keys)
    if as_json:
        show_json(figures)
    else:
        show_table(rows)


def info(model: Path | None, as_json: bool, plot: str | None = None, force: bool = False) -> None:
    """Describe a model and its training."""
    loaded = ownword.load(model)
    if plot is not None:
        image = plot or (model or ENGLISH).stem + ".png"
        loaded.plot(image, force=force)
        note(f"Drew the learning curves in {image}.")
    if as_json:
        show_json(loaded.info())
    else:
        show_table(voice_rows(loaded) if isinstance(loaded, ownword.Voice) else model_rows(loaded))


def demo(**options: Any) -> None:
    """Train for 20 seconds on Python's own documentation, and print samples."""
    model = _with_progress(ownword.train, text=python_reference(), layout="lines", **options)
    show_table(model_rows(model))
    for sample in model.generate(n=5, temperature=0.6, max_tokens=80):
        show("\n" + sample)


def _named_after(file: Path) -> Path:
    name = Path(file.resolve().name.removesuffix(".gz")).stem.strip("-") or "model"
    return Path(name + ".ownword")


def _show_saved(
    model: Model,
    rows: Callable[[Model], dict[str, str]],
    path: Path,
    as_json: bool,
    remark: str = "",
) -> None:
    if as_json:
        show_json(model.info() | {"path": str(path)})
    else:
        show_table(rows(model) | {"saved": f"{path}{remark}"})


def _stop_unfinished() -> NoReturn:
    note("The model is usable. To finish training it, run the same command with --resume.")
    raise KeyboardInterrupt


def _with_progress(make: Callable[..., Model], **arguments: Any) -> Model:
    from ownword.cli.progress import progress_display  # rich would slow the other commands' start

    with progress_display() as report:
        return make(**arguments, on_progress=report, started=ownword.STARTED)
