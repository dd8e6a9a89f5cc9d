"""Chat completions, from a responder or the assistant."""

import re
from collections.abc import Iterator
from typing import ClassVar, Literal

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from pydantic import Field

from ownword.errors import require
from ownword.language.generation import Continuation
from ownword.server.api import Text, listed
from ownword.server.openai_api.protocol import (
    Json,
    Neutral,
    Strict,
    Writing,
    event_stream,
    heading,
    usage,
)
from ownword.server.services import Called

router = APIRouter()


class Part(Strict):
    type: Literal["text"]
    text: Text


class Message(Strict):
    role: Literal["system", "developer", "user", "assistant"]
    content: Text | list[Part] | None = None

    @property
    def text(self) -> str:
        parts = self.content or ""
        return parts if isinstance(parts, str) else " ".join(part.text for part in parts)


class Chatting(Writing):
    neutral: ClassVar[Neutral] = Writing.neutral | {
        "n": [1],
        "temperature": [0, 1],  # a reply is never drawn at random, and 1 is as if none were given
        "top_p": [1],
        "logprobs": [False],
        "store": [False],
        "tool_choice": ["none", "auto"],
        "modalities": [["text"]],
        "response_format": [{"type": "text"}],
    }

    messages: list[Message] = Field(min_length=1)
    max_tokens: int | None = Field(None, ge=1, description="Counted in words")
    max_completion_tokens: int | None = Field(None, ge=1)


@router.post("/chat/completions")
def chat(asked: Chatting, caller: Called) -> Response:
    """The reply to the last message. The model `assistant` acts on it too, and needs the key."""
    entry, (*earlier, last) = caller.pick(asked.model, "responder", "assistant"), asked.messages
    require(last.role == "user", "messages: the last must have the role user")
    require(
        not any(each.text and each.role in ("system", "developer") for each in earlier),
        "messages: these models follow no instructions",
        "leave out the system message",
    )
    if entry.kind == "responder":
        text = entry.model.respond(last.text)
    else:
        text = entry.model.reply(last.text, after=tuple(each.text for each in earlier[-2:]))
    words = re.findall(r"\s*\S+", text)
    most = asked.max_completion_tokens or asked.max_tokens or len(words)
    limit = most if most < len(words) else -1  # a reply that just fits was not cut short
    reply = Continuation(words[:most], listed(asked.stop or []), limit)
    head = heading("chatcmpl", "chat.completion" + ".chunk" * bool(asked.stream), entry.name)

    def saying(reason: str | None = None, **content: Json) -> Json:
        choice = {"index": 0, "logprobs": None, "finish_reason": reason}
        return head | {"choices": [choice | content]}

    def used() -> Json:
        return {"usage": usage(len(last.text.split()), reply.tokens)}

    def chunks() -> Iterator[Json]:
        yield saying(delta={"role": "assistant", "content": ""})
        yield from (saying(delta={"content": piece}) for piece in reply)
        yield saying(reply.reason, delta={})
        if asked.streams_usage:
            yield head | {"choices": []} | used()

    if asked.stream:
        return event_stream(chunks())
    message = {"role": "assistant", "content": "".join(reply)}
    return JSONResponse(saying(reply.reason, message=message) | used())
