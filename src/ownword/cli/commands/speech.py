"""The commands of a voice."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import ownword
from ownword.api import load_words
from ownword.cli.commands.making import named_after, show_trained, with_progress
from ownword.cli.output import flush, report_failures, show, show_json
from ownword.errors import OwnwordError
from ownword.inputs.audio import recordings_among


def phrases() -> None:
    """Print everyday phrases to record for `enroll`, the most useful first."""
    show("\n".join(ownword.phrases()))


def enroll(recordings: Path, as_json: bool, output: Path | None = None, **options: Any) -> None:
    """Adapt the speech recogniser to one person's recordings."""
    output = output or named_after(recordings)
    voice = with_progress(ownword.enroll, recordings=recordings, output=output, **options)
    show_trained(voice, voice.enrolment, output, as_json)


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
            continue
        result.warn_if_unclear(path)
        if as_json:
            show_json({"file": str(path), **asdict(result)})
        else:
            show(result.text if files == [path] else f"{path}\t{result.text}")
        flush()
    report_failures(failures)
