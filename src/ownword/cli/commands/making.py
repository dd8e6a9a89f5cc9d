"""What the commands that make a model share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import ownword
from ownword.api import AnyModel
from ownword.cli.describe import rows_of
from ownword.cli.output import note, show_json, show_table
from ownword.errors import require
from ownword.inputs.text import unpacked_name
from ownword.training.launch import launch

Model = TypeVar("Model")
Report = ownword.TrainingReport | ownword.EnrolmentReport | ownword.ExampleReport


def named_after(file: Path) -> Path:
    name = unpacked_name(file.resolve()).stem.strip("-") or "model"
    return Path(name + ".ownword")


def with_progress(make: Callable[..., Model], **arguments: Any) -> Model:
    from ownword.cli.progress import progress_display  # rich would slow the other commands' start

    is_alone = launch().processes == 1
    require(is_alone or make is ownword.train, "only `train` shares its work; leave out torchrun")
    if launch().rank:  # the leader does the showing
        make(**arguments)
        raise SystemExit
    with progress_display() as report:
        return make(**arguments, on_progress=report, started=ownword.STARTED)


def show_saved(
    model: AnyModel, rows: dict[str, str], path: Path, as_json: bool, remark: str = ""
) -> None:
    if as_json:
        show_json(model.info() | {"path": str(path)})
    else:
        show_table(rows | {"saved": f"{path}{remark}"})


def show_trained(model: AnyModel, report: Report | None, path: Path, as_json: bool) -> None:
    show_saved(model, rows_of(model), path, as_json)
    if report and not report.finished:
        note("The model is usable. To finish training it, run the same command with --resume.")
        raise KeyboardInterrupt
