"""What OpenAI's routes share: how parameters are checked, and how answers are framed."""

import json
import secrets
import time
from collections.abc import Iterable
from itertools import chain
from typing import Annotated, Any, ClassVar, Self

from fastapi.responses import StreamingResponse
from pydantic import BaseModel, ConfigDict, Field, model_validator

Stop = Annotated[str, Field(min_length=1, max_length=200)]
Json = dict[str, Any]
Neutral = dict[str, list[Any]]  # for each parameter, the values that ask for nothing


class Strict(BaseModel):
    """Any that is not a field is refused by name, unless its value asks for nothing."""

    model_config = ConfigDict(extra="allow")
    neutral: ClassVar[Neutral] = {}
    instead: ClassVar[dict[str, str]] = {}

    @model_validator(mode="after")
    def refuse_the_rest(self) -> Self:
        for name, value in (self.model_extra or {}).items():
            neutral = self.neutral.get(name, [])
            if value not in (None, "", [], {}, *neutral):
                only = f" other than as {json.dumps(neutral[0])}" if neutral else ""
                remedy = self.instead.get(name, "leave it out")
                raise ValueError(f"{name[:50]} is not supported{only}; {remedy}")
        return self


class Parameters(Strict):
    model: str | None = None
    user: str | None = Field(None, description="A label for the caller, which is not kept")


class StreamOptions(Strict):
    neutral: ClassVar[Neutral] = {"include_obfuscation": [False]}

    include_usage: bool | None = False


class Writing(Parameters):
    """Of the routes that write text."""

    neutral: ClassVar[Neutral] = {"presence_penalty": [0], "frequency_penalty": [0]}

    stop: Stop | Annotated[list[Stop], Field(max_length=4)] | None = None
    seed: int | None = None
    stream: bool | None = False
    stream_options: StreamOptions | None = None

    @property
    def streams_usage(self) -> bool:
        return bool(self.stream_options and self.stream_options.include_usage)


def heading(prefix: str, kind: str, model: str) -> Json:
    name = f"{prefix}-{secrets.token_hex(12)}"
    return {"id": name, "object": kind, "created": int(time.time()), "model": model}


def usage(read: int, written: int) -> dict[str, int]:
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def event_stream(events: Iterable[Json]) -> StreamingResponse:
    lines = (f"data: {each}\n\n" for each in chain(map(json.dumps, events), ["[DONE]"]))
    return StreamingResponse(lines, media_type="text/event-stream")
