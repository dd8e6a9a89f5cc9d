"""A folder with a model, as transformers saves one."""

import hashlib
import json
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from ownword.errors import OwnwordError, require
from ownword.runtime.stepper import Floats

FILES = ("config.json", "tokenizer.json", "model.safetensors")


class SavedModel:
    family: ClassVar[str]
    fingerprint: str

    def __init__(self, folder: Path) -> None:
        import ml_dtypes  # noqa: F401 - it teaches NumPy bfloat16, and is slow to import

        settings, tokenizer, self._weights = (folder / name for name in FILES)
        self.config: dict[str, Any] = json.loads(settings.read_bytes())
        self.tokenizer = tokenizer.read_text("utf-8")

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            return cls(folder)
        except (OSError, KeyError, TypeError, ValueError, SafetensorError) as error:
            raise OwnwordError(
                f"{folder} is not a {cls.family} model, or is damaged",
                f"give a folder with its {', '.join(FILES)}",
            ) from error

    def _require_settings(self, found: dict[str, Any], supported: dict[str, Any]) -> None:
        for name, value in supported.items():
            require(
                found[name] == value,
                f"{self._weights.parent} has {name} {found[name]}",
                f"give a model with {value}",
            )

    def _fingerprint(self, tokens: list[str]) -> str:
        """Of the tokens and each tensor's first row, as hashing gigabytes would take seconds."""
        digest = hashlib.sha256(json.dumps(tokens).encode())
        with safe_open(self._weights, "numpy") as file:
            for name in sorted(file.keys()):
                if (tensor := file.get_slice(name)).get_shape():
                    digest.update(tensor[:1].tobytes())
        return digest.hexdigest()[:16]

    def _read(self, name: str) -> Floats:
        # Opened afresh, so that what has been read does not stay in memory.
        with safe_open(self._weights, "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)
