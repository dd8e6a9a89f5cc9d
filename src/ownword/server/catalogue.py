"""The models that the API offers, by name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ownword
from ownword.errors import require
from ownword.server.errors import Refusal

# So that a program written for OpenAI runs as it is. These mean the default for the job.
_ANY_NAME = re.compile(r"(whisper|gpt|text-embedding|davinci|babbage)-.*|ownword|default|")
_PERSONAL = ("personal", "personal-voice")
_RESERVED = ("english", "speech", *_PERSONAL)


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    model: Any  # for a voice, its path or None, as it runs in another process
    path: Path | None = None
    is_personal: bool = False


def named_models(given: Iterable[str]) -> list[Entry]:
    """From `PATH` or `NAME=PATH`. The standard models come last, so these are the defaults."""
    entries: dict[str, Entry] = {}
    for each in given:
        name, _, file = each.partition("=") if not Path(each).exists() else ("", "", each)
        path = Path(file or each).resolve()
        name = (file and name) or path.stem
        require(
            name not in (*entries, *_RESERVED),
            f"the name {name} is taken",
            "give that model another with -m NAME=PATH",
        )
        model = ownword.load(path)
        about = model.info()
        kind, is_personal = about["kind"], bool(about.get("personal") or about.get("enrolment"))
        entries[name] = Entry(name, kind, path if kind == "voice" else model, path, is_personal)
    standard = [Entry("english", "language model", ownword.load()), Entry("speech", "voice", None)]
    return [*entries.values(), *standard]


def pick(entries: list[Entry], name: str | None, *kinds: str) -> Entry:
    fitting = [entry for kind in kinds for entry in entries if entry.kind == kind]
    if not fitting:
        raise Refusal(404, f"no {kinds[0]} is being served; name one with ownword serve -m MODEL")
    for entry in fitting:
        if entry.name == name:
            return entry
    if _ANY_NAME.fullmatch(name or ""):
        return fitting[0]
    if name in _PERSONAL and name not in (entry.name for entry in entries):
        raise Refusal(404, "the API may not use personal data; --share-personal lets it")
    choices = ", ".join(entry.name for entry in fitting)
    raise Refusal(404, f"no {' or '.join(kinds)} has that name; choose from {choices}")
