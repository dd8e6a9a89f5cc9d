"""Failures as JSON, in the shape that OpenAI's clients expect."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ownword.errors import OwnwordError

Refusal = HTTPException  # a status, and a message that names the cause and the remedy


def failure(status: int, message: str) -> JSONResponse:
    kind = "invalid_request_error" if status < 500 else "server_error"
    message = message.encode(errors="replace").decode()  # it may quote half a character
    return JSONResponse({"error": {"message": message, "type": kind}}, status)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(Refusal)
    async def refused(_: Request, error: Refusal) -> JSONResponse:
        return failure(error.status_code, error.detail)

    @app.exception_handler(OwnwordError)
    async def mistaken(_: Request, error: OwnwordError) -> JSONResponse:
        return failure(400, str(error))

    @app.exception_handler(Exception)
    async def broken(_: Request, error: Exception) -> JSONResponse:
        return failure(500, "something went wrong; the window that runs ownword says what")

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        """FastAPI's own answer would repeat the input, however long and private."""
        faults = (
            f"{'.'.join(map(str, fault['loc'][1:2])) or 'body'}: {fault['msg']}"
            for fault in error.errors()[:3]
        )
        return failure(400, "; ".join(faults))
