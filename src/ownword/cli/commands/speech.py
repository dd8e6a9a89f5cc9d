"""The commands of a voice."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import ownword
from ownword.api import load_wake, load_words
from ownword.audio.files import recordings_among
from ownword.cli.commands.speaking import synthesiser_of
from ownword.cli.dictation import typist
from ownword.cli.output import flush, note, report_failures, show, show_json, show_passing
from ownword.errors import OwnwordError, Template, option

_REMARKS = {
    "wake": "Awake.",
    "unclear": "No words could be made out from {0.start:.1f} to {0.end:.1f} s.",
    "missed": "Something was said while the computer spoke. It was not written down.",
}


def phrases(model: Path | None, profile: str | None) -> None:
    """Print phrases to record for `enroll`, the most useful first."""
    voice = ownword.load_voice(model) if model else None
    show("\n".join(ownword.phrases(voice, profile=profile)))


def transcribe(
    files: list[Path],
    model: Path | None,
    profile: str | None,
    as_json: bool,
    words: Path | None = None,
    **base: Any,
) -> None:
    """Write down what is said in recordings."""
    voice, recordings = ownword.load_voice(model, **base), recordings_among(files)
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


def listen(
    source: Path | None,
    model: Path | None,
    profile: str | None,
    as_json: bool,
    repeat: bool,
    types: bool,
    wake: Path | None,
    words: Path | None = None,
    recogniser: Path | None = None,
    start: bool = True,
    after: str | None = None,
    pause: float | None = None,
    rate: int | None = None,
    **speaking: Any,
) -> None:
    """Write down speech as it comes, phrase by phrase."""
    for name in [] if repeat else speaking:
        raise OwnwordError(Template("{} goes with {repeat=True}", option(name)))
    type_out = typist() if types else None
    if profile is not None:
        from ownword.profile.person import Person  # slow to import

        models = Person(profile).models
        model = model or models.current("voice")
        words = words or models.current("words")
    events = ownword.listen(
        source,
        ownword.load_voice(model, recogniser=recogniser, start=start),
        words=load_words(words, profile),
        after=after,
        pause=pause,
        rate=rate,
        repeat=synthesiser_of(profile, **speaking) if repeat else None,
        wake=load_wake(wake),
    )
    if source is None:
        note("Listening. Ctrl-C stops it.")
    for event in events:
        if as_json:
            show_json(asdict(event))
        else:
            _show_event(event, awaits_yes=repeat and not event.is_sure)
        flush()
        if type_out and event.event == ("say" if repeat else "text"):
            type_out(event.text)


def _show_event(event: ownword.Event, *, awaits_yes: bool) -> None:
    show_passing(event.text * (event.event == "partial"))
    if event.event == "text":
        show(event.text)
        if awaits_yes:
            note("That may be misheard. Say yes to have it spoken.")
        elif not event.is_whole:
            note("Some of that could not be made out.")
    elif remark := _REMARKS.get(event.event):
        note(remark.format(event))
