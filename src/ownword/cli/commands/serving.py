"""The command that opens the page."""

from typing import Any

from ownword.cli.output import note, show
from ownword.errors import require_extra


def serve(**options: Any) -> None:
    """Open the page to write and speak with, and an HTTP API."""
    require_extra("serve", "fastapi", "uvicorn", "python_multipart")
    from ownword.server import app

    def announce(address: str) -> None:
        note("ownword is ready at this address. Leave this running; Ctrl-C stops it.")
        show(f"{address}\n", end="")

    app.serve(announce, **options)
