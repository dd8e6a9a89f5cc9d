"""The launcher and the start at login, as each system has them.

Both open a window, which shows any fault and stops ownword when it is closed.
"""

import os
import plistlib
import re
import shlex
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_config_path, user_data_path

from ownword.errors import explained, require
from ownword.output import remove, write_atomically

_ICON = Path(__file__).parent.parent / "server/static/icon.svg"
_FOLDERS = ("OWNWORD_HOME", "OWNWORD_CACHE")  # without which it would open another profile


@dataclass(frozen=True)
class Launcher(ABC):
    command: list[str]
    environment: dict[str, str]

    @staticmethod
    def of(arguments: list[str]) -> Launcher:
        """For `ownword serve` with these arguments."""
        folders = {name: os.path.abspath(os.environ[name]) for name in _FOLDERS if os.getenv(name)}
        command = [sys.executable, "-P", "-m", "ownword", "serve", *arguments]
        is_plain = all(each.isprintable() for each in [*command, *folders.values()])
        require(is_plain, "a launcher cannot name a folder with a control character in it")
        return {"darwin": _Mac, "win32": _Windows}.get(sys.platform, _Linux)(command, folders)

    def install(self, *, at_login: bool) -> list[Path]:
        """Returns what it wrote. Without `at_login`, an earlier start at login is undone."""
        self.uninstall()
        files = {self.path: self._content()}
        files |= {self.login_path: self._login_content()} if at_login else {}
        for path, content in files.items():
            with explained(f"write {path}", "check that you may write in its folder"):
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, content)
                path.chmod(0o700 if path == self.path else 0o600)
        return list(files)

    def uninstall(self) -> list[Path]:
        """Returns what it removed."""
        found = [path for path in (self.path, self.login_path) if path.exists()]
        for path in found:
            with explained(f"remove {path}", "delete it by hand"):
                remove(path)
        return found

    @property
    @abstractmethod
    def path(self) -> Path: ...

    @property
    @abstractmethod
    def login_path(self) -> Path: ...

    @abstractmethod
    def _content(self) -> bytes: ...

    def _login_content(self) -> bytes:
        return self._content()

    @property
    def _with_env(self) -> list[str]:
        settings = [f"{name}={value}" for name, value in self.environment.items()]
        return ["env", *settings, *self.command] if settings else self.command


class _Linux(Launcher):
    """A desktop entry, by freedesktop.org's specification."""

    @property
    def path(self) -> Path:
        return user_data_path() / "applications/ownword.desktop"

    @property
    def login_path(self) -> Path:
        return user_config_path() / "autostart/ownword.desktop"

    def _content(self) -> bytes:
        command = ["sh", "-c", '"$@" || read -r _', "sh", *self._with_env]  # a fault stays on show
        quoted = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", each) + '"' for each in command)
        keys = {
            "Type": "Application",
            "Name": "ownword",
            "Comment": "Write, speak and be understood",
            "Exec": " ".join(quoted).replace("%", "%%"),
            "Icon": str(_ICON),
            "Terminal": "true",
            "Categories": "Utility;Accessibility;",
        }
        lines = (f"{key}={value}\n".replace("\\", "\\\\") for key, value in keys.items())
        return "".join(["[Desktop Entry]\n", *lines]).encode()


class _Mac(Launcher):
    """A script that Terminal runs, and a launch agent that opens it."""

    @property
    def path(self) -> Path:
        return Path.home() / "Applications/ownword.command"

    @property
    def login_path(self) -> Path:
        return Path.home() / "Library/LaunchAgents/local.ownword.plist"

    def _content(self) -> bytes:
        return f"#!/bin/sh\nexec {shlex.join(self._with_env)}\n".encode()

    def _login_content(self) -> bytes:
        command = ["/usr/bin/open", str(self.path)]
        return plistlib.dumps(
            {"Label": self.login_path.stem, "ProgramArguments": command, "RunAtLoad": True}
        )


class _Windows(Launcher):
    """A batch file in the Start menu, and in its Startup folder."""

    @property
    def path(self) -> Path:
        return Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/ownword.cmd")

    @property
    def login_path(self) -> Path:
        return self.path.parent / "Startup" / self.path.name

    def _content(self) -> bytes:
        lines = ["@echo off", "title ownword", "chcp 65001 >nul"]  # so that the rest is UTF-8
        lines += [f'set "{name}={value}"' for name, value in self.environment.items()]
        lines.append(" ".join(f'"{each}"' for each in self.command) + " || pause")
        return "".join(f"{line}\r\n" for line in lines).replace("%", "%%").encode()
