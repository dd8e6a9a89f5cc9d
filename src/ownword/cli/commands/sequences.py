"""The commands that take each input as a whole: embedding, classifying and responding."""

import io
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ownword.api import load_kind
from ownword.audio.files import is_recording, recordings_among, recordings_within
from ownword.classifier.examples import read_texts
from ownword.classifier.model import Classifier
from ownword.classifier.slots.markup import unmarked
from ownword.cli.output import flush, note, report_failures, show, show_json
from ownword.cli.piped import in_batches, names_file, piped_lines
from ownword.errors import OwnwordError, require, require_extra
from ownword.language.model import LanguageModel
from ownword.output import check_not_an_input, check_writable, write_atomically
from ownword.responder.data import PairOptions, read_sources
from ownword.responder.model import Responder
from ownword.runtime.session import Precision
from ownword.text.files import (
    one_line,
    paths_matching,
)
from ownword.voice.model import load_voice

_NONE = "none of these"


def embed(
    files: list[Path],
    output: Path | None,
    model: Path | None,
    precision: Precision,
    as_json: bool,
    pooling: str | None = None,
    force: bool = False,
    **reading: Any,
) -> None:
    """Write a vector for each line or recording."""
    require(output or as_json, "say where the vectors go, with -o OUT.npy or --json")
    if output:
        check_not_an_input(output, [*files, *([model] if model else [])])
        check_writable(output, replace=force)
    loaded = load_kind(model, precision, LanguageModel.kind, Classifier.kind)
    is_trained = isinstance(loaded, Classifier)
    require(
        not (is_trained and pooling), "a classifier pools as it learnt to", "leave out --pooling"
    )
    hears = is_trained and _hears(loaded)
    inputs = recordings_among(files) if hears else _texts_in(files, reading)
    vectors = loaded.embed(inputs, **({"pooling": pooling} if pooling else {}))
    if output:
        content = io.BytesIO()
        np.save(content, vectors)
        write_atomically(output, content.getvalue())
        note(f"Wrote {len(vectors):,} vectors of {vectors.shape[1]} numbers to {output}.")
    for given, vector in zip(inputs, vectors, strict=True) if as_json else []:
        show_json({"file" if hears else "text": str(given), "vector": vector.tolist()})


def classify(
    inputs: list[str],
    model: Path,
    as_json: bool,
    threshold: float | None = None,
    voice: Path | None = None,
    recogniser: Path | None = None,
    **reading: Any,
) -> None:
    """Label texts or spoken commands, and find their slots, or say that one is none of these."""
    loaded: Classifier = load_kind(model, "int8", Classifier.kind)
    hears, failures = _hears(loaded), []
    require(
        not (hears and (voice or recogniser)),
        "this model hears for itself",
        "give it no voice or recogniser",
    )
    hearer = load_voice(voice, recogniser=recogniser) if voice or recogniser else None
    loaded.classifications([], threshold=threshold)  # refuses a wrong one once, not for each file
    for batch in _recordings(inputs) if hears else _texts_or_recordings(inputs, reading):
        is_file = bool(batch) and isinstance(batch[0], Path)
        try:
            plain = [unmarked(text)[0] for text in batch] if loaded.tags and not is_file else batch
            results = loaded.classifications(plain, threshold=threshold, voice=hearer)
        except OwnwordError as error:
            if not is_file:
                raise
            failures.append(error)
            continue
        for given, result in zip(map(str, batch), results, strict=True):
            if as_json:
                show_json(({"file": given} if is_file else {}) | asdict(result))
            else:
                label = _NONE if result.label is None else result.label
                slots = [
                    one_line(f"{each.name}={each.value}") for each in result.slots if result.label
                ]
                show("\t".join([label, f"{result.probability:.3f}", one_line(given), *slots]))
        flush()
    report_failures(failures)


def respond(text: str, model: Path, precision: Precision, as_json: bool, **options: Any) -> None:
    """Write the reply to a request, or to each in a file."""
    loaded = load_kind(model, precision, Responder.kind)
    reading = {name: options.pop(name) for name in PairOptions.__annotations__ & options.keys()}
    for requests in _requests(text, reading):
        for request, reply in zip(requests, loaded.respond(requests, **options), strict=True):
            if as_json:
                show_json({"text": request, "reply": reply})
            else:
                show(reply)
        flush()


def _hears(model: Classifier) -> bool:
    kind = model.features.kind
    require(kind != "vectors", "this model reads arrays of vectors", "use it from Python")
    if kind == "sound":
        require_extra("listen")
    return kind == "sound"


def _recordings(names: list[str]) -> Iterator[list[Any]]:
    paths = [path for name in names for path in paths_matching(name)]
    return ([path] for path in recordings_among(paths))


def _texts_or_recordings(given: list[str], reading: dict[str, Any]) -> Iterator[list[Any]]:
    for each in given:
        if each == "-":
            yield from piped_lines(reading.get("encoding"))
        elif names_file(each) and (is_recording(each) or _has_recordings(Path(each))):
            yield from _recordings([each])
        elif names_file(each):
            yield from in_batches(iter(_texts_in(paths_matching(each), reading)))
        else:
            yield [each]


def _has_recordings(path: Path) -> bool:
    return path.is_dir() and bool(recordings_within(path))


def _requests(given: str, reading: dict[str, Any]) -> Iterator[list[str]]:
    if given == "-":
        return piped_lines(reading.get("encoding"))
    if names_file(given):
        return in_batches(iter(read_sources(Path(given), **reading)))
    return iter([[given]])


def _texts_in(files: list[Path], reading: dict[str, Any]) -> list[Any]:
    for path in files:
        require(
            not is_recording(path),
            f"{path} is a recording, and this model reads text",
            "give one trained on recordings",
        )
    return [text for path in files for text in read_texts(path, **reading)]
