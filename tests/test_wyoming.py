"""Home Assistant's side of the Wyoming protocol, played by that library's own client."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from conftest import run
from serving import Server
from speaking import as_if_fetched
from speech import hummed, whistled
from test_listen import talk
from test_wake import PHRASE, STORED
from wyoming.asr import Transcribe, Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.intent import Intent
from wyoming.tts import Synthesize
from wyoming.wake import Detect

import ownword
from ownword.audio.encoding import encoded
from ownword.audio.resampling import resampled
from ownword.profile.person import Person


def listening(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    return [
        each.laddr for each in sockets if each.status == "LISTEN" and each.laddr.port != server.port
    ]


@pytest.fixture(scope="module")
def port(tmp_path_factory, parakeet):
    folder = tmp_path_factory.mktemp("wyoming")
    (folder / "a.yaml").write_text(
        "intents: {Paint: {data: [{sentences: ['paint it {colour}']}]}}\n"
        "lists: {colour: {values: [red, blue]}}"
    )
    ownword.train_classifier(folder / "a.yaml", folder / "intents.ownword", hidden=8, epochs=1)
    env = as_if_fetched(folder) | {"OWNWORD_HOME": str(folder / "home")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OWNWORD_HOME", env["OWNWORD_HOME"])
        Person("default").bank.add(encoded(hummed(9), 16_000), "Hello")
    models = ["-m", folder / "intents.ownword", "-m", STORED, "--recogniser", parakeet]
    with Server("--wyoming", 0, *models, env=env) as server:
        ((host, port),) = listening(server)
        assert host == "127.0.0.1"
        yield port


def ask(port, *events, until=None):
    """The first answer, or all up to one of that type."""

    async def asked():
        async with AsyncTcpClient("127.0.0.1", port) as client:
            for event in events:
                await client.write_event(event if isinstance(event, Event) else event.event())
            answers = [await client.read_event()]
            while until and answers[-1].type != until:
                answers.append(await client.read_event())
            return answers if until else answers[0]

    with ThreadPoolExecutor() as pool:  # a browser's tests may have left a loop on this thread
        return pool.submit(asyncio.run, asyncio.wait_for(asked(), 120)).result()


def streamed(sound, rate=16_000, channels=1):
    samples = encoded(np.repeat(resampled(sound, 16_000, rate), channels), rate, "pcm")
    chunks = [
        AudioChunk(rate, 2, channels, samples[at : at + 2048])
        for at in range(0, len(samples), 2048)
    ]
    return [AudioStart(rate, 2, channels), *chunks, AudioStop()]


def test_it_describes_four_services_and_nothing_personal(port):
    answer = ask(port, Describe())
    info = Info.from_event(answer)
    assert [len(each) for each in (info.asr, info.tts, info.wake, info.intent)] == [1] * 4
    assert [voice.name for voice in info.tts[0].voices] == ["ljspeech"]
    assert PHRASE not in str(answer.data)


def test_speech_is_transcribed_at_any_rate(port):
    assert (
        ask(port, Transcribe(), *streamed(whistled("red blue"), 44_100, 2)).data["text"]
        == "Red blue."
    )


def test_a_banked_message_is_never_played(port):
    start, *chunks, _ = ask(port, Synthesize("Hello"), until="audio-stop")
    assert 0 < sum(len(each.payload) for each in chunks) / 2 / start.data["rate"] < 2


def test_the_wake_word_is_detected(port):
    found = ask(port, Detect(), *streamed(talk(1, "red blue", 1, PHRASE, 1)))
    assert (found.type, found.data["timestamp"]) == ("detection", pytest.approx(3700, abs=400))
    assert ask(port, Detect(), *streamed(talk(1, "red blue", 1))).type == "not-detected"


def test_a_transcript_gets_its_intent(port):
    found = Intent.from_event(ask(port, Transcript("Paint it blue.")))
    assert (found.name, [(e.name, e.value) for e in found.entities]) == (
        "Paint",
        [("colour", "blue")],
    )
    assert ask(port, Transcript("Don't paint it blue.")).type == "not-recognized"


def test_bad_input_and_dropped_connections_stop_nothing(port):
    for event in [
        Event("synthesize"),
        Synthesize("?"),
        AudioChunk(1, 2, 1, b"00"),
        AudioChunk(16_000, 7, 1, b"0"),
    ]:
        assert ask(port, event).type == "error"
    for junk in [
        b"POST / HTTP/1.1\r\n",
        b"[]\n",
        b"{}\n",
        b'{"type": "a", "payload_length": 99999999999}\n',
    ]:
        with socket.create_connection(("127.0.0.1", port), timeout=30) as connection:
            connection.sendall(junk)
            assert connection.recv(1) == b""
    assert ask(port, Describe()).type == "info"


def test_it_is_off_unless_it_is_asked_for():
    with Server() as server:
        assert listening(server) == []
    assert "--wyoming takes a port" in run("serve", "--port=0", "--wyoming=yes").stderr
