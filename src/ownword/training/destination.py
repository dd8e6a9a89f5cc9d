"""Where a run writes, and the rules that keep it from destroying earlier work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from ownword.errors import OwnwordError, Template, explained, require
from ownword.modelfile import ModelFile
from ownword.output import check_absent, check_writable, remove
from ownword.training.options import START_AGAIN

log = logging.getLogger(__name__)


def checkpoint_beside(model: Path) -> Path:
    """It exists for as long as the run is unfinished."""
    return model.with_name(model.name + ".checkpoint")


class Destination:
    def __init__(self, model: Path, *, resume: bool, force: bool) -> None:
        """Makes sure that the run may write here."""
        check_writable(model, replace=True)
        self.model = model
        self.checkpoint = checkpoint_beside(model)
        self.tokens = model.with_name(model.name + ".checkpoint-tokens")  # of a large text
        check_writable(self.checkpoint, replace=True)
        unfinished = self.checkpoint.exists()
        require(
            resume or force or not unfinished,
            f"{model} has an unfinished run",
            Template("pass {resume=True} to go on"),
            Template("pass {force=True} to start again"),
        )
        require(
            force or unfinished or not (resume and model.exists()),
            f"{model} has no unfinished run to resume",
            Template("pass {force=True} to train it anew"),
        )
        self.may_replace = force or unfinished
        check_absent(model, unless=self.may_replace)
        self.resumed = self._read_checkpoint() if resume and unfinished else None
        self._has_saved = False
        if resume and not unfinished:
            log.warning("There is no checkpoint for %s, so training starts afresh.", model)

    @property
    def files(self) -> list[Path]:
        return [self.model, self.checkpoint, self.tokens]

    def latest_checkpoint(self) -> ModelFile | None:
        return self._read_checkpoint() if self._has_saved else self.resumed

    def save_checkpoint(self, checkpoint: ModelFile) -> None:
        try:
            checkpoint.write(self.checkpoint)
            self._has_saved = True
        except OwnwordError as error:
            # On Windows, a virus scanner or backup tool may have the last one open.
            if not isinstance(error.__cause__, PermissionError):
                raise
            log.warning("%s is locked, so it was not updated this time.", self.checkpoint)

    def save_model(self, model: ModelFile, *, finished: bool) -> None:
        require(
            self.may_replace or not self.model.exists(),
            f"{self.model} appeared during training",
            Template("move it away, then pass {resume=True}"),
        )
        model.write(self.model)
        if finished:
            self.discard_checkpoint()

    def discard_checkpoint(self) -> None:
        with explained(f"remove {self.checkpoint}", "the run is over, so delete it"):
            remove(self.checkpoint)

    def _read_checkpoint(self) -> ModelFile:
        try:
            return ModelFile.read(self.checkpoint, "checkpoint")
        except OwnwordError as error:
            raise OwnwordError(f"{self.checkpoint} is unreadable", START_AGAIN) from error


@contextmanager
def token_path(destination: Destination | None) -> Iterator[Path]:
    """Where a large text's tokens may go. They are kept for as long as there is a run to resume."""
    if not destination:
        with TemporaryDirectory(prefix="ownword-") as folder:
            yield Path(folder, "tokens")
        return
    try:
        yield destination.tokens
    finally:
        with suppress(OSError):  # most often, there is none
            if not destination.checkpoint.exists():
                destination.tokens.unlink()
