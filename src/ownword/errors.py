"""The error for anything that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec


class OwnwordError(Exception):
    """A problem with an input, an option or the computer. Its message names cause and remedy."""


def require(condition: object, message: str) -> None:
    """Raise `OwnwordError(message)` unless the condition holds."""
    if not condition:
        raise OwnwordError(message)


def flag_of(option: str) -> str:
    """A keyword argument as the command line spells it."""
    return "--" + option.replace("_", "-")


def require_extra(extra: str, *modules: str) -> None:
    """Name the extra to install when one of its modules is missing."""
    for module in modules:
        require(
            find_spec(module),
            f"{module} is not installed; add the '{extra}' extra by running this in ownword's "
            f'folder: pip install ".[{extra}]"',
        )


@contextmanager
def explained(action: str, remedy: str) -> Iterator[None]:
    """Turn the operating system's refusal into one line: cannot <action>: <why>; <remedy>."""
    try:
        yield
    except OSError as error:
        raise OwnwordError(f"cannot {action}: {error.strerror or error}; {remedy}") from error
