"""What every kind of saved model can do."""

import io
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from ownword.errors import OwnwordError, require, require_extra
from ownword.modelfile import FORMAT_VERSION, Arrays, ModelFile
from ownword.output import check_writable, write_atomically
from ownword.text.files import PathLike
from ownword.training.report import Check, Report

if TYPE_CHECKING:
    from torch import nn

_PLOT_FORMATS = (".png", ".svg", ".pdf")


class Model(ABC):
    """Using a model never changes it, so threads can share one."""

    kind: ClassVar[str]  # as its file names it
    format_version: int = FORMAT_VERSION  # of the file that it came from
    weights: Arrays
    training: Report | None

    @abstractmethod
    def as_file(self) -> ModelFile: ...

    @abstractmethod
    def _details(self) -> dict[str, Any]: ...

    def info(self) -> dict[str, Any]:
        """What the model is and how it was trained, ready for JSON."""
        parameters = sum(weight.size for weight in self.weights.values())
        general = {"kind": self.kind, "format_version": self.format_version}
        return general | {"parameters": parameters} | self._details()

    def save(self, path: PathLike, *, force: bool = False) -> None:
        check_writable(Path(path), replace=force)
        self.as_file().write(Path(path))

    def plot(self, path: PathLike, *, force: bool = False) -> None:
        """Draw the learning curves to a .png, .svg or .pdf file."""
        suffix, history = Path(path).suffix.lower(), self.training.history if self.training else []
        require(suffix in _PLOT_FORMATS, f"name the plot with one of: {', '.join(_PLOT_FORMATS)}")
        require(history, "this model has no training history", "plot one that ownword trained")
        require_extra("plot")
        check_writable(Path(path), replace=force)
        write_atomically(Path(path), _learning_curves(history, suffix[1:]))

    def to_torch(self) -> nn.Module:
        """Its network as a PyTorch module with a copy of the weights, ready to evaluate."""
        require_extra("train")
        import torch

        with torch.random.fork_rng([]):  # the caller's random numbers stay as they were
            module = self._module()
        for name, weight in module.named_parameters():
            weight.data = torch.tensor(self.weights[name], dtype=torch.float32)
        return module.eval()

    def _module(self) -> nn.Module:
        """With random weights."""
        raise OwnwordError(f"a {self.kind} cannot be made a PyTorch module")

    def __getstate__(self) -> dict[str, Any]:
        """Less its sessions, which open again when they are needed."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


def _learning_curves(history: list[Check], format: str) -> bytes:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="step", ylabel="loss (nats)")
    steps = [check.step for check in history]
    axes.plot(steps, [check.train_loss for check in history], ".-", label="training, with dropout")
    axes.plot(steps, [check.valid_loss for check in history], ".-", label="validation")
    best = min(history, key=lambda check: check.valid_loss)
    axes.plot(best.step, best.valid_loss, "ko", fillstyle="none", markersize=10, label="lowest")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    image = io.BytesIO()
    figure.savefig(image, format=format, dpi=150)
    return image.getvalue()
