"""Transcription and speech."""

import math
import statistics
import zlib
from dataclasses import asdict
from typing import Annotated, ClassVar, Literal

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from pydantic import Field

from ownword.audio.encoding import Format, encoded
from ownword.errors import require, require_extra
from ownword.server.hearing import Hearer, Talker
from ownword.server.openai_api.protocol import Json, Neutral, Parameters, event_stream
from ownword.server.services import Called
from ownword.server.speaking import streamed
from ownword.synthesis.synthesiser import FASTEST, SLOWEST
from ownword.text.words import words_of
from ownword.voice.model import Transcript
from ownword.voice.subtitles import Segment, segments_of, srt, vtt

Granularity = Literal["word", "segment"]

_MEDIA_TYPES = {"mp3": "mpeg", "opus": "ogg"}

router = APIRouter()


class Transcribing(Parameters):
    neutral: ClassVar[Neutral] = {"chunking_strategy": ["auto"], "languages[]": ["en", ["en"]]}

    file: UploadFile
    language: Literal["en"] | None = None
    prompt: str = Field("", max_length=4096, description="Its words are listened for")
    keywords: list[Annotated[str, Field(max_length=200)]] = Field(
        [], alias="keywords[]", max_length=500
    )
    response_format: Literal["json", "text", "verbose_json", "srt", "vtt"] = "json"
    granularities: list[Granularity] = Field([], alias="timestamp_granularities[]")
    temperature: float = 0
    stream: bool = False


class Speaking(Parameters):
    neutral: ClassVar[Neutral] = {"stream_format": ["audio"]}

    input: str = Field(max_length=4096)
    voice: str = ""
    speed: float | None = Field(None, ge=SLOWEST, le=FASTEST)
    response_format: Format = "mp3"


@router.post("/audio/transcriptions")
def transcriptions(
    asked: Annotated[Transcribing, Form(media_type="multipart/form-data")], caller: Called
) -> Response:
    """What is said in a recording of English."""
    form = asked.response_format
    require(not asked.temperature, "temperature is not supported other than as 0", "leave it out")
    require(
        not asked.granularities or form == "verbose_json",
        "timestamp_granularities needs the response_format verbose_json",
    )
    require(not asked.stream or form in ("json", "text"), f"stream is not supported with {form}")
    talker, sound = Talker(caller.pick(asked.model, "voice").model), asked.file.file.read()
    phrases = (*sorted(set(words_of(asked.prompt))), *asked.keywords)
    result = caller.services.listener.call(Hearer.hear_among, talker, sound, phrases)
    segments = segments_of(result.words)
    answer: Json = {"text": result.text}
    if result.unclear:
        answer["unclear"] = list(map(asdict, result.unclear))
    if asked.stream:
        deltas = [" " * bool(number) + each.text for number, each in enumerate(segments)]
        events = [{"type": "transcript.text.delta", "delta": delta} for delta in deltas]
        return event_stream([*events, {"type": "transcript.text.done"} | answer])
    match form:
        case "json":
            return JSONResponse(answer)
        case "text":
            return PlainTextResponse(result.text + "\n")
        case "srt":
            return PlainTextResponse(srt(segments))
        case "vtt":
            return PlainTextResponse(vtt(segments), media_type="text/vtt")
        case "verbose_json":
            return JSONResponse(answer | _timed(result, segments, asked.granularities))


@router.post("/audio/speech")
def speech(asked: Speaking, caller: Called) -> Response:
    """A text in a natural voice. The model `personal` adds the person's choices and messages."""
    require_extra("speak")
    is_personal = asked.model == "personal" and bool(caller.pick(asked.model, "language model"))
    synthesiser = caller.services.speaker.for_api(asked.voice, asked.speed, is_personal=is_personal)
    rate, kind = synthesiser.rate, asked.response_format
    if kind != "pcm":
        content = encoded(synthesiser.synthesise(asked.input), rate, kind)
        return Response(content, media_type=f"audio/{_MEDIA_TYPES.get(kind, kind)}")
    return streamed(synthesiser, asked.input)


def _timed(result: Transcript, segments: list[Segment], wanted: list[Granularity]) -> Json:
    words = [{"word": each.text, "start": each.start, "end": each.end} for each in result.words]
    parts = {"word": words, "segment": [_described(*each) for each in enumerate(segments)]}
    answer = {"language": "english", "duration": segments[-1].end if segments else 0.0}
    return answer | {f"{name}s": parts[name] for name in wanted or parts}


def _described(number: int, segment: Segment) -> Json:
    text, chances = segment.text.encode(), [word.confidence for word in segment.words]
    return {
        "id": number,
        "start": segment.start,
        "end": segment.end,
        "text": " " + segment.text,
        "avg_logprob": statistics.fmean(math.log(max(chance, 1e-30)) for chance in chances),
        "compression_ratio": len(text) / len(zlib.compress(text)),
    } | {"seek": 0, "tokens": [], "temperature": 0.0, "no_speech_prob": 0.0}  # Whisper's alone
