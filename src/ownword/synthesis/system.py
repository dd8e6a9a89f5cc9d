"""Speaking with the system's own voice, which needs no download."""

import shutil
import subprocess
import sys
from threading import Lock

from ownword.errors import OwnwordError, require
from ownword.text.files import one_line

_WINDOWS = (
    "Add-Type -AssemblyName System.Speech; [Console]::InputEncoding = [Text.Encoding]::UTF8; "
    "$voice = New-Object Speech.Synthesis.SpeechSynthesizer; {}"
    "$voice.Speak([Console]::In.ReadToEnd())"
)


def _command(is_cue: bool) -> list[str]:
    """Each reads standard input, so no text is ever part of a command."""
    if sys.platform == "darwin":
        return ["say", *["-v", "Whisper"] * is_cue]
    if sys.platform == "win32":
        script = _WINDOWS.format("$voice.Volume = 35; $voice.Rate = 3; " * is_cue)
        return ["powershell", "-NoProfile", "-NonInteractive", "-Command", script]
    return ["espeak-ng", "-b", "1", "--stdin", *["-a", "35", "-s", "240"] * is_cue]


class SystemVoice:
    def __init__(self) -> None:
        self._lock, self._is_cue = Lock(), False
        self._speaking: subprocess.Popen[bytes] | None = None

    def say(self, text: str, *, is_cue: bool = False) -> None:
        """Returns when it has been said, or cut short by the next. No text only stops.

        A cue is quiet, so that nobody takes it for the person's words, and never interrupts those.
        """
        command = _command(is_cue)
        words = one_line(text).replace("[[", "[ [ ")  # which would open a command to the voice
        with self._lock:
            if is_cue and not self._is_cue and self._speaking and self._speaking.poll() is None:
                return
            self._is_cue = is_cue
            if self._speaking:
                self._speaking.kill()
            self._speaking = None
            if not words:
                return
            require(
                shutil.which(command[0]),
                "this computer has no voice to speak with",
                f"install {command[0]}",
            )
            pipe = subprocess.PIPE
            self._speaking = process = subprocess.Popen(command, stdin=pipe, stderr=pipe)
        _, complaint = process.communicate(words.encode())
        # espeak-ng complains of a missing sound device, but exits as if all were well.
        if self._speaking is process and (process.returncode or b"error" in complaint):
            raise OwnwordError("the system voice could not play", "check the computer's sound")
