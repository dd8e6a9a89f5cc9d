"""Showing a training run: a live bar on a terminal, and a line for each validation."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as rich
from rich.console import Console

from ownword import Progress
from ownword.cli.describe import duration
from ownword.cli.output import note


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    console = Console(stderr=True)
    bar = rich.Progress(
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.description}"),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )
    task = bar.add_task("getting ready", total=1)

    def report(progress: Progress) -> None:
        status = f"{duration(progress.seconds_left)} left  loss {progress.train_loss:.3f}"
        bar.update(task, completed=progress.fraction, description=status)
        if progress.check:
            line = f"{progress.fraction:4.0%}  {status}  validation {progress.check.valid_loss:.3f}"
            sample = " ".join(progress.sample.split())
            sample = sample[: max(console.width - len(line) - 5, 30)]
            note(f"{line}  | {sample}" if sample else line)

    with bar:
        yield report
