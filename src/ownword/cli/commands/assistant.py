"""The command that runs the voice assistant."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import ownword
from ownword.api import load_wake
from ownword.audio.files import is_recording
from ownword.cli.commands.speaking import synthesiser_of
from ownword.cli.output import flush, note, show_json
from ownword.cli.piped import piped_lines
from ownword.errors import require
from ownword.text.files import STANDARD_INPUT, lines_of, read_text


def assistant(
    sentences: Path | None,
    source: Path | None,
    texts: list[str] | None,
    model: Path | None,
    wake: Path | None,
    profile: str,
    silent: bool,
    as_json: bool,
    recogniser: Path | None = None,
    start: bool = True,
    pause: float | None = None,
    rate: int | None = None,
    **speaking: Any,
) -> None:
    """Wake, hear, understand, act and answer. Each event is printed as JSON."""
    from ownword.profile.person import Person  # slow to import

    require(not (source and texts), "give --input or --text, not both")
    require(
        not (sentences and is_recording(sentences)),
        f"{sentences} is a recording",
        "give it after --input",
    )
    loaded, models = ownword.load_assistant(sentences, profile=profile), Person(profile).models
    options: dict[str, Any] = {
        "synthesiser": None if silent else synthesiser_of(profile, **speaking)
    }
    if texts:
        options["typed"] = chain.from_iterable(map(_lines, texts))
    elif source and source != STANDARD_INPUT and not is_recording(source):
        options["typed"] = lines_of(read_text(source))
    else:
        wake = wake or (None if source else models.current("wake"))
        voice = ownword.load_voice(
            model or models.current("voice"), recogniser=recogniser, start=start
        )
        options |= {"source": source, "voice": voice, "pause": pause, "rate": rate}
        options["wake"] = load_wake(wake)
    events = ownword.assist(loaded, **options)
    if not (source or texts):
        note(f"Listening{' for the wake word' * bool(wake)}. Ctrl-C stops it.")
    for event in events:
        show_json(asdict(event))
        flush()


def _lines(text: str) -> Iterable[str]:
    return chain.from_iterable(piped_lines()) if text == "-" else [text]
