"""Failures as JSON, in the shape that OpenAI's clients expect."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from ownword.errors import OwnwordError, without_options, worded
from ownword.profile.takes import UnfitTakeError
from ownword.text.authorship import UnclearAuthorError

Refusal = HTTPException  # a status, and a message that names the cause and the remedy
_NO_ROUTE = "there is no such route; /openapi.json lists them, and text goes on at /v1/completions"


def failure(status: int, message: str, **details: Any) -> JSONResponse:
    kind = "invalid_request_error" if status < 500 else "server_error"
    message = message.encode(errors="replace").decode()  # it may quote half a character
    return JSONResponse({"error": {"message": message, "type": kind, **details}}, status)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(_: Request, error: Refusal) -> JSONResponse:
        is_lost = error.detail == "Not Found"
        return failure(error.status_code, _NO_ROUTE if is_lost else error.detail)

    @app.exception_handler(OwnwordError)
    async def mistaken(_: Request, error: OwnwordError) -> JSONResponse:
        return failure(400, worded(error, without_options))

    @app.exception_handler(UnclearAuthorError)
    async def unclear(_: Request, error: UnclearAuthorError) -> JSONResponse:
        return failure(400, error.cause, names=error.names, is_whole=error.is_whole)

    @app.exception_handler(UnfitTakeError)
    async def unfit(_: Request, error: UnfitTakeError) -> JSONResponse:
        return failure(400, worded(error, without_options), is_unfit=True)

    @app.exception_handler(ClientDisconnect)
    async def abandoned(_: Request, error: ClientDisconnect) -> JSONResponse:
        return failure(400, "the upload was cut off; send it again")

    @app.exception_handler(Exception)
    async def broken(_: Request, error: Exception) -> JSONResponse:
        return failure(500, "something went wrong; the window that runs ownword says what")

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own answer would repeat the input, however long and private."""
        return failure(400, "; ".join(dict.fromkeys(map(_in_words, error.errors()[:3]))))


def _in_words(fault: dict[str, Any]) -> str:
    field, message = [*fault["loc"], None][1], fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "value_error" and field is None:  # it names its own
        return str(message)
    if not isinstance(field, str):
        return "the body must be a JSON object, sent with Content-Type: application/json"
    return "file: upload the recording itself" if field == "file" else f"{field}: {message}"
