"""Putting the server together, and running it."""

import errno
import gc
import logging
import mimetypes
import os
import socket
import sys
import webbrowser
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from threading import Thread
from typing import Any

import uvicorn
from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, RedirectResponse, Response
from fastapi.staticfiles import StaticFiles

import ownword
from ownword.assistant.commands import Commands
from ownword.errors import OwnwordError, Template, option, require, require_extra
from ownword.profile.person import Person
from ownword.profile.store import folder_of
from ownword.server import api, openai_api, page, personal_data, speech, suggesting
from ownword.server.catalogue import named_models
from ownword.server.errors import explain_failures
from ownword.server.guard import Guard, Rules, token_for
from ownword.server.running import Running, claimed, has_screen
from ownword.server.services import Services

_STATIC = Path(__file__).with_name("static")
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_COOKIE_SECONDS = 365 * 24 * 3600

log = logging.getLogger(__name__)


def make_app(services: Services, rules: Rules) -> FastAPI:
    # FastAPI's pages of documentation would load their scripts from elsewhere.
    app = FastAPI(title="ownword", version=ownword.__version__, docs=None)
    app.state.services = services
    for part in (page, suggesting, speech, personal_data, api, openai_api):
        app.include_router(part.router)
    for suffix, media_type in _MEDIA_TYPES.items():  # Windows' registry may say otherwise
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))
    explain_failures(app)
    app.add_middleware(Guard, rules=rules)
    app.add_middleware(
        CORSMiddleware, allow_origins=rules.origins, allow_methods=["*"], allow_headers=["*"]
    )

    @app.get("/", include_in_schema=False)
    def home(request: Request) -> Response:
        has_token = "token" in request.query_params  # which should not stay on show
        response = RedirectResponse("/") if has_token else FileResponse(_STATIC / "index.html")
        if request.state.has_key:  # so a bookmark works, for a year after the last visit
            name = rules.cookie_name
            response.set_cookie(name, rules.key, _COOKIE_SECONDS, httponly=True, samesite="strict")
        return response

    @app.post("/page/ticket", include_in_schema=False)
    def ticket() -> str:
        return rules.ticket()

    return app


def serve(
    announce: Callable[[str], None],
    *,
    profile: str = "default",
    port: int = 8765,
    browser: bool = True,
    **options: Any,
) -> None:
    """Runs until Ctrl-C, unless it runs already. `announce` is given the page's address."""
    opens = browser and has_screen()
    setup = {name: str(value) for name, value in options.items()}
    if port and (running := Running.find(folder_of(profile), port)):
        require(
            setup in ({}, running.setup),
            "ownword is running already, with other options",
            "stop it first",
            Template("choose another {port}"),
        )
        log.info("ownword is running already, at this address.")
        announce(running.address(running.key))
        if opens:
            webbrowser.open(running.address(running.ticket()))
    else:
        _run(announce, profile, port, opens, setup, **options)


def _run(
    announce: Callable[[str], None],
    profile: str,
    port: int,
    opens: bool,
    setup: dict[str, str],
    models: Iterable[str] = (),
    host: str = "127.0.0.1",
    token: str | None = None,
    allow_origin: Iterable[str] = (),
    share_personal: bool = False,
    recogniser: Path | None = None,
    large_from: Path | None = None,
    voice: str | None = None,
    sentences: Path | None = None,
    wyoming: str | None = None,
) -> None:
    if sentences:
        Commands.read(sentences)  # so that a fault in it is told now
    with ExitStack() as stack:
        listener = stack.enter_context(_listening(host, port, "port"))
        home = stack.enter_context(_for_wyoming(wyoming))
        (address, port, *_), person = listener.getsockname(), Person(profile)
        stack.enter_context(claimed(person.folder, port))
        entries = named_models(models)
        token = token_for(address, token, person.key())
        origins = tuple(each.lower().rstrip("/") for each in allow_origin)
        rules = Rules(token or person.key(), token, origins)
        services = Services(
            person,
            entries,
            recogniser,
            large_from,
            voice,
            shares=share_personal,
            sentences=sentences,
        )
        if home:
            from ownword.server.wyoming import start

            start(home, services, entries)
        config = uvicorn.Config(
            make_app(services, rules),
            log_level="warning",  # so nothing that was asked is written anywhere
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
            ws="none",
        )
        # A key must not wait on a thread that is indexing words, or on sweeping what never dies.
        sys.setswitchinterval(0.0005)
        gc.freeze()

        running = Running(_origin(address, port), rules.key, setup)
        running.note(person.folder, port)
        log.info("ownword is ready at this address. Leave this running; Ctrl-C stops it.")
        announce(running.address(rules.key))
        if opens:
            url = running.address(rules.ticket())
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _for_wyoming(address: str | None) -> AbstractContextManager[socket.socket | None]:
    if address is None:
        return nullcontext()
    require_extra("serve", "wyoming")
    require_extra("listen")
    host, _, port = address.rpartition(":")
    require(port.isdecimal(), Template("{wyoming} takes a port, or HOST:PORT"))
    return _listening(host.strip("[]") or "127.0.0.1", int(port), "wyoming")


def _listening(host: str, port: int, setting: str) -> socket.socket:
    require(
        0 <= port <= 65_535, Template("{} must be a whole number from 0 to 65,535", option(setting))
    )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        remedy = Template(
            "{}choose another {} or {host}",
            "ownword may be running already, for another profile; " * is_taken,
            option(setting),
        )
        cause = os.strerror(error.errno) if is_taken and error.errno else error.strerror
        raise OwnwordError(f"cannot listen on {host}, port {port}: {cause}", remedy) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    return listener


def _origin(address: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
