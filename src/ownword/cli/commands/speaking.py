"""The commands that speak."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import ownword
from ownword.cli.output import show
from ownword.cli.piped import piped_lines
from ownword.text.files import STANDARD_INPUT, read_text
from ownword.text.words import WORD


def say(
    text: str, output: Path | None, profile: str | None, force: bool = False, **speaking: Any
) -> None:
    """Read a text aloud in a natural voice."""
    synthesiser = synthesiser_of(profile, **speaking)
    if output:
        whole = read_text(STANDARD_INPUT) if text == "-" else text
        synthesiser.save(whole, output, force=force)
    elif text == "-":
        synthesiser.prepare()
        for line in filter(WORD.search, chain.from_iterable(piped_lines())):
            synthesiser.say(line)
    else:
        synthesiser.say(text)


def bank(recordings: Path, profile: str, text: str | None = None) -> None:
    """Keep recordings of a person, to be played whenever they say those words."""
    show("\n".join(ownword.bank(recordings, profile=profile, text=text)))


def synthesiser_of(profile: str | None, pronounce: Iterable[str] = (), **options: Any) -> Any:
    pairs = (each.partition("=") for each in pronounce)
    ways = {word.strip(): sounds.strip() for word, _, sounds in pairs}
    return ownword.load_synthesiser(pronunciations=ways, profile=profile, **options)
