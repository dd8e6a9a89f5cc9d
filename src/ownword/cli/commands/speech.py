"""The commands of a voice."""

from dataclasses import asdict
from pathlib import Path

import ownword
from ownword.api import load_words
from ownword.audio.files import recordings_among
from ownword.cli.output import flush, report_failures, show, show_json
from ownword.errors import OwnwordError


def phrases() -> None:
    """Print everyday phrases to record for `enroll`, the most useful first."""
    show("\n".join(ownword.phrases()))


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
