"""The OpenAI API: the routes that follow it, so that its clients work."""

import base64
import json
import secrets
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import chain, islice
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from pydantic import BaseModel, Field

from ownword import LanguageModel
from ownword.audio.encoding import Format, encoded
from ownword.errors import require, require_extra
from ownword.server.api import Text, Texts, listed
from ownword.server.hearing import Hearer, Talker
from ownword.server.services import Called
from ownword.server.speaking import streamed
from ownword.synthesis.synthesiser import FASTEST, SLOWEST
from ownword.text.encoding import clean
from ownword.text.files import one_line

Stop = Annotated[str, Field(min_length=1, max_length=200)]

_MOST_TOKENS = 65_536  # in all the choices of one request
_MEDIA_TYPES = {"mp3": "mpeg", "opus": "ogg"}
_STARTED = int(time.time())

router = APIRouter(prefix="/v1")


class Completing(BaseModel):
    model: str | None = None
    prompt: Text | Annotated[list[Text], Field(min_length=1, max_length=16)] | None = None
    max_tokens: int | None = Field(16, ge=1, le=4096)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, gt=0, le=1)
    n: int | None = Field(1, ge=1, le=16)
    stop: Stop | Annotated[list[Stop], Field(max_length=4)] | None = None
    seed: int | None = None
    echo: bool | None = False
    stream: bool | None = False
    # Ignoring these would give an answer to another question.
    logprobs: None = None
    suffix: Literal[""] | None = None
    best_of: Literal[1] | None = None
    presence_penalty: Literal[0] | None = None
    frequency_penalty: Literal[0] | None = None
    logit_bias: Annotated[dict[str, float], Field(max_length=0)] | None = None


class Embedding(BaseModel):
    model: str | None = None
    input: Text | Texts
    encoding_format: Literal["float", "base64"] = "float"
    dimensions: int | None = None


class Speaking(BaseModel):
    model: str | None = None
    input: str = Field(max_length=4096)
    voice: str = ""
    speed: float | None = Field(None, ge=SLOWEST, le=FASTEST)
    response_format: Format = "mp3"
    stream_format: Literal["audio"] = "audio"
    instructions: Literal[""] | None = None  # a voice has one manner


@router.get("/models")
def models(caller: Called) -> dict[str, Any]:
    """The first of each kind is its default."""
    common = {"object": "model", "created": _STARTED, "owned_by": "ownword"}
    data = [{"id": entry.name, "kind": entry.kind, **common} for entry in caller.services.models]
    return {"object": "list", "data": data}


@router.post("/completions")
def completions(asked: Completing, caller: Called) -> Response:
    """Go on with a text. A model of lines stops at the end of its line."""
    entry = caller.pick(asked.model, "language model")
    prompts = [clean(prompt) for prompt in listed(asked.prompt or "")]
    each_choice = [prompt for prompt in prompts for _ in range(asked.n or 1)]
    require(
        len(each_choice) * (asked.max_tokens or 16) + sum(map(len, each_choice)) // 4
        <= _MOST_TOKENS,
        f"that is over {_MOST_TOKENS:,} tokens in all",
        "ask for less at once",
    )
    choices = [_Choice(entry.model, text, asked, index) for index, text in enumerate(each_choice)]
    head = {
        "id": f"cmpl-{secrets.token_hex(12)}",
        "object": "text_completion",
        "created": int(time.time()),
        "model": entry.name,
    }
    if asked.stream:
        return StreamingResponse(_events(head, choices), media_type="text/event-stream")
    written = [choice.saying("".join(choice)) for choice in choices]
    usage = _usage(_tokens_in(entry.model, prompts), sum(choice.tokens for choice in choices))
    return JSONResponse(head | {"choices": written, "usage": usage})


@router.post("/embeddings")
def embeddings(asked: Embedding, caller: Called) -> Response:
    """A vector of length 1 for each text."""
    entry, texts = caller.pick(asked.model, "language model", "classifier"), listed(asked.input)
    # A text must never reach a model of sound, which would take it for a path.
    reader = entry.model if entry.kind == "language model" else entry.model.features
    require(
        hasattr(reader, "tokenizer"), f"{entry.name} does not read text", "choose another model"
    )
    vectors = entry.model.embed(texts)
    width = vectors.shape[1]
    require(asked.dimensions in (None, width), f"this model's vectors have {width} dimensions")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12

    def written(vector: Any) -> Any:
        is_packed = asked.encoding_format == "base64"
        return base64.b64encode(vector.astype("<f4")).decode() if is_packed else vector.tolist()

    data = [
        {"object": "embedding", "index": index, "embedding": written(vector)}
        for index, vector in enumerate(vectors)
    ]
    usage = _usage(_tokens_in(reader, map(one_line, texts)), 0)
    return JSONResponse({"object": "list", "model": entry.name, "data": data, "usage": usage})


@router.post("/audio/transcriptions")
def transcriptions(
    caller: Called,
    file: UploadFile,
    model: Annotated[str | None, Form()] = None,
    language: Annotated[Literal["en"] | None, Form()] = None,
    response_format: Annotated[Literal["json", "text", "verbose_json"], Form()] = "json",
) -> Response:
    """What is said in a recording of English. `verbose_json` adds the time of each word."""
    talker = Talker(caller.pick(model, "voice").model)
    result = caller.services.listener.call(Hearer.transcribe, talker, file.file.read(), False)
    if response_format == "text":
        return PlainTextResponse(result.text + "\n")
    answer: dict[str, Any] = {"text": result.text}
    if result.unclear:
        answer["unclear"] = list(map(asdict, result.unclear))
    if response_format == "verbose_json":
        words = [{"word": each.text, "start": each.start, "end": each.end} for each in result.words]
        spoken = result.words[-1].end if words else 0.0
        answer |= {"language": "english", "duration": spoken, "words": words}
    return JSONResponse(answer)


@router.post("/audio/speech")
def speech(asked: Speaking, caller: Called) -> Response:
    """A text in a natural voice. The model `personal` adds the person's choices and messages."""
    require_extra("speak", "piper_tts", "av")
    is_personal = asked.model == "personal" and bool(caller.pick(asked.model, "language model"))
    synthesiser = caller.services.speaker.for_api(asked.voice, asked.speed, is_personal=is_personal)
    rate, kind = synthesiser.rate, asked.response_format
    if kind != "pcm":
        content = encoded(synthesiser.synthesise(asked.input), rate, kind)
        return Response(content, media_type=f"audio/{_MEDIA_TYPES.get(kind, kind)}")
    return streamed(synthesiser, asked.input)


class _Choice:
    """One continuation, piece by piece."""

    def __init__(self, model: LanguageModel, prompt: str, asked: Completing, index: int) -> None:
        self.index, self.tokens, self._asked = index, 0, asked
        self._most, self._prompt = asked.max_tokens or 16, prompt
        self._reason: str | None = None
        self._pieces = model.stream(
            prompt,
            max_tokens=self._most,
            temperature=asked.temperature,
            top_p=asked.top_p,
            seed=None if asked.seed is None else (asked.seed + index) % 2**63,
        )

    def __iter__(self) -> Iterator[str]:
        if self._prompt and (echo := next(self._pieces)) and self._asked.echo:
            yield echo
        stops, waiting = listed(self._asked.stop or []), ""
        held = max(map(len, stops), default=1) - 1  # characters that may yet begin a stop
        for piece in islice(self._pieces, self._most):
            self.tokens, waiting = self.tokens + 1, waiting + piece
            if places := [waiting.find(stop) for stop in stops if stop in waiting]:
                yield waiting[: min(places)]
                self._reason = "stop"
                return
            if (ready := len(waiting) - held) > 0:
                yield waiting[:ready]
                waiting = waiting[ready:]
        yield waiting
        self._reason = "length" if self.tokens == self._most else "stop"

    def saying(self, text: str) -> dict[str, Any]:
        return {"index": self.index, "text": text, "logprobs": None, "finish_reason": self._reason}


def _events(head: dict[str, Any], choices: list[_Choice]) -> Iterator[str]:
    for choice in choices:
        for piece in chain(filter(None, choice), [""]):  # the last says why it ended
            yield f"data: {json.dumps(head | {'choices': [choice.saying(piece)]})}\n\n"
    yield "data: [DONE]\n\n"


def _tokens_in(reader: Any, texts: Iterable[str]) -> int:
    return sum(len(reader.tokenizer.encode(text)) for text in texts)


def _usage(read: int, written: int) -> dict[str, int]:
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
