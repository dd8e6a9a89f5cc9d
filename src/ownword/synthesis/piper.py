"""Piper's voices: finding one, fetching it, and having it speak.

Piper is under the GPL, so it is an extra that only this module imports.
"""

import json
import logging
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Self

from ownword.audio.mel import Sound
from ownword.errors import OwnwordError, require, require_extra
from ownword.pretrained.cache import cache_folder, preparing
from ownword.pretrained.download import Release, Report, download, in_hub_cache
from ownword.runtime.session import open_onnx
from ownword.text.files import PathLike

if TYPE_CHECKING:
    import piper_tts

# Each was trained on public-domain recordings. The first is the default.
VOICES = {
    "ljspeech": "en_US-ljspeech-medium",
    "john": "en_US-john-medium",
    "cori": "en_GB-cori-high",
}
_REPOSITORY, _REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
_PUBLISHED_NAME = re.compile(r"([a-z]{2,3})_[A-Z]{2}-\w+-(x_low|low|medium|high)")

_opening = Lock()
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PiperVoice:
    name: str
    file: Path | None = None  # the user's own, in place of a download

    @classmethod
    def find(cls, voice: PathLike | None) -> Self:
        """From one of `VOICES`, the full name of any published voice, or a path."""
        given = next(iter(VOICES)) if voice is None else os.fspath(voice)
        if given.lower() in VOICES or _PUBLISHED_NAME.fullmatch(given):
            return cls(VOICES.get(given.lower(), given))
        file = Path(given.removesuffix(".json"))
        require(
            file.suffix.lower() == ".onnx",
            f"there is no voice called {given}",
            f"choose {', '.join(VOICES)}",
            "give a Piper voice's .onnx file",
        )
        for each in (file, _settings_of(file)):
            require(each.is_file(), f"{each} does not exist", "keep a voice's two files together")
        return cls(file.stem, file.resolve())

    @property
    def is_fetched(self) -> bool:
        return bool(self._found())

    def fetch(self, report: Report | None = None) -> Path:
        """Its model, which is downloaded unless it is here."""
        require_extra("speak")
        if found := self._found():
            return found
        log.info(f"Fetching the voice {self.name} from Hugging Face. This happens once.")
        with preparing():
            download(self._release, self._downloads, report)
        return self._downloads / self._release.files[-1]

    def open(self, *, parallel: bool = True) -> piper_tts.PiperVoice:
        path = self.fetch()
        with _opening:
            return _opened(path, parallel)

    def speak(self, text: str, speed: float) -> list[Sound]:
        """A part for each sentence, at `rate`. Between [[ and ]] are phonemes."""
        from piper_tts import SynthesisConfig

        voice = self.open()
        pace = SynthesisConfig(length_scale=voice.config.length_scale / speed)
        return [chunk.audio_float_array for chunk in voice.synthesize(text, pace)]

    @property
    def rate(self) -> int:
        return self.open().config.sample_rate

    @property
    def is_english(self) -> bool:
        return self.open().config.espeak_voice.startswith("en")

    def _found(self) -> Path | None:
        if self.file:
            return self.file
        model = self._downloads / self._release.files[-1]
        if model.exists():
            return model
        folder = in_hub_cache(self._release)
        return folder and folder / model.name

    @property
    def _release(self) -> Release:
        model = "/".join([self.name.split("_")[0], *self.name.split("-"), f"{self.name}.onnx"])
        return Release(_REPOSITORY, _REVISION, "60 to 120 MB", "voice", (f"{model}.json", model))

    @property
    def _downloads(self) -> Path:
        return cache_folder() / "piper-voices"


@lru_cache(2)
def _opened(path: Path, parallel: bool) -> piper_tts.PiperVoice:
    import piper_tts

    try:
        settings = piper_tts.PiperConfig.from_dict(json.loads(_settings_of(path).read_bytes()))
        voice = piper_tts.PiperVoice(open_onnx(path, parallel=parallel), settings)
        # Others would fetch a model of their own as they speak.
        is_local = settings.phoneme_type in (
            piper_tts.PhonemeType.ESPEAK,
            piper_tts.PhonemeType.TEXT,
        )
        if is_local:
            list(voice.synthesize("a"))  # which also makes the first real phrase quick
    except Exception as error:  # ONNX Runtime's have no common base
        cause = f"{path} is damaged, or is not a Piper voice"
        raise OwnwordError(cause, "get its two files again") from error
    require(is_local, f"{path.name} does not read through espeak-ng", "choose another voice")
    return voice


def _settings_of(model: Path) -> Path:
    return model.with_name(f"{model.name}.json")
