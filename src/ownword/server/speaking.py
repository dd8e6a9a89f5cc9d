"""Speaking with the system's own voice.

A browser stays silent until a real click, which someone who points by gaze cannot make.
"""

import shutil
import subprocess
import sys
from threading import Lock

from ownword.errors import OwnwordError, require
from ownword.text.files import one_line

_WINDOWS = (
    "Add-Type -AssemblyName System.Speech; [Console]::InputEncoding = [Text.Encoding]::UTF8; "
    "(New-Object Speech.Synthesis.SpeechSynthesizer).Speak([Console]::In.ReadToEnd())"
)
# Each reads standard input, so no text is ever part of a command.
_COMMANDS = {
    "darwin": ["say"],
    "win32": ["powershell", "-NoProfile", "-NonInteractive", "-Command", _WINDOWS],
}
_COMMAND = _COMMANDS.get(sys.platform, ["espeak-ng", "-b", "1", "--stdin"])


class Speaker:
    def __init__(self) -> None:
        self._lock = Lock()
        self._speaking: subprocess.Popen[bytes] | None = None

    def say(self, text: str) -> None:
        """Returns when it has been said, or cut short by the next. No text only stops."""
        words = one_line(text).replace("[[", "[ [ ")  # which would open a command to the voice
        with self._lock:
            if self._speaking:
                self._speaking.kill()
            self._speaking = None
            if not words:
                return
            require(
                shutil.which(_COMMAND[0]),
                "this computer has no voice to speak with",
                f"install {_COMMAND[0]}",
            )
            pipe = subprocess.PIPE
            self._speaking = process = subprocess.Popen(_COMMAND, stdin=pipe, stderr=pipe)
        _, complaint = process.communicate(words.encode())
        # espeak-ng complains of a missing sound device, but exits as if all were well.
        if self._speaking is process and (process.returncode or b"error" in complaint):
            raise OwnwordError("the system voice could not play", "check the computer's sound")
