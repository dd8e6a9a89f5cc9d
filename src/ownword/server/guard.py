"""Authentication, cross-origin checks and size limits. Every request passes here first."""

import hashlib
import os
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ownword.errors import Template, require
from ownword.server.errors import Refusal, failure

_MOST_MB = {  # in a request's body
    "/v1/audio/transcriptions": 25,
    "/v1/classify": 25,
    "/page/transcribe": 25,
    "/page/hear": 50,
    "/page/recordings": 50,
    "/page/bank": 50,
    "/page/bank-folder": 1000,
    "/page/writing": 50,
    "/page/import": 8000,
}
_USUAL_MOST_MB = 1
_TICKET_SECONDS = 300
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; media-src 'self' blob:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def token_for(address: str, given: str | None, key: str) -> str | None:
    """What every request must show. Any address but loopback needs one."""
    return given or os.environ.get("OWNWORD_TOKEN") or (None if is_loopback(address) else key)


@dataclass(frozen=True)
class Rules:
    key: str  # for anything personal
    token: str | None = None  # without one, only this computer's own names are answered to
    origins: tuple[str, ...] = ()  # web apps that may call the API
    _tickets: dict[str, float] = field(default_factory=dict)  # and when each lapses

    def __post_init__(self) -> None:
        require(
            self.token is None or re.fullmatch(r"[\w.~-]{8,200}", self.token, re.ASCII),
            "a token is 8 to 200 letters, digits, hyphens, dots and underscores",
        )
        for origin in self.origins:
            require(
                re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9.:\[\]-]+", origin),
                Template("{allow_origin} {} is not an origin", origin),
                "give one like https://example.org",
            )

    @property
    def cookie_name(self) -> str:
        """Browsers share cookies between the ports of a host, so each key has its own."""
        return f"ownword-{hashlib.sha256(self.key.encode()).hexdigest()[:12]}"

    def ticket(self) -> str:
        """It stands for the key once. Any account can read the command that starts a browser."""
        self._tickets[ticket := secrets.token_urlsafe(24)] = time.monotonic() + _TICKET_SECONDS
        return ticket

    def admits(self, request: Request) -> bool:
        shown = [request.cookies.get(self.cookie_name)]
        shown.append(request.headers.get("authorization", "").partition(" ")[2])
        if request.scope["path"] == "/":
            shown.append(given := request.query_params.get("token", ""))
            if self._tickets.pop(given, 0) > time.monotonic():
                return True
        return any(_matches(each, self.key) for each in shown)


class Guard:
    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self.app, self.rules = app, rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, received = Request(scope), 0

        async def counted() -> Message:
            """For a body that did not state its length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            _check_size(scope["path"], received)
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self._check_site(request)
            self._check_keys(request)
            _check_size(scope["path"], int(request.headers.get("content-length", 0)))
        except Refusal as refusal:
            return await failure(refusal.status_code, refusal.detail)(scope, receive, hardened)
        return await self.app(scope, counted, hardened)

    def _check_site(self, request: Request) -> None:
        headers, path = request.headers, request.scope["path"]
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        # Another site can make its own name lead here, and its pages would then count as ours.
        if not self.rules.token and not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            raise Refusal(403, "that is not this computer's name; use localhost or 127.0.0.1")
        if origin in self.rules.origins and path.startswith(("/v1/", "/openapi.json")):
            return
        is_link = path == "/" and headers.get("sec-fetch-dest") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        if is_foreign or origin not in (None, f"http://{host}", f"https://{host}"):
            raise Refusal(403, "other websites may not ask; --allow-origin admits one to the API")

    def _check_keys(self, request: Request) -> None:
        request.state.has_key = self.rules.admits(request)
        if not request.state.has_key and (
            self.rules.token or request.scope["path"].startswith("/page/")
        ):
            raise Refusal(
                401, "this needs a key; use the whole of the address that ownword serve printed"
            )


def _matches(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(), secret.encode())


def _check_size(path: str, size: int) -> None:
    if size > (most := _MOST_MB.get(path, _USUAL_MOST_MB)) * 1_000_000:
        raise Refusal(413, f"that is over {most:,} MB; send less at once")
