"""The assistant: its skills, its questions, its actions and its loop."""

import json
import os
import subprocess
import sys
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from conftest import run
from serving import without
from speaking import played, sound_card, tiny_voice
from speech import save_wav
from test_listen import talk
from test_slots import SENTENCES
from test_wake import PHRASE, STORED

import ownword
from ownword import OwnwordError
from ownword.assistant.ears import ListeningAssistant
from ownword.assistant.skills import Skills
from ownword.profile.person import Person

PAINT = """
intents:
  Paint:
    data: [{sentences: ["red {colour}", "red"]}]
    reply: Painted {colour}.
lists: {colour: {values: [blue, green]}}
"""


class Talk:
    """An assistant with a clock that stands still, and with no network unless it is asked for."""

    def __init__(self, sentences=None, *, learns=False, **options):
        self.assistant, self.now = (
            ownword.load_assistant(sentences, **options),
            datetime(2027, 1, 10, 15, 4).timestamp(),
        )
        self.assistant.skills = Skills(lambda: self.now)
        if not learns:
            self.assistant.understanding.network = None

    def __call__(self, text, *others, **how):
        self.events = list(self.assistant.turn(text, others, **how))
        return " ".join(each.text for each in self.events if each.is_spoken)

    def wait(self, seconds):
        self.now += seconds
        return [each.text for each in self.assistant.rings()]

    @property
    def has_acted(self):
        return any(each.event == "intent" for each in self.events)


def sentences(folder, text):
    (folder / "sentences.yaml").write_text(text)
    return folder / "sentences.yaml"


def noting(folder, **parts):
    intent = {"data": [{"sentences": ["note {words}"]}], **parts}
    return sentences(
        folder, json.dumps({"intents": {"Note": intent}, "lists": {"words": {"wildcard": True}}})
    )


def test_the_time_the_date_and_repeat():
    say = Talk()
    assert [say("What time is it, please?"), say("say that again")] == ["It is 3:04 PM."] * 2
    assert say("what's the date") == "It is Sunday, January 10, 2027."
    assert "did not understand" in say("sing")
    assert say("sing", is_addressed=False) == ""


def test_timers_ring_until_they_are_stopped():
    say = Talk()
    assert [say("set a timer"), say("oh, an hour and a half")] == [
        "For how long?",
        "Timer set for 1 hour 30 minutes.",
    ]
    assert [say("set a ten second timer"), say.wait(9)] == ["Timer set for 10 seconds.", []]
    assert say.wait(1) == say.wait(10) == ["Your timer for 10 seconds is done."]
    assert [say("stop"), say.wait(40), say("how long is left")] == [
        "",
        [],
        "1 hour 29 minutes left.",
    ]
    assert [say("cancel the timer"), say.wait(9999)] == ["Timer cancelled.", []]
    assert say("set a timer for 30 hours") == "A timer can run for 1 second to 24 hours."


def test_help_is_called_for_at_once_and_even_if_its_action_fails(tmp_path):
    say = Talk(sentences(tmp_path, "intents: {CallForHelp: {action: {run: [no-such-program]}}}"))
    assert say("Help me!", is_sure=False) == "Help! I need help, please. Sorry, that did not work."
    assert [bool(say.wait(10)), say("stop"), say.wait(10)] == [True, "", []]


def test_a_saved_phrase_is_said_and_a_doubtful_one_waits_for_a_yes():
    person = Person("pat")
    person.phrases.save(["I would like some water."])
    person.phrases.label("I would like some water.", "", "drink")
    say = Talk(profile="pat")
    assert say("say drink") == say("Say I would like some water") == "I would like some water."
    assert say("say I would like some butter") == "I would like some butter"
    assert (
        say("say I wood like sun water", is_sure=False)
        == "Say phrase: I would like some water. Is that right?"
    )
    assert say("yes") == "I would like some water."


@pytest.mark.parametrize(
    "words", ["thank you for coming", "no thank you", "could you open it, please?"]
)
def test_no_word_of_a_phrase_is_skipped(words):
    assert Talk()(f"Please say {words}") == words


def test_a_change_of_mind_within_a_wildcard_is_asked_about(tmp_path):
    assert "Is that right?" in Talk(noting(tmp_path, reply="Noted."))("note milk, no don't")


def test_a_question_outlasts_pardon_and_an_odd_answer_is_confirmed():
    say = Talk(SENTENCES)
    assert say("unlock the door") == say("pardon") == "Shall I unlock the door?"
    assert say("yes") == "The door is unlocked."
    say("turn on the light")
    assert say("I am going to the kitchen") == "Switch light: on, kitchen. Is that right?"
    say("help"), say("unlock the door")
    assert [say("stop"), say.wait(10)] == ["Cancelled.", []]


def test_after_a_ring_other_talk_is_not_kept(base, tmp_path):
    say = Talk(sentences(tmp_path, PAINT))
    ears = ListeningAssistant(say.assistant, base, ownword.load(STORED), lambda _: 1, None)
    say("help")
    for phrase, heard in [("red blue", []), (f"{PHRASE} red blue", ["blue"])]:
        say.now += 10
        assert [each.event for each in ears.feed(talk(0.5))] == ["ring"]
        events = list(ears.feed(talk(1, phrase, 3)))
        assert [each.slots[0].value for each in events if each.event == "intent"] == heard
        assert sum(each.event == "text" for each in events) == len(heard)


def test_it_asks_for_a_missing_slot_and_gives_up_in_the_end():
    say = Talk(SENTENCES)
    assert [say("turn on the lights"), say("in the sitting room please")] == [
        "Which room?",
        "The lounge light is on.",
    ]
    assert [(each.event, each.text) for each in say.events if each.event == "action"] == [
        ("action", "lounge on")
    ]
    assert [say("turn on the lights"), say("not the kitchen")] == ["Which room?"] * 2
    assert "done nothing" in say("the moon")
    assert [say("turn on the lights"), say("never mind")] == ["Which room?", "Cancelled."]
    assert [say("turn on the lights"), say("what time is it")] == ["Which room?", "It is 3:04 PM."]


def test_only_a_sure_and_prompt_yes_confirms():
    say = Talk(SENTENCES)
    for answer, how, seconds in [
        ("no", {}, 0),
        ("yes", {"is_sure": False}, 0),
        ("yes", {}, 60),
        ("yes and no", {}, 0),
    ]:
        assert say("unlock the door") == "Shall I unlock the door?"
        say.wait(seconds), say(answer, **how)
        assert not say.has_acted
    assert [say("unlock the door"), say("Yes."), say("yes", is_addressed=False)][1:] == [
        "The door is unlocked.",
        "",
    ]


def test_a_doubt_counts_only_if_another_reading_means_something_else():
    say, command = Talk(SENTENCES), "turn on the kitchen light"
    assert say(command, "turn on the kitchen lights", is_sure=False) == "The kitchen light is on."
    for other in ["turn off the kitchen light", "don't turn on the kitchen light"]:
        assert say(command, other, is_sure=False) == "Switch light: on, kitchen. Is that right?"
    assert "Is that right?" in say("turn on the kitten like", command, is_sure=False)
    say("don't turn on the kitchen light", command, is_sure=False)
    assert [each.event for each in say.events][1] == "unknown"


def test_other_wordings_are_learnt_once(monkeypatch):
    say = Talk(SENTENCES, learns=True)
    assert say("um put the bedroom lamp on for me") == "The bedroom light is on."
    for text in [
        "don't turn on the kitchen light",
        "lock the door",
        "my sister is coming on Tuesday",
    ]:
        assert "done nothing" in say(text)
    assert say("turn on the garage light") == "Which room?"
    monkeypatch.setattr("ownword.assisting.train_classifier", None)
    assert "Timer set for 5 minutes" in Talk(SENTENCES, learns=True)(
        "I need a timer for five minutes"
    )


def test_what_is_said_reaches_a_program_as_one_argument(tmp_path):
    script = "import sys; print(len(sys.argv), sys.argv[1])"
    say = Talk(
        noting(
            tmp_path, action={"run": [sys.executable, "-c", script, "{words}"]}, reply="{output}"
        )
    )
    assert say("note $(touch x) && {output} > y") == "2 $(touch x) && {output} > y"
    assert [say("note --help"), say.events[2].event] == ["Sorry, that did not work.", "error"]
    assert [path.name for path in tmp_path.iterdir()] == ["sentences.yaml"]


def test_a_request_is_escaped_and_a_failure_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    asked = []

    class Home(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(
                (
                    self.path,
                    self.headers["Key"],
                    json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
                )
            )
            self.send_response(500 if "fail" in self.path else 200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Home) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        action = {
            "url": f"http://127.0.0.1:{server.server_port}/to/{{words}}",
            "headers": {"Key": "k"},
            "json": {"a": ["{words}"]},
        }
        say = Talk(noting(tmp_path, action=action))
        assert [say('note a/b&c="d"e'), say("note fail")] == ["Done.", "Sorry, that did not work."]
        assert "answered 500" in say.events[2].text
        server.shutdown()
    assert asked[0] == ("/to/a%2Fb%26c%3D%22d%22e", "k", {"a": ['a/b&c="d"e']})
    assert [say("note gone"), say("time")] == ["Sorry, that did not work.", "It is 3:04 PM."]


def test_a_responder_can_reply(tmp_path):
    path = Path(__file__).parent / "data/responder-2.ownword"
    assert Talk(noting(tmp_path, responder=str(path)))("note hello") == ownword.load(path).respond(
        "note hello"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "reply: The {room}",
            "reply: The {place}",
            "line 11: no sentence of SwitchLight has a slot called place",
        ),
        ("reply: The door", "replay: The door", "line 24: nothing here is called replay"),
        ('[echo, "{room}", "{state}"]', "echo hello", "line 10: there should be a list"),
        ("[echo, ", "[", "line 9: a slot cannot name the program"),
        ('run: [echo, "{room}", "{state}"]', "url: http://{room}/a", "line 9: a url begins with"),
        ("reply: The door is unlocked.", "responder: lost.ownword", "line 24: cannot read"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(tmp_path, old, new, message):
    with pytest.raises(OwnwordError, match=message):
        ownword.load_assistant(sentences(tmp_path, SENTENCES.read_text().replace(old, new)))


def test_the_command_takes_typed_text_speaks_and_waits_for_a_timer(tmp_path):
    options = ["--text=-", "--voice", tiny_voice(tmp_path)]
    result = run(
        "assistant", *options, stdin="\nset a timer for one second\n", env=sound_card(tmp_path)
    )
    events = [json.loads(line) for line in result.stdout.splitlines()]
    assert [each["event"] for each in events] == ["text", "intent", "reply", "ring"]
    assert (events[1]["intent"], events[1]["slots"][0]["value"]) == ("StartTimer", 1)
    assert len(played(tmp_path)) > 30_000


def test_it_wakes_hears_asks_and_answers(base, tmp_path):
    assistant = Talk(sentences(tmp_path, PAINT)).assistant
    sound = talk(1, f"{PHRASE} red", 3.5, "green", 3.5, "red blue", 2)
    events = list(
        ownword.assist(
            assistant, save_wav(tmp_path / "a.wav", sound), voice=base, wake=ownword.load(STORED)
        )
    )
    assert [each.text for each in events if each.event in ("text", "question", "reply")] == [
        "Red.",
        "Which colour?",
        "Green.",
        "Painted green.",
    ]


def test_a_lost_microphone_is_reported_and_found_again(base, parakeet, tmp_path):
    env = sound_card(tmp_path, talk(1, "red blue", 3))
    arguments = ["assistant", sentences(tmp_path, PAINT), "--silent", "--recogniser", parakeet]
    command = [*without("torch"), *arguments]  # so that no network is trained
    base.base.prepare()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | env) as process:
        events = [json.loads(process.stdout.readline()) for _ in range(7)]
        process.kill()
    assert [each["event"] for each in events] == [
        "text",
        "intent",
        "reply",
        "error",
        "text",
        "intent",
        "reply",
    ]
    assert "microphone cannot be used" in events[3]["text"]
