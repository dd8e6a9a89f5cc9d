"""What the page's training does in its own process."""

import logging
from contextlib import suppress
from pathlib import Path

import ownword
from ownword.audio.recordings import Clip
from ownword.errors import OwnwordError, require
from ownword.server.worker import Tell
from ownword.voice.data import split_by_date, usable_utterances


def learn_words(lines: list[str], name: str, base: Path | None, output: Path, tell: Tell) -> None:
    """Whose the lines are was settled as each was added."""
    model = ownword.personalize(
        text=lines, base=base, profile=name, unclear="keep", on_progress=tell
    )
    model.save(output)  # only now, as a checkpoint could outlive an erasure


def learn_voice(
    clips: list[Clip],
    new: list[Clip],
    base: Path | None,
    current: Path | None,
    recogniser: Path | None,
    output: Path,
    tell: Tell,
) -> float | None:
    """The errors of the `current` voice on the held-out clips, if all of those are `new` to it."""
    ownword.enroll(clips, base=base, recogniser=recogniser, on_progress=tell).save(output)
    logging.disable()  # or each clip that is skipped would be named again
    held_out = split_by_date(usable_utterances(clips))[1]
    if current and {clip.name for clip in new}.issuperset(clip.name for clip in held_out):
        with suppress(OwnwordError):
            return ownword.load_voice(current, recogniser=recogniser).evaluate(held_out).wer
    return None


def learn_wake(clips: list[Clip], recogniser: Path | None, output: Path, tell: Tell) -> None:
    ownword.train_wake(clips, recogniser=recogniser, on_progress=tell).save(output)


def learn_corrections(
    clips: list[Clip], voice: Path | None, recogniser: Path | None, output: Path, tell: Tell
) -> None:
    start = ownword.load_voice(voice, recogniser=recogniser, start=True)
    corrected = ownword.enroll(clips, base=start, quick=True, on_progress=tell)
    require(corrected is not start, "the corrections were not learnt", "press Train, on Teach")
    corrected.save(output)
