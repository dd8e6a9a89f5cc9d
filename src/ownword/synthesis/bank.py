"""Message banking: recordings that are played, in place of a voice, for their own texts."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import regex

from ownword.audio.files import read_sound
from ownword.audio.mel import HOP, RATE, Sound
from ownword.audio.resampling import resampled
from ownword.audio.vad import speech_in
from ownword.text.words import fold

LONGEST_SECONDS = 300  # enough for a bedtime story
_MOST_GAIN = 20  # for a faint recording; more would only bring up its noise
# Marks that change no meaning. Those in "1,5", "No, more" and "Don't. Stop" do.
_MARKS = regex.compile(
    r"""["\p{Pi}\p{Pf}] | (?<=\p{L})-(?=\p{L}) | [.?!…]+(?=\W*$)
    | (?<!\b(?:no|not|never)|n't),(?!\d) | ,(?=\ thank)""",
    regex.VERBOSE,
)


class Bank:
    def __init__(self, recordings: Iterable[tuple[str, Path]] = ()) -> None:
        """Each text with its file. Of two for one text, the later counts."""
        self._files = {(_key(text), _asks(text)): path for text, path in recordings}

    def file_for(self, text: str) -> Path | None:
        """A question mark may go untyped, but one that is typed needs a question."""
        key = _key(text)
        is_unmarked = not text.rstrip().endswith((".", "!"))
        asked = self._files.get((key, True)) if is_unmarked else None
        return self._files.get((key, _asks(text)), asked) if key else None


def playable(file: Path, rate: int) -> Sound:
    """Without the quiet at each end, and as loud as a voice."""
    sound = read_sound(file, LONGEST_SECONDS, rate)
    if speech := speech_in(resampled(sound, rate)):
        first, last = (int(frame) * HOP * rate // RATE for frame in speech.frames[[0, -1]])
        sound = sound[first:last]
    return sound / max(float(np.abs(sound).max(initial=0)), 1 / _MOST_GAIN)


def _key(text: str) -> str:
    return " ".join(_MARKS.sub(" ", fold(text)).split())


def _asks(text: str) -> bool:
    return "?" in text.rstrip()[-2:]
