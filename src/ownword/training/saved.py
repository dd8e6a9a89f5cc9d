"""What every kind of trained model can do."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from ownword.inputs.text import PathLike
from ownword.modelfile import ModelFile
from ownword.output import check_writable
from ownword.training.curves import draw_curves
from ownword.training.settings import Check


class Saved(ABC):
    @abstractmethod
    def as_file(self) -> ModelFile: ...

    @abstractmethod
    def info(self) -> dict[str, Any]:
        """What the model is and how it was trained, ready for JSON."""

    @abstractmethod
    def _history(self) -> list[Check]: ...

    def save(self, path: PathLike, *, force: bool = False) -> None:
        check_writable(Path(path), replace=force)
        self.as_file().write(Path(path))

    def plot(self, path: PathLike, *, force: bool = False) -> None:
        """Draw the learning curves to a .png, .svg or .pdf file."""
        draw_curves(self._history(), Path(path), force=force)
