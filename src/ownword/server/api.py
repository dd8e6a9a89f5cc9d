"""ownword's own part of the HTTP API."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter
from fastapi.responses import JSONResponse, Response
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from ownword import Classification, Suggestion
from ownword.errors import require
from ownword.server.catalogue import pick
from ownword.server.errors import Refusal
from ownword.server.services import Called

Text = Annotated[str, Field(max_length=100_000)]
Texts = Annotated[list[Text], Field(max_length=2048)]

router = APIRouter(prefix="/v1")


class Asking(BaseModel):
    model_config = ConfigDict(extra="forbid")  # or a misspelt option would be ignored

    model: str | None = Field(None, description="A name from /v1/models; by default, the first")


class Typed(Asking):
    text: Text = Field(description="Up to the cursor")
    k: int = 5
    after: Text | None = Field(None, description="A turn on each line, the partner's last")


class Initials(Typed):
    text: Text = Field(description="Such as iwtgtb, or i w t g t bath")


class Phrases(BaseModel):
    phrases: list[str]


class Suggestions(BaseModel):
    suggestions: list[Suggestion] = Field(description="Places count code points")


class TextBody(BaseModel):
    text: Text


class Lines(Asking):
    text: Text | Texts


class Scoring(Lines):
    prompt: Text = Field("", description="Each text is scored as what follows it")
    end: bool = Field(True, description="Whether the end of the line counts")
    each_token: bool = False


class Scores(BaseModel):
    logprobs: list[float] = Field(description="In nats, one for each text")
    tokens: list[list[tuple[str, float]]] | None = None


class Prompted(Asking):
    prompt: Text = ""
    k: int | None = Field(20, description="Null gives every token")


class NextTokens(BaseModel):
    logprobs: dict[str, float] = Field(description="The likeliest first")


class ClassifierInputs(Asking):
    text: Text | Texts | None = None
    audio: Base64Bytes | None = Field(None, description="A recording's file, in base 64")
    threshold: float | None = None


class Classifications(BaseModel):
    results: list[Classification]


class Requests(Lines):
    greedy: bool = False
    beam: int | None = Field(None, le=50)
    max_tokens: int | None = Field(None, le=4096)


class Replies(BaseModel):
    replies: list[str]


def listed(text: str | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else text


@router.post("/suggest")
def suggest(asked: Typed, caller: Called) -> Suggestions:
    """The likeliest whole words, to finish the one being typed or to come next."""
    model = caller.pick(asked.model, "language model").model
    return Suggestions(suggestions=model.suggestions(asked.text, asked.k, asked.after))


@router.post("/expand")
def expand(asked: Initials, caller: Called) -> Phrases:
    """Whole phrases from their words' first letters."""
    model = caller.pick(asked.model, "language model").model
    return Phrases(phrases=model.session().expand(asked.text, asked.k, asked.after))


@router.post("/learn", status_code=204)
def learn(message: TextBody, caller: Called) -> Response:
    """Add a finished message to the person's words. Needs --share-personal, and the key."""
    if not caller.services.shares:
        raise Refusal(403, "the API may not change personal data; --share-personal lets it")
    caller.require_key("learning")
    learnt = caller.services.typist.learn(message.text)
    return JSONResponse(asdict(learnt)) if learnt.left_out else Response(status_code=204)


@router.post("/score", response_model_exclude_none=True)
def score(asked: Scoring, caller: Called) -> Scores:
    """The log-probability of each text. Higher is likelier."""
    model, texts = caller.pick(asked.model, "language model").model, listed(asked.text)
    lines = sum(1 + text.count("\n") for text in texts)
    require(lines * len(asked.prompt) <= 1_000_000, "the prompt is too long for so many lines")
    how = asked.model_dump(include={"prompt", "end"})
    tokens = [model.token_logprobs(text, **how) for text in texts] if asked.each_token else None
    return Scores(logprobs=model.score(texts, **how), tokens=tokens)


@router.post("/next-token")
def next_token(asked: Prompted, caller: Called) -> NextTokens:
    """The log-probabilities of the tokens that might come next."""
    model = caller.pick(asked.model, "language model").model
    return NextTokens(logprobs=model.next_token_logprobs(asked.prompt, asked.k))


@router.post("/classify")
def classify(asked: ClassifierInputs, caller: Called) -> Classifications:
    """The label of each text, or of one recording. Null is none of these."""
    require((asked.text is None) != (asked.audio is None), "give either text or audio")
    kind = "text" if asked.audio is None else "sound"
    # A text must never reach a model of sound, which would take it for a path.
    fitting = [
        entry
        for entry in caller.services.models
        if entry.kind == "classifier" and entry.model.features.kind == kind
    ]
    if not fitting:
        raise Refusal(404, f"no classifier of {kind} is served; name one with ownword serve -m")
    inputs = [asked.audio] if asked.text is None else listed(asked.text)
    model = pick(fitting, asked.model, "classifier").model
    return Classifications(results=model.classifications(inputs, threshold=asked.threshold))


@router.post("/respond")
def respond(asked: Requests, caller: Called) -> Replies:
    """The reply to each text."""
    options = asked.model_dump(exclude={"model", "text"})
    model = caller.pick(asked.model, "responder").model
    return Replies(replies=model.respond(listed(asked.text), **options))
