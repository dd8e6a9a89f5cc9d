"""The commands that open the page, and that set a computer up for it."""

import sys
from dataclasses import asdict
from typing import Any

from ownword.cli.output import flush, note, show, show_json
from ownword.errors import require, require_extra
from ownword.profile.store import folder_of


def serve(**options: Any) -> None:
    """Open the page to write and speak with, and an HTTP API."""
    require_extra("serve")
    from ownword.server import app

    app.serve(lambda address: show(f"{address}\n", end=""), **options)


def install(at_login: bool, undo: bool, profile: str | None, port: int | None) -> None:
    """Add ownword to the computer's programs, and start it at login if asked."""
    from ownword.desktop.launcher import Launcher

    given = {"profile": profile, "port": port}
    launcher = Launcher.of([f"--{name}={each}" for name, each in given.items() if each is not None])
    if undo:
        require(not at_login, "--undo and --at-login exclude each other", "choose one")
        removed = [f"Removed {path}." for path in launcher.uninstall()]
        note("\n".join([*(removed or ["There was no launcher."]), "All personal data is kept."]))
        return
    require_extra("serve")
    require(port is None or 0 < port <= 65_535, "--port must be from 1 to 65,535")
    folder_of("default" if profile is None else profile)  # refuses a wrong name now
    for path in launcher.install(at_login=at_login):
        note(f"Wrote {path}.")
    when = ", and starts at login" * at_login
    note(f"ownword is now among the programs{when}. `ownword install --undo` takes it away.")


def doctor(as_json: bool) -> None:
    """Check the microphone, sound, downloads, memory and disk, and say what to do."""
    from ownword.desktop.doctor import findings

    is_sound = True
    for each in findings():
        is_sound &= each.state != "problem"
        if as_json:
            show_json(asdict(each))
        else:
            show(
                f"{each.state:8}{each.part:15}{each.text}"
                + f"\n{'':23}To do: {each.remedy}" * bool(each.remedy)
            )
        flush()
    if not is_sound:
        sys.exit(1)
