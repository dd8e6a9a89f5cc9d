"""Where a run writes, and the rules that keep it from destroying earlier work."""

import logging
from dataclasses import dataclass
from pathlib import Path

from ownword.errors import require
from ownword.modelfile import ModelFile
from ownword.output import check_writable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    model: Path

    @property
    def checkpoint(self) -> Path:
        return self.model.with_name(self.model.name + ".checkpoint")

    def claim(self, *, resume: bool, force: bool) -> ModelFile | None:
        """Make sure that the run may write here. Returns the checkpoint to resume, if any."""
        check_writable(self.model, replace=True)
        check_writable(self.checkpoint, replace=True)
        if self.checkpoint.exists():
            require(
                resume or force,
                f"{self.model} has an unfinished run; pass --resume to continue it "
                "or --force to start again",
            )
            return ModelFile.read(self.checkpoint, "checkpoint") if resume else None
        require(
            force or not (resume and self.model.exists()),
            f"{self.model} has no unfinished run to resume; pass --force to train it anew",
        )
        check_writable(self.model, replace=force)
        if resume:
            log.warning("There is no checkpoint for %s, so training starts afresh.", self.model)
        return None
