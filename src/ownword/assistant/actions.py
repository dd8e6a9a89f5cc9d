"""What a command does: run a program or send a request, with its slots filled in."""

import re
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from msgspec import Struct

from ownword.errors import OwnwordError, explained, require

PLACEHOLDER = re.compile(r"\{([^\W\d][\w.-]*)}")
_SECONDS, _MOST_OUTPUT = 10, 500  # that it may take; and characters that are kept


class Action(Struct, forbid_unknown_fields=True):
    run: list[str | int | float] = []
    url: str = ""
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    headers: dict[str, str] = {}
    json: Any = None

    def fault(self) -> str | None:
        """What is said may choose a value, but never which program runs or who is sent it."""
        if bool(self.run) == bool(self.url):
            return "an action has either run, with a program and its arguments, or a url"
        if self.url:
            is_fixed = re.match(r"https?://[^/{}\s]+(/|$)", self.url)
            return (
                None
                if is_fixed
                else "a url begins with http:// or https:// and a host with no slot"
            )
        program = str(self.run[0])
        if PLACEHOLDER.search(program):
            return "a slot cannot name the program"
        if program.lower().endswith((".bat", ".cmd")) and self.slot_names():
            return "Windows runs a batch file through a shell, so it cannot be given a slot"
        return None

    def slot_names(self) -> list[str]:
        return [
            name
            for text in _texts([self.run, self.url, self.json])
            for name in PLACEHOLDER.findall(text)
        ]

    def perform(self, values: Mapping[str, Any], folder: Path) -> str:
        """What the program printed, or the server answered."""
        output = self._run(values, folder) if self.run else self._request(values)
        return " ".join(output.decode(errors="replace").split())[:_MOST_OUTPUT]

    def _run(self, values: Mapping[str, Any], folder: Path) -> bytes:
        arguments = [filled(str(each), values) for each in self.run]
        for given, argument in zip(self.run, arguments, strict=True):
            is_option = re.match(r"-\D", argument) and not str(given).startswith("-")
            require(
                not is_option and "\0" not in argument, f"{argument!r} could be taken for an option"
            )
        program = arguments[0]
        try:
            with explained(f"run {program}", "check its name, and that it may be run"):
                done = subprocess.run(
                    arguments,
                    cwd=folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_SECONDS,
                )
        except subprocess.TimeoutExpired:
            raise OwnwordError(f"{program} was stopped after {_SECONDS} seconds") from None
        complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:_MOST_OUTPUT]
        require(
            not done.returncode,
            f"{program} failed with status {done.returncode}. {complaint}".strip(),
        )
        return done.stdout

    def _request(self, values: Mapping[str, Any]) -> bytes:
        """Through no proxy, and following no redirect, so it goes only where the file says."""
        import httpx2

        escaped = {name: quote(str(value), safe="") for name, value in values.items()}
        escaped = {
            name: each.replace(".", "%2E") if not each.strip(".") else each
            for name, each in escaped.items()
        }
        host = self.url.split("/")[2].rpartition("@")[2]
        try:
            response = httpx2.request(
                self.method or ("GET" if self.json is None else "POST"),
                filled(self.url, escaped),
                json=_with_values(self.json, values),
                headers=self.headers,
                timeout=_SECONDS,
                trust_env=False,
            )
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            raise OwnwordError(f"the request to {host} failed: {type(error).__name__}") from error
        require(
            response.is_success, f"{host} answered {response.status_code} {response.reason_phrase}"
        )
        return response.content


def filled(template: str, values: Mapping[str, Any]) -> str:
    """A value is never searched for placeholders of its own."""
    return PLACEHOLDER.sub(lambda name: str(values[name[1]]), template)


def _with_values(part: Any, values: Mapping[str, Any]) -> Any:
    """A text that is one placeholder becomes the value itself, so a number stays a number."""
    match part:
        case dict():
            return {key: _with_values(each, values) for key, each in part.items()}
        case list():
            return [_with_values(each, values) for each in part]
        case str():
            return (
                values[whole[1]] if (whole := PLACEHOLDER.fullmatch(part)) else filled(part, values)
            )
    return part


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, dict | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _texts(each)
    elif isinstance(part, str):
        yield part
