"""A request to train, checked before PyTorch is imported."""

import hashlib
import os
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from numpy.typing import NDArray

from ownword.errors import require, require_extra
from ownword.inputs.text import PathLike
from ownword.output import check_not_an_input
from ownword.training.destination import START_AGAIN, Destination
from ownword.training.options import Options
from ownword.training.settings import Progress

if TYPE_CHECKING:
    import torch

Result = TypeVar("Result")

_CLOSING_SECONDS = 0.8  # to save and let Python exit


def destination_for(
    output: PathLike | None, inputs: Iterable[object], *, resume: bool, force: bool
) -> Destination | None:
    """Where a run will write, if anywhere. Those of `inputs` that are paths are protected."""
    require(output or not resume, "resuming needs the output path of the unfinished run")
    if output is None:
        return None
    paths = [Path(each) for each in inputs if isinstance(each, str | os.PathLike)]
    check_not_an_input(Path(output), paths)
    return Destination(Path(output), resume=resume, force=force)


@dataclass(frozen=True)
class Job:
    started: float  # on the monotonic clock
    minutes: float | None  # None when the clock does not end the run
    seed: int
    device: str | None
    destination: Destination | None
    on_progress: Callable[[Progress], None]
    earlier: dict[str, Any]  # what the run to resume noted, if there is one

    @classmethod
    def checked(
        cls,
        options: Options,
        default_minutes: float | None,
        destination: Destination | None,
        on_progress: Callable[[Progress], None] | None,
        started: float,
        default_seed: int = 0,
    ) -> Self:
        require_extra("train", "torch")
        if options.device not in (None, "auto", "cpu"):  # refuse a missing GPU before a long read
            from ownword.training.hardware import device_named

            device_named(options.device)
        checkpoint = destination and destination.resumed
        earlier = checkpoint.description if checkpoint else {}
        minutes = options.minutes or earlier.get("minutes") or default_minutes
        return cls(
            started,
            None if options.epochs else minutes,
            earlier.get("seed", default_seed) if options.seed is None else options.seed,
            options.device,
            destination,
            on_progress or (lambda _: None),
            earlier,
        )

    @property
    def deadline(self) -> float | None:
        return self.minutes and self.started + 60 * self.minutes - _CLOSING_SECONDS

    def carry_out(self, work: Callable[["Job", "torch.device"], Result]) -> Result:
        """If the device has to change on the way, the work goes on from its last checkpoint."""
        from ownword.training.hardware import on_device

        def attempt(device: "torch.device") -> Result:
            latest = self.destination and self.destination.latest_checkpoint()
            return work(replace(self, earlier=latest.description) if latest else self, device)

        return on_device(self.device, attempt)

    def notes_on(self, inputs: str, otherwise: str) -> dict[str, Any]:
        """`inputs` is a fingerprint, which must be that of the run to resume."""
        require(
            not self.earlier or self.earlier.get("inputs") == inputs,
            f"the unfinished run had {otherwise}; give the same, or {START_AGAIN}",
        )
        return {"inputs": inputs}


def fingerprint(settings: object, arrays: Iterable[NDArray[Any]]) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()


def random_seed() -> int:
    return secrets.randbelow(2**31)
