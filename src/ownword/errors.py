"""The error for anything that a user can put right, and how each front end words it.

The library names no command-line flag. It names options, in a `Template`. Python, the command
and the page each spell those in their own way, and leave out a remedy that they cannot offer.
"""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Self

from ownword.installation import EXTRAS, command_to_add

# From an option's name and perhaps its value. It raises KeyError for one that the front end lacks.
Spelling = Callable[[str, str | None], str]

_FIELD = re.compile(r"\{([\w()]*)(?:=(\w+))?\}")


def in_python(name: str, value: str | None) -> str:
    return f"`{name}={value if value == 'True' else repr(value)}`" if value else f"`{name}`"


def without_options(name: str, value: str | None) -> str:
    """For the page and the HTTP API."""
    raise KeyError(name)


class Template(str):
    """Text that names an option, as `{top_k}` or `{force=True}`, or a command, as `{train()}`.

    Each `{}` takes one of `values`, so a user's text is never searched for fields. As a string,
    it is spelt for Python.
    """

    parts: tuple[object, ...]

    def __new__(cls, text: str, *values: object) -> Self:
        template = super().__new__(cls, _fill(in_python, text, *values))
        template.parts = (text, *values)
        return template

    def __getnewargs__(self) -> tuple[object, ...]:  # type: ignore[override]
        return self.parts


def option(name: str) -> Template:
    return Template("{" + name + "}")


class Advice:
    """A cause, and remedies of which any one will do. Log one, or raise an `OwnwordError`."""

    def __init__(self, cause: str, *remedies: str) -> None:
        self.cause, self.remedies = cause, remedies

    def __str__(self) -> str:
        return worded(self, in_python)

    @property
    def remedy(self) -> str:
        return ", or ".join(self.remedies)


class OwnwordError(Advice, Exception):
    """A problem with an input, an option or the computer. Its message names cause and remedy."""


def worded(message: object, spell: Spelling) -> str:
    """An error, a log record or any other message, for the front end that spells options so."""
    if isinstance(message, logging.LogRecord):
        values = [
            worded(value, spell) if isinstance(value, Advice | Template) else value
            for value in message.args or ()
        ]
        text = worded(message.msg, spell)
        return text % tuple(values) if values else text
    if not isinstance(message, Advice):
        return _spelt(message, spell) or str(message)
    offered = ", or ".join(filter(None, (_spelt(each, spell) for each in message.remedies)))
    return "; ".join(filter(None, [worded(message.cause, spell), offered]))


def _spelt(text: object, spell: Spelling) -> str | None:
    try:
        return _fill(spell, "{}", text)
    except KeyError:
        return None


def _fill(spell: Spelling, text: object, *values: object) -> str:
    filled = (_fill(spell, *v.parts) if isinstance(v, Template) else str(v) for v in values)
    return _FIELD.sub(
        lambda field: spell(field[1], field[2]) if field[1] else next(filled), str(text)
    )


def require(condition: object, cause: str, *remedies: str) -> None:
    """Raise an `OwnwordError` unless the condition holds."""
    if not condition:
        raise OwnwordError(cause, *remedies)


def require_known(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword argument that is not among the known options."""
    for name in given:
        if name not in known:
            choices = get_close_matches(name, known, n=1) or sorted(known)
            raise OwnwordError(f"there is no option {name!r}", f"try {', '.join(choices)}")


def require_extra(extra: str, *modules: str) -> None:
    """Name the extra to install when one of its modules is missing. By default, any of them."""
    for module in modules or EXTRAS[extra]:
        if not find_spec(module):
            remedy = f"add the '{extra}' extra with: {command_to_add(extra)}"
            raise OwnwordError(f"{module} is not installed", remedy)


@contextmanager
def explained(action: str, remedy: str) -> Iterator[None]:
    """Turn the operating system's refusal into one line: cannot <action>: <why>; <remedy>."""
    try:
        yield
    except OSError as error:
        raise OwnwordError(f"cannot {action}: {error.strerror or error}", remedy) from error
