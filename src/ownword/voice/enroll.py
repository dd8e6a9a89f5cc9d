"""Enrolling a voice. The quick refusals come first, before the base is opened."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ownword.errors import require_extra
from ownword.inputs.recordings import Recordings, find_clips
from ownword.inputs.table import Choice
from ownword.inputs.text import PathLike
from ownword.training.job import Job, destination_for, random_seed
from ownword.training.options import Options
from ownword.training.settings import Progress
from ownword.voice.model import Voice, load_voice
from ownword.voice.samples import usable_samples


def phrases() -> list[str]:
    """Everyday phrases to record, the most useful first. Together they have every English sound."""
    return Path(__file__).with_name("phrases.txt").read_text("utf-8").splitlines()


def enroll(
    recordings: Recordings,
    output: PathLike | None = None,
    *,
    base: PathLike | Voice | None = None,
    recogniser: PathLike | None = None,
    speaker: Choice = None,
    split: Choice = None,
    minutes: float | None = None,
    seed: int | None = None,
    device: str | None = None,
    resume: bool = False,
    force: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    started: float | None = None,
) -> Voice:
    """Adapt the recogniser, or the voice `base`, to some recordings, and return the new voice.

    With `output` it is saved there and the run can be resumed. `minutes` counts from `started`,
    a `time.monotonic()` reading, or from now.
    """
    started = started or time.monotonic()
    options = Options(minutes=minutes, seed=seed, device=device)
    require_extra("voice", "torch", "av", "jiwer", "whisper_normalizer")
    start = base if isinstance(base, Voice) else load_voice(base, recogniser=recogniser)
    clips = find_clips(recordings, speaker, split, dated=True)
    inputs = [base, *(file for clip in clips for file in (clip.audio, clip.text_file))]
    destination = destination_for(output, inputs, resume=resume, force=force)
    samples = usable_samples(clips)
    preparing = time.monotonic()
    start.base.prepare()
    started += time.monotonic() - preparing  # or a slow download would leave no time to learn
    job = Job.checked(options, None, destination, on_progress, started, random_seed())

    from ownword.voice.run import enrolled

    return job.carry_out(partial(enrolled, start, samples))
