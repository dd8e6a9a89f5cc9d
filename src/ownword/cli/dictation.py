"""Typing into whichever program has the focus."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable

from ownword.errors import require, require_extra

# It reads standard input, so no text is ever part of a command.
_XDOTOOL = ["xdotool", "type", "--clearmodifiers", "--file", "-"]


def typist() -> Callable[[str], None]:
    """It types a phrase and a space. It never presses Enter, which could send or run something."""
    type_out = _on_linux() if sys.platform == "linux" else _elsewhere()
    return lambda text: type_out("".join(filter(str.isprintable, text)) + " ")


def _on_linux() -> Callable[[str], None]:
    """Not pynput, whose keys are marked as made up here, so that some programs ignore them."""
    require(
        os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY"),
        "typing into other programs needs an X11 desktop",
        "choose Xorg when you log in",
    )
    require(shutil.which("xdotool"), "typing into other programs needs xdotool", "install it")

    def type_out(text: str) -> None:
        failed = subprocess.run(_XDOTOOL, input=text.encode(), capture_output=True).returncode
        require(not failed, "xdotool could not type", "check that the desktop is running")

    return type_out


def _elsewhere() -> Callable[[str], None]:
    require_extra("listen", "pynput")
    from pynput.keyboard import Controller

    return Controller().type  # type: ignore[no-any-return]
