"""Serving Home Assistant, by the Wyoming protocol: speech to text and back, wake word and intents.

The protocol has no authentication. So nothing stored is given out: no recording, no saved phrase,
no name, and none of the person's own words.
"""

import asyncio
import ipaddress
import logging
import socket
from collections.abc import Iterator
from threading import Thread
from typing import Any

import numpy as np
from wyoming import asr, audio, error, info, intent, ping, tts, wake
from wyoming.event import Event, Eventable
from wyoming.server import AsyncEventHandler

import ownword
from ownword.audio.encoding import encoded
from ownword.audio.mel import RATE, Sound
from ownword.audio.resampling import Resampler
from ownword.errors import OwnwordError, require, without_options, worded
from ownword.server.catalogue import Entry
from ownword.server.errors import Refusal
from ownword.server.home import Home
from ownword.server.services import Services
from ownword.wake.detector import WakeDetector

_LONGEST_SECONDS, _MOST_BYTES, _MOST_CONNECTIONS = 120, 1 << 22, 32  # of a command; in an event
_MOST_NAMES = 1000
_CHUNK = 4096  # samples

log = logging.getLogger(__name__)


def start(listener: socket.socket, services: Services, given: list[Entry]) -> None:
    """On a thread of its own, for as long as the program runs."""
    home, connections = Home(services, given), set[_Connection]()

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(connections) >= _MOST_CONNECTIONS:
            return writer.close()
        connections.add(connection := _Connection(home, reader, writer))
        try:
            await connection.run()
        except (OSError, KeyError, AttributeError) as problem:  # the last two, for what is no event
            log.warning("A Wyoming connection was dropped (%s).", type(problem).__name__)
        finally:
            connections.remove(connection)

    async def serve() -> None:
        await (await asyncio.start_server(connected, sock=listener)).serve_forever()

    address, port, *_ = listener.getsockname()
    log.info(f"Wyoming is served at {address}, port {port}.")
    if not ipaddress.ip_address(address).is_loopback:
        log.warning("Wyoming has no authentication, so anyone who can reach that port can use it.")
    Thread(target=lambda: asyncio.run(serve()), daemon=True).start()


class _Bounded:
    """The library reads as many bytes as a header tells it to."""

    def __init__(self, reader: asyncio.StreamReader) -> None:
        self.readline, self._reader = reader.readline, reader

    async def readexactly(self, count: int) -> bytes:
        if count > _MOST_BYTES:
            raise ConnectionAbortedError
        return await self._reader.readexactly(count)


class _Connection(AsyncEventHandler):
    """Audio is for the wake word after a `detect`, and otherwise to be transcribed."""

    def __init__(self, home: Home, reader: Any, writer: asyncio.StreamWriter) -> None:
        super().__init__(_Bounded(reader), writer)  # type: ignore[arg-type]
        self._home, self._names = home, list[str]()
        self._detector: WakeDetector | None = None
        self._resamplers: dict[int, Resampler] = {}
        self._sound, self._has_woken = np.empty(0, np.float32), False

    async def handle_event(self, event: Event) -> bool:
        answers = self._answers(event)
        try:
            while answer := await asyncio.to_thread(next, answers, None):
                await self.write_event(answer.event())
        except OwnwordError as problem:
            cause = worded(problem, without_options)
        except Refusal as refusal:
            cause = refusal.detail
        except AssertionError, AttributeError, KeyError, TypeError, ValueError:
            cause = "that event is malformed"
        else:
            return True
        log.warning("Wyoming: %s", cause)
        await self.write_event(error.Error(cause).event())
        return False

    def _answers(self, event: Event) -> Iterator[Eventable]:
        match event.type:
            case "describe":
                yield _described(self._home)
            case "ping":
                yield ping.Pong(ping.Ping.from_event(event).text)
            case "transcribe":
                asked = asr.Transcribe.from_event(event)
                names = [*(asked.transcript_names or []), *(asked.transcript_terms or [])]
                self._detector, self._names = None, list(map(str, names[:_MOST_NAMES]))
            case "detect":
                self._detector, self._has_woken = self._home.detector(), False
            case "audio-start":
                self._sound, self._resamplers = self._sound[:0], {}
            case "audio-chunk":
                yield from self._heard(self._samples(audio.AudioChunk.from_event(event)))
            case "audio-stop":
                yield from self._ended()
            case "synthesize":
                yield from self._said(tts.Synthesize.from_event(event))
            case "transcript" | "recognize":
                yield self._understood(event.data["text"], event.data.get("context"))

    def _samples(self, chunk: audio.AudioChunk) -> Sound:
        require(4000 <= chunk.rate <= 384_000, "the rate must be 4,000 to 384,000")
        mono = audio.AudioChunkConverter(width=2, channels=1).convert(chunk)
        samples = np.frombuffer(mono.audio, "<i2").astype(np.float32) / 32768
        if chunk.rate not in self._resamplers:
            self._resamplers = {chunk.rate: Resampler(chunk.rate)}
        return self._resamplers[chunk.rate](samples)

    def _heard(self, sound: Sound) -> Iterator[Eventable]:
        if not self._detector:
            self._sound = np.concatenate([self._sound, sound])
            require(
                len(self._sound) <= _LONGEST_SECONDS * RATE,
                f"that is over {_LONGEST_SECONDS} seconds",
            )
            return
        for word in self._detector.find(sound):
            self._has_woken = True
            yield wake.Detection("ownword", round(1000 * word.end))

    def _ended(self) -> Iterator[Eventable]:
        if self._detector:
            yield from self._heard(np.zeros(RATE // 2, np.float32))
            yield from [] if self._has_woken else [wake.NotDetected()]
            self._detector, self._has_woken = self._home.detector(), False
        else:
            yield asr.Transcript(self._home.transcribe(self._sound, self._names), language="en")
        self._sound = self._sound[:0]

    def _said(self, asked: tts.Synthesize) -> Iterator[Eventable]:
        synthesiser = self._home.synthesiser(asked.voice.name if asked.voice else None)
        parts, form = synthesiser.stream(asked.text), (synthesiser.rate, 2, 1)
        yield audio.AudioStart(*form)
        for part in parts:
            for start in range(0, len(part), _CHUNK):
                yield audio.AudioChunk(
                    *form, encoded(part[start : start + _CHUNK], synthesiser.rate, "pcm")
                )
        yield audio.AudioStop()

    def _understood(self, text: str, context: dict[str, Any] | None) -> Eventable:
        if not (request := self._home.request(text)):
            return intent.NotRecognized("Sorry, I did not understand.", context)
        entities = [intent.Entity(name, value) for name, value in request.values.items()]
        return intent.Intent(request.intent, entities, context=context)


def _described(home: Home) -> info.Info:
    """Only what is ready to be used."""

    def about(name: str = "ownword") -> tuple[str, info.Attribution, bool, str, str]:
        return name, info.Attribution("ownword", ""), True, name, ownword.__version__

    voices = [info.TtsVoice(*about(name), ["en"]) for name in home.voices]
    return info.Info(
        asr=[
            info.AsrProgram(
                *about(), [info.AsrModel(*about(), ["en"])], prefers_noise_reduction_enabled=False
            )
        ]
        * home.can_hear,
        tts=[info.TtsProgram(*about(), voices)] * bool(voices),
        wake=[info.WakeProgram(*about(), [info.WakeModel(*about(), ["en"], None)])]
        * bool(home.wake_word),
        intent=[info.IntentProgram(*about(), [info.IntentModel(*about(), ["en"])])]
        * home.can_understand,
    )
