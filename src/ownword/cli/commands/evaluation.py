"""The commands that take a model of any kind."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import ownword
from ownword.api import load_language, load_words
from ownword.audio.recordings import holds_recordings
from ownword.classifier.examples import ExampleOptions
from ownword.classifier.model import Classifier
from ownword.cli.describe import (
    accuracy_report,
    evaluation_rows,
    keystroke_rows,
    reply_rows,
    rows_of,
    scanning_rows,
    waking_rows,
    word_error_report,
)
from ownword.cli.output import aligned, note, show, show_json
from ownword.errors import Template, option, require
from ownword.language.model import ENGLISH, LanguageModel
from ownword.language.scanning.layouts import ScanLayout
from ownword.modelfile import kind_of
from ownword.responder.data import PairOptions
from ownword.responder.model import Responder
from ownword.runtime.session import Precision
from ownword.text.files import gather
from ownword.text.table import RowOptions
from ownword.voice.model import Voice

_Result = tuple[dict[str, Any], str]  # for JSON, and in words


def evaluate(files: list[Path], model: Path | None, as_json: bool, **options: Any) -> None:
    """Measure a model of any kind on data that it has not seen."""
    if not (kind := model and kind_of(model)):
        kind = Voice.kind if any(map(holds_recordings, files)) else LanguageModel.kind
    evaluator, own = _EVALUATORS.get(kind, _EVALUATORS[LanguageModel.kind])
    for name in options.keys() - {"precision", *own}:
        cause = Template("{} does not apply to a {}", option(name), kind)
        require(options.pop(name) is None, cause, "leave it out")
    figures, in_words = evaluator(files, model, **options)
    if as_json:
        show_json(figures)
    else:
        show(in_words)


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
        show(aligned(rows_of(loaded)))


def _evaluate_speech(
    files: list[Path],
    model: Path | None,
    precision: Precision,
    profile: str | None,
    words: Path | None = None,
    recogniser: Path | None = None,
    start: bool = False,
    **rows: Any,
) -> _Result:
    require(len(files) == 1, "give one folder of recordings")
    require(precision == "int8", "a voice runs only in int8", "leave out --precision")
    voice = ownword.load_voice(model, recogniser=recogniser, start=start)
    result = voice.evaluate(files[0], words=load_words(words, profile), **rows)
    return asdict(result), word_error_report(result)


def _evaluate_text(
    files: list[Path],
    model: Path | None,
    precision: Precision,
    profile: str | None,
    keystrokes: bool = False,
    key_errors: float | None = None,
    scanning: bool = False,
    mistimed: float | None = None,
    encoding: str | None = None,
    **large: Any,
) -> _Result:
    counts_keys, scans = keystrokes or key_errors is not None, scanning or mistimed is not None
    require(
        counts_keys or scans or not large,
        "the large model changes only suggestions",
        "add --keystrokes or --scanning",
    )
    loaded = load_language(model, precision, profile, **large)
    text = gather(files, None, encoding)
    result = loaded.evaluate(text=text)
    figures, rows = asdict(result), evaluation_rows(result, loaded)
    if counts_keys:
        keys = loaded.keystrokes(text=text, key_errors=key_errors or 0)
        figures["keystroke_savings"] = keys.savings
        rows |= keystroke_rows(keys)
    if scans:
        costs = {
            layout: loaded.scanning(text=text, layout=layout, mistimed=mistimed or 0)
            for layout in get_args(ScanLayout)
        }
        figures["scanning"] = {layout: asdict(cost) for layout, cost in costs.items()}
        rows |= scanning_rows(costs)
    return figures, aligned(rows)


def _evaluate_labels(
    files: list[Path],
    model: Path,
    precision: Precision,
    voice: Path | None = None,
    recogniser: Path | None = None,
    **rest: Any,
) -> _Result:
    require(len(files) == 1, "give one table, or one folder of recordings")
    hearer = ownword.load_voice(voice, recogniser=recogniser) if voice or recogniser else None
    result = ownword.load(model, precision).evaluate(files[0], voice=hearer, **rest)
    return asdict(result), accuracy_report(result)


def _evaluate_waking(files: list[Path], model: Path, precision: Precision, **rest: Any) -> _Result:
    require(len(files) == 1, "give one folder of recordings")
    result = ownword.load(model, precision).evaluate(files[0], **rest)
    return asdict(result), aligned(waking_rows(result))


def _evaluate_replies(files: list[Path], model: Path, precision: Precision, **rest: Any) -> _Result:
    require(len(files) <= 2, "give a file of sources and one of targets, or one table")
    result = ownword.load(model, precision).evaluate(*files, **rest)
    return asdict(result), aligned(reply_rows(result))


_TEXT_OPTIONS = {
    "keystrokes",
    "key_errors",
    "scanning",
    "mistimed",
    "large",
    "large_from",
    "profile",
    "encoding",
}
# For each kind of model, what measures it and the options that apply.
_EVALUATORS: dict[str, tuple[Callable[..., _Result], set[str]]] = {
    LanguageModel.kind: (_evaluate_text, _TEXT_OPTIONS),
    Voice.kind: (
        _evaluate_speech,
        {"words", "profile", "recogniser", "start", *RowOptions.__annotations__},
    ),
    Classifier.kind: (
        _evaluate_labels,
        {"threshold", "voice", "recogniser", *ExampleOptions.__annotations__},
    ),
    ownword.WakeWord.kind: (_evaluate_waking, {"recogniser", *RowOptions.__annotations__}),
    Responder.kind: (_evaluate_replies, {"greedy", "beam", *PairOptions.__annotations__}),
}
