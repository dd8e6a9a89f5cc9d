import base64
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx2 as httpx
import numpy as np
import openai
import pytest
from conftest import run, sentences
from intents import INTENTS
from serving import Server, fake_voice, until, without
from speech import save_wav, whistled

import ownword
from ownword import OwnwordError
from ownword.profile.person import Person
from ownword.server.guard import Rules, token_for

DATA = Path(__file__).with_name("data")
FRIEND, STRANGER = "https://friend.example", "https://stranger.example"


@pytest.fixture(scope="module")
def server(tmp_path_factory, parakeet):
    folder = tmp_path_factory.mktemp("served")
    ownword.train_classifier(INTENTS, folder / "intents.ownword", epochs=60, hidden=32)
    clips = [(whistled(word, seed=take), word) for word in ("red", "blue") for take in range(3)]
    ownword.train_classifier(clips, folder / "spoken.ownword", epochs=80, hidden=32)
    ownword.train_responder([("ty", "Thanks"), ("gn", "Night")], None, folder / "r", epochs=60)
    models = [folder / "intents.ownword", folder / "spoken.ownword", f"short={folder / 'r'}"]
    options = [f"--allow-origin={FRIEND}/", "--recogniser", parakeet]
    home = {"OWNWORD_HOME": str(folder / "home")}
    with Server(*(f"--model={each}" for each in models), *options, env=home) as server:
        server.ask("learn", "Please call Zorblat today")
        yield server


@pytest.fixture
def client(server):
    direct = httpx.Client(trust_env=False)
    return openai.OpenAI(
        base_url=f"{server.url}/v1", api_key="x", http_client=direct, max_retries=0
    )


def post(server, path, **body):
    return server.api.post(f"/v1/{path}", json=body)


def test_a_conversation_is_followed_and_initials_are_expanded(server, english):
    asked = {"model": "english", "text": "yp", "k": 2, "after": "Do you want some tea?"}
    phrases = server.api.post("/v1/expand", json=asked).json()["phrases"]
    assert phrases == english.expand("yp", 2, asked["after"])
    found = server.api.post("/v1/suggest", json=asked | {"text": ""}).json()["suggestions"]
    assert [each["word"] for each in found] == english.suggest("", 2, asked["after"])


def test_models_are_listed_by_name(client):
    names = [model.id for model in client.models.list()]
    assert names == ["intents", "spoken", "short", "english", "speech", "assistant"]
    assert client.models.retrieve("short").kind == "responder"
    with pytest.raises(openai.NotFoundError):
        client.models.retrieve("absent")
    with pytest.raises(openai.NotFoundError, match="choose from english, intents"):
        client.embeddings.create(model="englsh", input="a")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # the client's, about this route
def test_completions_whole_and_streamed(client, english):
    asked = {"model": "english", "prompt": "I would li", "temperature": 0, "max_tokens": 30}
    expected = english.generate("I would li", greedy=True)
    whole = client.completions.create(**asked, echo=True)
    assert (whole.choices[0].text, whole.choices[0].finish_reason) == (expected, "stop")
    chunks = [each.choices[0] for each in client.completions.create(**asked, stream=True)]
    assert "I would li" + "".join(chunk.text for chunk in chunks) == expected
    assert [chunk.finish_reason for chunk in chunks[-2:]] == [None, "stop"]

    rest = expected.removeprefix("I would li")
    assert client.completions.create(**asked, stop=rest[4:9]).choices[0].text == rest[:4]
    short = client.completions.create(**asked | {"max_tokens": 2}, n=2)
    assert [choice.finish_reason for choice in short.choices] == ["length"] * 2
    assert short.usage.completion_tokens == 4


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_completions_honour_the_other_parameters(client, english):
    create = partial(client.completions.create, model="english", prompt="I would li")
    best = create(temperature=0, presence_penalty=0, user="me").choices[0].text
    assert create(extra_body={"top_k": 1}).choices[0].text == best
    *_, last = create(temperature=0, stream=True, stream_options={"include_usage": True})
    assert (last.choices, last.usage) == ([], create(temperature=0).usage)
    penalised = create(prompt="no no no", temperature=0, extra_body={"repetition_penalty": 9})
    assert "no no no" + penalised.choices[0].text == english.generate(
        "no no no", greedy=True, repetition_penalty=9, max_tokens=16
    )

    found = create(prompt="Tea for Жук", echo=True, max_tokens=0, logprobs=2).choices[0].logprobs
    expected = english.token_logprobs("Tea for Жук", end=False)
    assert list(zip(found.tokens, found.token_logprobs, strict=True)) == expected
    assert found.text_offset[found.tokens.index(" for")] == 3
    assert found.top_logprobs[0].items() >= english.next_token_logprobs(k=2).items()
    written = create(temperature=0, logprobs=0).choices[0]
    assert "".join(written.logprobs.tokens) == " li" + written.text


def test_chat_with_a_responder(client):
    create = partial(client.chat.completions.create, model="short")
    messages = [{"role": "user", "content": [{"type": "text", "text": "gn"}]}]
    choice = create(messages=messages, max_tokens=1).choices[0]
    assert (choice.message.content, choice.finish_reason) == ("Night", "stop")
    chunks = [each.choices[0] for each in create(messages=messages, stream=True, stop="ht")]
    assert [each.delta.content for each in chunks if each.delta.content] == ["Nig"]
    assert [each.finish_reason for each in chunks[-2:]] == [None, "stop"]
    with pytest.raises(openai.BadRequestError, match="system message"):
        create(messages=[{"role": "system", "content": "Be brief"}, *messages])
    with pytest.raises(openai.AuthenticationError):
        create(model="assistant", messages=messages)


def test_chat_with_the_assistant_confirms_only_its_own_question_and_rings(tmp_path):
    (tmp_path / "s.yaml").write_text(
        "intents: {Unlock: {data: [{sentences: [unlock it]}], confirm: true, reply: Unlocked.}}"
    )
    env = fake_voice(tmp_path)
    with Server("--sentences", tmp_path / "s.yaml", env=env, command=without("torch")) as server:

        def reply(*turns):
            roles = ["user", "assistant", "user"]
            messages = [{"role": a, "content": b} for a, b in zip(roles, turns, strict=False)]
            answer = server.page.post("/v1/chat/completions", json={"messages": messages})
            return answer.json()["choices"][0]["message"]["content"]

        question = reply("unlock it")
        assert "done nothing" in reply("yes")
        assert reply("unlock it", question, "yes") == "Unlocked."
        assert "done nothing" in reply("unlock it", question, "yes")
        assert reply("set a timer for 1 second") == "Timer set for 1 second."
        until(lambda: "is done" in (tmp_path / "said.txt").read_text())


def test_embeddings(client, english):
    found = client.embeddings.create(model="text-embedding-3-small", input=["a cat", ""])
    expected = english.embed(["a cat", ""])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose([each.embedding for each in found.data], expected, atol=1e-6)
    assert len(client.embeddings.create(model="intents", input="tea").data[0].embedding) == 32


def test_transcriptions(client, tmp_path):
    clip = save_wav(tmp_path / "a.wav", whistled("red blue"))
    create = client.audio.transcriptions.create
    assert create(model="whisper-1", file=clip).text == "Red blue."
    assert create(model="speech", file=clip, response_format="text") == "Red blue.\n"
    words = create(model="speech", file=clip, response_format="verbose_json").words
    assert [word.word for word in words] == ["Red", "blue."]
    create = partial(create, model="speech", file=clip)
    timed = create(response_format="verbose_json", timestamp_granularities=["segment"])
    assert ([each.text for each in timed.segments], timed.words) == ([" Red blue."], None)
    times = f"00:00:{words[0].start:06.3f} --> 00:00:{words[1].end:06.3f}"
    assert create(response_format="vtt") == f"WEBVTT\n\n{times}\nRed blue.\n\n"
    assert create(response_format="srt") == f"1\n{times.replace('.', ',')}\nRed blue.\n\n"
    delta, done = create(stream=True, prompt="blue", temperature=0, language="en")
    assert (delta.delta, done.text) == ("Red blue.", "Red blue.")
    for name, value in {"temperature": 1, "include": ["logprobs"], "language": "fr"}.items():
        with pytest.raises(openai.BadRequestError, match=name):
            create(**{name: value})
    with pytest.raises(openai.BadRequestError, match="is damaged"):
        create(model="speech", file=("a.wav", b"not a recording"))


def test_ownwords_own_routes(server, english, tmp_path):
    found = post(server, "suggest", text="thank y", k=2).json()["suggestions"]
    assert [each["word"] for each in found] == english.suggest("thank y", 2)
    assert post(server, "score", text=["a b", "c"]).json()["logprobs"] == english.score(
        ["a b", "c"]
    )
    scored = post(server, "score", text=" tea", prompt="some", end=False, each_token=True).json()
    following = post(server, "next-token", prompt="some", k=None).json()["logprobs"]
    assert scored == {"logprobs": [following[" tea"]], "tokens": [[[" tea", following[" tea"]]]]}
    assert post(server, "classify", text="dim the lamp").json()["results"][0]["label"] == "lights"
    audio = base64.b64encode(save_wav(tmp_path / "a.wav", whistled("red")).read_bytes()).decode()
    assert post(server, "classify", audio=audio).json()["results"][0]["nearest"] == "red"
    assert post(server, "respond", text=["gn", "ty"]).json()["replies"] == ["Night", "Thanks"]
    paths = server.api.get("/openapi.json").json()["paths"]
    assert "/v1/suggest" in paths
    assert all(path.startswith("/v1/") for path in paths)
    assert server.api.get("/docs").status_code == 404  # it would load scripts from elsewhere


def test_no_request_can_name_a_file(server, tmp_path, model_path):
    clip = str(save_wav(tmp_path / "a.wav", whistled("red")))
    assert post(server, "classify", model="spoken", text=clip).status_code == 404
    assert post(server, "embeddings", model="spoken", input=clip).status_code == 400
    assert post(server, "score", model=str(model_path), text="a").status_code == 404
    assert server.page.get("/page/recordings/..%2Fwords.sqlite").is_client_error
    assert server.api.get("/static/..%2Fapp.py").status_code == 404


@pytest.mark.parametrize(
    ("path", "content", "status", "message"),
    [
        ("suggest", "{", 400, "JSON"),
        ("suggest", '{"text": "a", "k": 0}', 400, "k must be"),
        ("suggest", '{"text": "a", "kk": 3}', 400, "kk: Extra"),
        ("score", r'{"text": "\ud83d"}', 400, "text"),
        ("suggest", f'{{"text": "{"a" * 100_001}"}}', 400, "at most 100000"),
        ("score", " " * 1_000_001, 413, "over 1 MB"),
        ("score", iter([b" " * 600_000] * 2), 413, "over 1 MB"),
        ("completions", '{"frequency_penalty": 1}', 400, "send repetition_penalty"),
        ("completions", '{"top_kk": 1}', 400, "top_kk is not supported"),
        ("completions", '{"best_of": 2}', 400, "best_of is not supported other than as 1"),
        ("completions", '{"stream_options": {"x": 1}}', 400, "stream_options: x is not"),
        ("embeddings", '{"input": [[1, 2]]}', 400, "check_embedding_ctx_length=False"),
        ("audio/speech", '{"input": "a", "instructions": "b"}', 400, "instructions is not"),
        ("chat/completions", '{"messages": [{"role": "user"}], "tools": [1]}', 400, "tools is"),
    ],
    ids=range(14),
)
def test_a_bad_request_is_explained(server, path, content, status, message):
    headers = {"Content-Type": "application/json"}
    answer = server.api.post(f"/v1/{path}", content=content, headers=headers)
    assert answer.status_code == status
    assert message in answer.json()["error"]["message"]
    assert len(answer.text) < 500


def test_a_huge_upload_is_refused_before_it_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        head = "POST /v1/audio/transcriptions HTTP/1.1\r\nHost: localhost\r\n"
        connection.sendall(f"{head}Content-Length: 900000000\r\n\r\n".encode())
        assert b" 413 " in connection.recv(100)


def test_the_api_sees_nothing_personal_by_default(server):
    assert "Zorblat" in server.suggest("call zorb")
    assert "Zorblat" not in post(server, "suggest", text="call zorb").text
    assert post(server, "suggest", text="call zorb", model="personal").status_code == 404
    assert post(server, "learn", text="hello").status_code == 403


def test_another_account_gets_nothing_personal(tmp_path):
    opened = tmp_path / "opened"
    (tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    (tmp_path / "browser").chmod(0o755)
    env = {"BROWSER": str(tmp_path / "browser"), "DISPLAY": ":0"}
    with Server(
        "--share-personal", "-m", DATA / "format-2.ownword", env=env, browser=True
    ) as server:
        assert server.api.get("/").is_success
        assert server.api.get("/page/export").status_code == 401
        for name in (None, "personal", "format-2"):
            assert post(server, "suggest", text="a", model=name).status_code == 401
        assert post(server, "learn", text="hello").status_code == 401
        assert post(server, "suggest", text="a", model="english").is_success

        address, key = (
            until(lambda: opened.exists() and opened.read_text().strip()),
            Person("default").key(),
        )
        assert key not in address  # which any account could read in the list of processes
        for status in (200, 401):
            with httpx.Client(trust_env=False) as browser:
                browser.get(address)
                assert browser.get(f"{server.url}/page/state").status_code == status

        bookmarked = server.page
        server.kill(), server.start()
        assert bookmarked.get("/page/export").is_success
        server.api.headers["Authorization"] = f"Bearer {key}"
        assert post(server, "learn", text="my PIN is 4821").json()["words"] == 0


def test_an_upload_that_is_cut_off_is_no_fault(capfd):
    with Server() as server:
        with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
            key = f"Authorization: Bearer {Person('default').key()}"
            head = f"POST /page/import HTTP/1.1\r\nHost: localhost\r\n{key}\r\n"
            connection.sendall(f"{head}Content-Length: 9000\r\n\r\nPK".encode())
            server.state()
        assert server.state()["writing"] == []
    assert "Traceback" not in capfd.readouterr().err


def test_the_pages_files_have_their_types_whatever_the_system_says():
    wrong = (
        "import mimetypes; [mimetypes.add_type('text/plain', s) for s in ('.css', '.js', '.svg')]"
    )
    with Server(
        command=[sys.executable, "-c", f"{wrong}; from ownword.cli import main; main()"]
    ) as server:
        found = [server.api.get(f"/static/{name}") for name in ("style.css", "main.js", "icon.svg")]
    types = [answer.headers["content-type"].partition(";")[0] for answer in found]
    assert types == ["text/css", "text/javascript", "image/svg+xml"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": STRANGER},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "stranger.example", "Origin": "http://stranger.example"},
        {"Host": "127.0.0.1.stranger.example"},
    ],
)
def test_another_website_can_read_and_change_nothing(server, headers):
    for method, path in [("GET", "/page/export"), ("POST", "/page/learn"), ("GET", "/v1/models")]:
        answer = server.page.request(method, path, headers=headers, json={"text": "Quux"})
        assert answer.status_code == 403
        assert "access-control-allow-origin" not in answer.headers


def test_a_named_origin_is_admitted_to_the_api_alone(server):
    headers = {"Origin": FRIEND, "Sec-Fetch-Site": "cross-site"}
    answer = server.api.get("/v1/models", headers=headers)
    assert answer.is_success
    assert answer.headers["access-control-allow-origin"] == FRIEND
    asking = headers | {"Access-Control-Request-Method": "POST"}
    assert server.api.options("/v1/suggest", headers=asking).is_success
    assert server.page.get("/page/state", headers=headers).status_code == 403


def test_clients_at_once_get_what_each_would_alone(server, english):
    def typist(text):
        found = (post(server, "suggest", text=text[:end]).json() for end in range(10, 25, 3))
        return [[each["word"] for each in answer["suggestions"]] for answer in found]

    texts = sentences(32)
    expected = [[english.suggest(text[:end]) for end in range(10, 25, 3)] for text in texts]
    with ThreadPoolExecutor(32) as pool:
        assert list(pool.map(typist, texts)) == expected


def test_a_token_and_sharing():
    with Server("--share-personal", env={"OWNWORD_TOKEN": "open-sesame"}) as server:
        for path in ("/", "/?token=wrong", "/v1/models", "/page/state", "/static/main.js"):
            assert server.api.get(path).status_code == 401
        server.api.headers["Authorization"] = "Bearer open-sesame"
        assert post(server, "learn", text="Please call Zorblat").status_code == 204
        assert "Zorblat" in post(server, "suggest", text="call zorb").text
        assert "Zorblat" not in post(server, "suggest", text="call zorb", model="english").text
        server.page.patch("/page/settings", json={"learning": False})
        assert post(server, "learn", text="more").status_code == 409


def test_any_address_but_loopback_gets_a_token_and_an_origin_must_be_one(monkeypatch):
    monkeypatch.delenv("OWNWORD_TOKEN", raising=False)
    assert [token_for(address, None, "key") for address in ("127.0.0.1", "::1")] == [None, None]
    assert all(token_for(address, "", "key") == "key" for address in ("0.0.0.0", "::", "192.0.2.1"))
    with pytest.raises(OwnwordError, match="is not an origin"):
        Rules("key", origins=("*",))


def test_a_taken_port_and_a_missing_extra_are_one_line(server, monkeypatch):
    result = run("serve", "--port", server.port)
    assert result.returncode == 2
    assert "may be running already" in result.stderr
    monkeypatch.setattr("conftest.COMMAND", without("fastapi"))
    assert 'pip install "ownword[serve]"' in run("serve").stderr
