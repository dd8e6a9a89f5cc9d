"""Going on with a text, and the log-probabilities of its tokens."""

from collections.abc import Iterator
from typing import Annotated, ClassVar

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from pydantic import Field

from ownword import LanguageModel
from ownword.errors import require
from ownword.language.generation import Continuation
from ownword.server.api import Text, listed
from ownword.server.openai_api.protocol import Json, Neutral, Writing, event_stream, heading, usage
from ownword.server.services import Called
from ownword.text.encoding import clean

_USUAL_TOKENS, _MOST_TOKENS = 16, 65_536  # in a choice; and in all those of one request

router = APIRouter()


class Completing(Writing):
    neutral: ClassVar[Neutral] = Writing.neutral | {"best_of": [1]}
    instead: ClassVar = dict.fromkeys(
        ["presence_penalty", "frequency_penalty"], "send repetition_penalty instead"
    )

    prompt: Text | Annotated[list[Text], Field(min_length=1, max_length=16)] | None = None
    max_tokens: int | None = Field(None, ge=0, le=4096)
    temperature: float | None = Field(None, ge=0, le=2)
    top_k: int | None = Field(None, ge=1)
    top_p: float | None = Field(None, gt=0, le=1)
    repetition_penalty: float | None = Field(None, ge=1, le=100)
    n: int | None = Field(1, ge=1, le=16)
    echo: bool | None = False
    logprobs: int | None = Field(None, ge=0, le=20)

    @property
    def most(self) -> int:
        return _USUAL_TOKENS if self.max_tokens is None else self.max_tokens


@router.post("/completions")
def completions(asked: Completing, caller: Called) -> Response:
    """Go on with a text. A model of lines stops at the end of its line."""
    entry = caller.pick(asked.model, "language model")
    prompts = [clean(prompt) for prompt in listed(asked.prompt or "")]
    each_choice = [prompt for prompt in prompts for _ in range(asked.n or 1)]
    require(
        len(each_choice) * asked.most + sum(map(len, each_choice)) // 4 <= _MOST_TOKENS,
        f"that is over {_MOST_TOKENS:,} tokens in all",
        "ask for less at once",
    )
    choices = [_Choice(entry.model, text, asked, index) for index, text in enumerate(each_choice)]
    head = heading("cmpl", "text_completion", entry.name)

    def used() -> Json:
        read = sum(len(entry.model.tokenizer.encode(prompt)) for prompt in prompts)
        return {"usage": usage(read, sum(choice.continuation.tokens for choice in choices))}

    def chunks() -> Iterator[Json]:
        for choice in choices:
            yield from (head | {"choices": [choice.saying(piece)]} for piece in choice)
            yield head | {"choices": [choice.ending("")]}
        if asked.streams_usage:
            yield head | {"choices": []} | used()

    if asked.stream:
        return event_stream(chunks())
    written = [choice.ending("".join(choice)) for choice in choices]
    return JSONResponse(head | {"choices": written} | used())


class _Choice:
    def __init__(self, model: LanguageModel, prompt: str, asked: Completing, index: int) -> None:
        self._model, self._prompt, self._asked, self._index = model, prompt, asked, index
        self._text, self.continuation = "", Continuation([], [], 0)
        if asked.most:
            options = asked.model_dump(
                include={"temperature", "top_k", "top_p", "repetition_penalty", "stop"}
            )
            options["seed"] = None if asked.seed is None else (asked.seed + index) % 2**63
            self.continuation = model.generation(prompt, max_tokens=asked.most, **options).one()

    def __iter__(self) -> Iterator[str]:
        if self._asked.echo and self._prompt:
            yield self._prompt
        for piece in self.continuation:
            self._text += piece
            yield piece

    def saying(self, text: str) -> Json:
        return {"index": self._index, "text": text, "logprobs": None, "finish_reason": None}

    def ending(self, text: str) -> Json:
        logprobs = None if self._asked.logprobs is None else self._logprobs(self._asked.logprobs)
        return self.saying(text) | {"logprobs": logprobs, "finish_reason": self.continuation.reason}

    def _logprobs(self, k: int) -> Json:
        """As the model reads the finished text, so no temperature or penalty is in them."""
        whole, skipped = self._prompt + self._text, "" if self._asked.echo else self._prompt
        found = self._model.predictions(whole[len(skipped) :], prompt=skipped, k=k)
        starts = self._model.tokenizer.starts_in(whole)
        return {
            "tokens": [each.token for each in found],
            "token_logprobs": [each.logprob for each in found],
            "top_logprobs": [each.likeliest | {each.token: each.logprob} for each in found],
            "text_offset": starts[len(starts) - len(found) :],
        }
