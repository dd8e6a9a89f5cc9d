"""Drawing learning curves."""

import io
from pathlib import Path

from ownword.errors import require, require_extra
from ownword.output import check_writable, write_atomically
from ownword.training.settings import Check

_FORMATS = (".png", ".svg", ".pdf")


def draw_curves(history: list[Check], path: Path, *, force: bool) -> None:
    require(path.suffix.lower() in _FORMATS, f"name the plot with one of: {', '.join(_FORMATS)}")
    require(history, "this model has no training history; plot one made by `ownword train`")
    require_extra("plot", "matplotlib")
    check_writable(path, replace=force)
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
    figure.savefig(image, format=path.suffix[1:].lower(), dpi=150)
    write_atomically(path, image.getvalue())
