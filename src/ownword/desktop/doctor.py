"""Checking that this computer has what ownword needs, with a remedy for whatever it lacks."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy as np
import psutil

from ownword.audio.devices import BLOCKS_A_SECOND, microphone, play
from ownword.audio.mel import RATE
from ownword.errors import OwnwordError, require, require_extra, without_options, worded
from ownword.installation import missing_extras
from ownword.language.large.base import LargeBase
from ownword.output import check_writable
from ownword.pretrained.cache import Pretrained, cache_folder
from ownword.pretrained.download import check_reachable
from ownword.profile.store import folder_of
from ownword.synthesis.piper import PiperVoice
from ownword.voice.base import BaseRecogniser

_GB = 2**30
_TO_LISTEN, _TO_LEARN_A_VOICE = 3.5 * _GB, 7 * _GB  # as 4 and 8 GB, less what the system keeps
_TO_DOWNLOAD, _TO_WORK = 4 * _GB, _GB // 2  # of disk
_DEAD = 1e-4  # a peak that even a quiet room goes beyond


@dataclass(frozen=True)
class Finding:
    part: str
    state: Literal["ok", "note", "problem"]
    text: str
    remedy: str = ""


class _Note(OwnwordError):
    """Something that is missing, but that ownword is of use without."""


def findings() -> Iterator[Finding]:
    checks: dict[str, Callable[[], str]] = {
        "page": _page,
        "training": _training,
        "sound": _sound,
        "microphone": _microphone,
        "natural voice": _natural_voice,
        "recogniser": partial(_download, BaseRecogniser.find(None), "Listen"),
        "large model": partial(_download, LargeBase.published(), "Write"),
        "memory": _memory,
        "disk": _disk,
    }
    for part, check in checks.items():
        try:
            yield Finding(part, "ok", check())
        except OwnwordError as error:
            remedies = (worded(each, without_options) for each in error.remedies[:1])
            state: Any = "note" if isinstance(error, _Note) else "problem"
            yield Finding(part, state, error.cause, "".join(remedies))


def _page() -> str:
    require_extra("serve")
    return "installed"


def _training() -> str:
    if command := missing_extras().get("voice"):
        raise _Note("not installed, so Train is off", f"add it with: {command}")
    return "installed"


def _sound() -> str:
    seconds = np.arange(RATE // 2) / RATE
    tone = 0.2 * np.sin(2 * np.pi * 660 * seconds) * np.hanning(len(seconds))
    play([tone.astype(np.float32)], RATE)
    return "a tone was played; if you heard none, turn the volume up or choose another loudspeaker"


def _microphone() -> str:
    require_extra("listen")
    peak = np.abs(np.concatenate(list(islice(microphone(), 2 * BLOCKS_A_SECOND)))).max()
    require(
        peak > _DEAD,
        "it gives only silence",
        "unmute it, and allow its use in the system's privacy settings",
    )
    return f"it peaked at {peak:.1%} of full level in two seconds, of which nothing was kept"


def _natural_voice() -> str:
    require_extra("speak")
    if not (voice := PiperVoice.find(None)).is_fetched:
        raise _Note(f"{voice.name} is not downloaded", "in Settings, press Download the voice")
    voice.open()
    return f"{voice.name} is ready"


def _download(model: Pretrained[Any], tab: str) -> str:
    remedy = f"on the {tab} tab, press Download {model.release.size}"
    if not model.is_prepared:
        check_reachable(model.release)
        raise _Note("not downloaded", remedy)
    model.check()
    return "ready"


def _memory() -> str:
    memory = psutil.virtual_memory()
    text = f"{memory.total / _GB:.1f} GB, of which {memory.available / _GB:.1f} are free"
    require(
        memory.total >= _TO_LISTEN, text, "listening needs 4 GB; writing and speaking will work"
    )
    if memory.total < _TO_LEARN_A_VOICE:
        raise _Note(text, "learning a voice needs 8 GB; do it on another computer, and import it")
    if memory.available < 2 * _GB:
        raise _Note(text, "close other programs before listening")
    return text


def _disk() -> str:
    wanted = {
        folder_of("default"): _TO_WORK,
        cache_folder(): _TO_WORK if BaseRecogniser.find(None).is_prepared else _TO_DOWNLOAD,
    }
    least = []
    for folder, size in wanted.items():
        nearest = next(filter(Path.exists, [folder, *folder.absolute().parents]))
        check_writable(nearest / ".ownword-check", replace=True)
        least.append(free := shutil.disk_usage(nearest).free)
        require(
            free >= size,
            f"only {free / _GB:.1f} GB are free for {folder}",
            f"make room for {size / _GB:g} GB there",
        )
    return f"{min(least) / _GB:.0f} GB are free"
