"""Each tab from start to finish, in a real browser."""

import io
import re
import zipfile

import numpy as np
import pytest
from browsing import Gaze, Switch, button, chromium_only, open_tab, violations
from conftest import run, sentences
from playwright.sync_api import expect
from serving import Server, fake_voice, has_ended, until, without
from speaking import as_if_fetched
from speech import hummed, save_wav, texts, whistled

from ownword.audio.encoding import encoded
from ownword.audio.files import read_sound
from ownword.profile.notes import Notes
from ownword.profile.person import Person

MARKUP = "<img src=x onerror=alert(1)> 😀"
TABS = ["Write", "Listen", "Teach", "Assistant", "My data", "Settings"]


@pytest.fixture
def server(tmp_path, parakeet):
    with Server("--recogniser", parakeet, env=fake_voice(tmp_path)) as server:
        yield server


def test_write(server, visit, said):
    page = visit(server)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    message = page.get_by_label("Message", exact=True)
    expect(message).to_be_focused()
    assert not message.evaluate("field => field.spellcheck")

    page.keyboard.type("😀 a glass of wat")
    place = button(page, "water").bounding_box()
    page.keyboard.type("e")
    assert button(page, "water").bounding_box() == place
    page.keyboard.press(button(page, "water").locator("kbd").get_attribute("data-shortcut"))
    page.keyboard.type(",ple")
    button(page, "please").click()
    expect(message).to_have_value("😀 a glass of water, please ")
    button(page, "Undo").click()
    page.reload()
    expect(message).to_have_value("😀 a glass of water, ple")

    message.fill("a glss of it")
    message.evaluate("field => field.setSelectionRange(4, 4)")
    button(page, "glass").click()
    expect(message).to_have_value("a glass of it")
    page.keyboard.press("Control+z"), page.keyboard.type("a")
    expect(message).to_have_value("a glass of it")

    message.fill("Please call Zorblat")
    button(page, "Speak").click()
    expect(page.locator("#status")).to_have_text("Message learnt.")
    assert until(said) == ["Please call Zorblat"]
    button(page, "Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "Please call Zorblat"
    button(page, "New message").click()
    page.keyboard.type("where is zorb")
    expect(button(page, "Zorblat")).to_be_visible()

    learning = page.get_by_role("switch", name="Learn my words")
    learning.click()
    expect(learning).to_contain_text("Paused")
    message.fill(MARKUP)
    button(page, "Save phrase").click(), button(page, "Copy").click(), learning.click()
    message.press_sequentially(" and more")
    button(page, "New message").click()
    button(page, MARKUP).click()
    expect(message).to_have_value(MARKUP + " ")
    assert Person("default").profile.texts() == ["Please call Zorblat"]


def test_only_what_was_said_is_learnt_and_never_what_was_written_in_a_pause(server, visit, said):
    page, other = visit(server), visit(server)
    status, learning = page.locator("#status"), "Learn my words"

    def say(expected):
        count = len(said())
        button(page, "Speak").click()
        expect(status).to_contain_text(expected)
        until(lambda: len(said()) > count)

    page.keyboard.type("qwzx vbnm"), button(page, "New message").click()
    page.keyboard.type("I need my medcine"), say("Message learnt.")
    for _ in "cine":
        page.keyboard.press("Backspace")
    page.keyboard.type("icine"), say("Message learnt.")
    button(page, "New message").click()
    page.keyboard.type("my PIN is 4821"), say("Left out 4 words in lines that mention a password")

    button(page, "New message").click(), page.get_by_role("switch", name=learning).click()
    expect(other.get_by_role("switch", name=learning)).not_to_be_checked()
    page.keyboard.type("Zorblat is private"), button(page, "New message").click()
    other.get_by_role("switch", name=learning).click()
    expect(page.get_by_role("switch", name=learning)).to_be_checked()
    button(page, "Undo").click(), say("written in a pause")
    assert (said()[-1], Person("default").profile.texts()) == (
        "Zorblat is private",
        ["I need my medicine"],
    )


def test_no_text_is_lost(server, visit):
    server.ask("phrases/save", "Hello")
    page = visit(server)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    message = page.locator("#message")
    page.keyboard.type("I want water"), page.keyboard.press("Control+ArrowLeft")
    page.keyboard.type("col"), button(page, "cold").click()
    expect(message).to_have_value("I want cold water")
    button(page, "Copy").click(), button(page, "New message").click(), button(page, "Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "I want cold water"
    page.reload(), button(page, "Undo").click()
    expect(message).to_have_value("I want cold water")

    message.fill("Tell me"), page.keyboard.press("Control+ArrowLeft")
    page.keyboard.type("so"), button(page, "some").click()
    expect(message).to_have_value("Tell some me")

    button(page, "New message").click()
    others = [
        page.get_by_role("tab", name="Write"),
        page.get_by_role("switch", name="Learn my words"),
    ]
    for pressed in [button(page, "Hello"), button(page, "Speak"), *others]:
        pressed.click(), page.keyboard.type(" a")
    expect(message).to_have_value("Hello a a a a")
    button(page, "Undo").focus(), page.keyboard.type("b c")
    expect(message).to_have_value("Hello a a a ab c")


def test_the_page_follows_the_commands_and_its_settings(server, visit):
    page = visit(server)
    page.keyboard.type("call zorb")
    run("learn", "Please call Zorblat", "--profile", "default")
    expect(button(page, "Zorblat")).to_be_visible()
    run("forget", "Zorblat", "--profile", "default")
    expect(button(page, "Zorblat")).to_be_hidden()
    open_tab(page, "Settings"), page.get_by_role("switch", name="Suggest swear words").click()
    open_tab(page, "Write"), page.keyboard.type(" oh fuc")
    expect(button(page, "fuck")).to_be_visible()


def test_a_bookmark_works_after_a_restart_but_not_in_another_browser(server, visit, browser):
    page = visit(server)
    server.kill(), server.start()
    page.goto(server.url)
    expect(button(page, "I")).to_be_visible()
    with browser.new_context() as stranger:
        (page := stranger.new_page()).goto(server.url)
        expect(page.locator("#problem")).to_contain_text("the address that ownword serve printed")


def test_typing_survives_a_lost_server(server, visit):
    page = visit(server)
    server.kill()
    page.keyboard.type("Call Zorblat")
    expect(page.locator("#lost")).to_contain_text("run “ownword serve” again")
    for name, outcome in [("Speak", "not spoken"), ("Save phrase", "not saved")]:
        button(page, name).click()
        expect(page.locator("#problem")).to_contain_text(outcome)
    button(page, "New message").click()
    page.keyboard.type("is zorb")
    server.start()
    expect(button(page, "Zorblat")).to_be_visible()
    expect(page.locator("#lost")).to_be_empty()
    expect(page.locator("#message")).to_have_value("is zorb")


def test_only_a_voice_on_the_device_is_used(server, visit, said):
    page = visit(server)
    page.evaluate("""() => {
        window.voices = [{name: "Far", localService: false, default: true, lang: "en"}];
        window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
        speechSynthesis.getVoices = () => voices;
        speechSynthesis.speak = (said) => { window.used = said.voice.name; said.onend(); };
    }""")
    page.keyboard.type("one")
    button(page, "Speak").click()
    assert until(said) == ["one"]
    assert (
        page.evaluate("voices.push({name: 'Near', localService: true, lang: 'en'}), window.used")
        is None
    )
    button(page, "Speak").click()
    assert (page.evaluate("used"), said()) == ("Near", ["one"])


@pytest.mark.real_time
def test_safari_speaks_english_and_never_hangs(server, visit, said):
    page = visit(server)
    page.evaluate("""() => {
        const voice = (voiceURI, lang) => ({voiceURI, lang, localService: true, default: true});
        speechSynthesis.getVoices = () => [
            voice("com.apple.voice.compact.ar-001.Maged", "ar-001"),
            voice("com.apple.speech.synthesis.voice.Albert", "en-US"),
            voice("com.apple.voice.compact.en-US.Samantha", "en-US"),
        ];
        window.SpeechSynthesisUtterance = class {};
        speechSynthesis.speak = (said) => { window.used = said.voice.voiceURI; };  // and no event
    }""")
    page.keyboard.type("one"), button(page, "Speak").click()
    assert (until(said), page.evaluate("used").endswith("Samantha")) == (["one"], True)
    expect(button(page, "Speak")).to_be_visible()


@chromium_only
@pytest.mark.real_time
def test_dwell_alone_writes_speaks_rests_and_reaches_every_tab_after_a_restart(server, visit, said):
    server.page.patch(
        "/page/settings", json={"dwell": True, "keyboard": True, "dwell_seconds": 0.4}
    )
    server.kill(), server.start()
    gaze = Gaze(visit(server))
    # The browser is told of a voice, so that it is asked first and refuses by its own rules.
    gaze.value("""
        speechSynthesis.getVoices = () => [{localService: true, default: true, lang: "en"}];
        Object.defineProperty(SpeechSynthesisUtterance.prototype, "voice", {set() {
            this.addEventListener("error", (event) => (window.refusal = event.error));
        }}), 0""")
    assert gaze.rest_on("H", until="message.value === 'H'")
    assert gaze.rest_on("m", until="message.value === 'Hmm'")
    assert gaze.rest_on("Speak", until="!!document.querySelector('#status').textContent")
    assert (until(said), gaze.value("refusal")) == (["Hmm"], "not-allowed")
    assert gaze.rest_on("Rest", until="rest.ariaPressed === 'true'")
    assert not gaze.rest_on("a", until="message.value !== 'Hmm'", most=25)
    assert gaze.rest_on("Rest", until="rest.ariaPressed === 'false'")
    for name in TABS[1:]:
        assert gaze.rest_on(name, until=f"document.title.startsWith('{name}')")
    assert gaze.rest_on("Press by dwelling", until="notices.textContent.includes('shut out')")
    assert gaze.rest_on("Scroll down", until="panels.scrollTop > 0")
    assert gaze.value("navigator.userActivation.hasBeenActive") is False


@chromium_only
@pytest.mark.real_time
def test_one_switch_types_changes_tab_and_records(server, visit):
    page = visit(server)
    open_tab(page, "Settings")
    choose = Switch(page).choose
    page.get_by_role("switch", name="Scan").click()
    choose(page.get_by_role("tab", name="Write"))
    choose(button(page, "W"))
    choose(button(page, "Who"))
    expect(page.locator("#message")).to_have_value("Who ")
    expect(page.locator("#message")).to_be_focused()
    page.context.grant_permissions(["microphone"])
    choose(page.get_by_role("tab", name="Teach"))
    expect(page.locator("#prompt")).not_to_have_value("")
    choose(button(page, "Record"))
    page.wait_for_selector("#record.live")
    until(lambda: page.locator("#teach-level").evaluate("meter => meter.value"))
    page.clock.run_for(5000)
    page.keyboard.press("Space")
    expect(page.locator("#notices")).to_contain_text(re.compile("Saved|Not saved"))
    page.keyboard.press("Escape")
    expect(page.locator(".scanned")).to_have_count(0)


@chromium_only
@pytest.mark.real_time
def test_listen(server, visit, said, base):
    page = visit(server)
    open_tab(page, "Listen")
    page.context.grant_permissions([])  # which refuses all
    button(page, "Listen").click()
    expect(page.locator("#problem")).to_contain_text("microphone is blocked; allow it")
    page.context.grant_permissions(["microphone"])
    button(page, "Shorter").click(), button(page, "Shorter").click()
    expect(page.locator("#listen output")).to_have_text("0.8 s")

    button(page, "Listen").click()
    first = page.locator("#transcript li").last
    expect(page.locator("#partial")).to_contain_text("Red")
    expect(first.locator("textarea")).to_have_value("Red blue.")
    button(page, "Stop listening").click()
    button(first, "Repeat").click()
    assert until(said) == ["Red blue."]
    expect(button(first, "Keep to learn from")).to_be_visible()
    first.locator("textarea").fill("Red black.")
    assert not violations(page)
    button(first, "Keep to learn from").click()
    expect(page.locator("#status")).to_contain_text("Kept.")
    (item,) = Person("default").recordings.kept()
    assert (item.caption, base.transcribe(Person("default").clips()[0].audio)) == (
        "Red black.",
        "Red blue.",
    )

    count = page.locator("#transcript li").count()
    button(page, "Hold to talk").click(delay=2600)
    expect(page.locator("#transcript li")).to_have_count(count + 1)
    expect(page.locator("#transcript textarea").first).to_have_value("Red blue.")
    page.reload()
    expect(page.locator("#transcript textarea").last).to_have_value("Red black.")


@chromium_only
@pytest.mark.real_time
def test_listening_to_them_hears_one_phrase(server, visit):
    page = visit(server)
    page.context.grant_permissions(["microphone"])
    button(page, "Listen to them").click()
    expect(page.locator("#they-said")).to_have_text(re.compile("They said: .*blue"))
    expect(button(page, "Listen to them")).to_be_visible()
    assert not Person("default").recordings.items()


def test_the_page_speaks_naturally_or_from_the_bank(visit, tmp_path, said):
    (
        save_wav(tmp_path / "old/I love you.wav", hummed(0.5)),
        save_wav(tmp_path / "old/001.wav", hummed(1)),
    )
    with Server(env=fake_voice(tmp_path) | as_if_fetched(tmp_path / "cache")) as server:
        page = visit(server)
        page.evaluate("""() => {
            const start = AudioBufferSourceNode.prototype.start;
            window.seconds = 0;
            AudioBufferSourceNode.prototype.start = function (when) {
                seconds += this.buffer.duration;
                start.call(this, when);
            };
        }""")

        def seconds_of(text):
            open_tab(page, "Write"), page.evaluate("seconds = 0")
            page.locator("#message").fill(text), button(page, "Speak").click()
            until(lambda: page.evaluate("seconds && speak.textContent === 'Speak'"))
            return page.evaluate("seconds")

        usual = seconds_of("Ng")
        open_tab(page, "Settings"), button(page, "Faster").click()
        page.get_by_label("Say the name").fill("Ng")
        page.get_by_label("as if spelt").fill("a much longer name than that")
        button(page, "Add the name").click()
        expect(button(page, "Remove Ng")).to_be_visible()
        assert not violations(page)
        assert seconds_of("Ng") > 2 * usual
        open_tab(page, "Teach"), page.locator("#bank-files").set_input_files(tmp_path / "old")
        expect(page.locator("#not-banked")).to_contain_text(re.compile("^001.wav has no text"))
        assert (seconds_of("i love you"), said()) == (pytest.approx(1.1, abs=0.15), [])


def test_a_doubtful_phrase_is_marked_and_corrected_with_one_press(server, visit, said):
    page = visit(server)
    open_tab(page, "Listen"), page.get_by_role("switch", name="Repeat automatically").click()
    heard = {"event": "text", "text": "I want <b>tea", "doubtful": [2], "alternatives": [MARKUP]}
    page.evaluate(
        "async (heard) => (await import('/static/transcript.js')).addPhrase(heard)", heard
    )
    expect(page.locator("#transcript mark")).to_have_text("<b>tea")
    expect(page.locator("#status")).to_contain_text("may be misheard")
    assert (violations(page), said()) == ([], [])
    button(page, f"Change to: {MARKUP}").click()
    expect(page.locator("#transcript textarea")).to_have_value(MARKUP)
    assert until(said) == [MARKUP]
    button(page, "Remove").click()
    assert not page.evaluate("async () => (await import('/static/transcript.js')).repeatLatest()")
    page.reload()
    expect(page.locator("#transcript li")).to_have_count(0)


def test_training_says_what_was_lost_and_what_is_paying(server, visit, tmp_path):
    person = Person("default")
    for seed, text in enumerate(texts(4)):
        wav = save_wav(tmp_path / "a.wav", whistled(text, seed=seed)).read_bytes()
        person.recordings.add(wav, text)
    server.ask("training/train"), until(server.workers), server.kill(), server.start()
    page = visit(server)
    open_tab(page, "Teach")
    expect(page.locator("#training-problems")).to_contain_text("cut off when ownword stopped")
    open_tab(page, "Listen"), button(page, "Learn what I kept").click()
    expect(page.locator("#status")).to_contain_text("Learnt your corrections.", timeout=120_000)
    expect(button(page, "Learn what I kept")).to_be_hidden()
    expect(page.locator("#training-problems")).not_to_contain_text("cut off")
    expect(page.locator("#models")).to_contain_text(re.compile(r"model 1, .*\d{4}.*4 corrections"))
    with Notes(person.models.folder / "in-use.json", person.lock).changing() as notes:
        notes["voice"]["versions"][0]["outcome"] |= {
            "words": 50,
            "before": 8,
            "after": 8,
            "previous": 20,
        }
    expect(page.locator("#models")).to_contain_text(re.compile("did not help.*20.0%.*is paying"))


@chromium_only
@pytest.mark.real_time
def test_teach(server, visit, tmp_path):
    person = Person("default")
    for seed, text in enumerate(texts(4)):
        person.recordings.add(
            save_wav(tmp_path / "a.wav", whistled(text, seed=seed)).read_bytes(), text
        )
    page = visit(server)
    page.context.grant_permissions(["microphone"])
    open_tab(page, "Teach")
    (tmp_path / "chat.txt").write_text("1/2/26, 9:00 - Ana: Hello\n1/2/26, 9:01 - Bo: Hi\n" * 2)
    page.locator("#writing-files").set_input_files(tmp_path / "chat.txt")
    button(page, "Ana").click()
    expect(page.locator("#added")).to_contain_text(
        "Kept 2 words. Left out 2 words by other people."
    )
    prompt, status = page.get_by_label("Read this aloud"), page.locator("#status")

    def record(name, milliseconds):
        button(page, name).click()
        page.wait_for_function("() => document.querySelector('#teach-level').value > 0.6")
        page.wait_for_timeout(milliseconds)
        button(page, "Stop").click()
        expect(status).to_contain_text("Saved.")

    expect(prompt).to_have_value("Yes, please.")
    button(page, "Record").dblclick(delay=100)
    page.wait_for_function("() => document.querySelector('#teach-level').value > 0.6")
    button(page, "Stop").click(delay=900)
    expect(status).to_contain_text("Saved.")
    page.wait_for_timeout(600), record("Record again", 1300)
    button(page, "Play back").click()
    takes = [item for item in person.recordings.items() if item.caption == "Yes, please."]
    assert sorted(item.is_deleted for item in takes) == [False, True]
    assert np.abs(read_sound(person.recordings.path(takes[0].id), 30)).max() > 0.05
    page.reload()
    expect(prompt).to_have_value("No, thank you.")
    button(page, "Record").click()
    expect(status).to_contain_text("Recording.")
    page.wait_for_function("() => document.querySelector('#teach-level').value > 0.6")
    server.kill()
    button(page, "Stop").click(delay=900)
    expect(page.locator("#unsaved")).to_be_visible()
    server.start()
    until(lambda: "No, thank you." in [item.caption for item in person.recordings.kept()])

    (tmp_path / "diary.txt").write_text("\n".join(sentences(150)), "utf-16")
    page.locator("#writing-files").set_input_files(tmp_path / "diary.txt")
    expect(status).to_contain_text(re.compile(r"Added [\d,]+ words"))
    server.ask("transcribe", b"")
    (recogniser,) = server.workers()
    button(page, "Train").click()
    button(page, "Cancel").click()
    expect(status).to_have_text("Cancelled.")
    assert has_ended(recogniser)
    assert not person.models.current("words")

    before = server.suggest("The badgers ")
    button(page, "Train").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    open_tab(page, "Write")
    page.locator("#message").fill("thank y")
    expect(button(page, "you")).to_be_visible()
    open_tab(page, "Teach")
    assert server.trained()["training"]["done"] == ["words", "voice"]
    figures = r": [\d.]+% before training, [\d.]+% after"
    expect(page.locator("#models")).to_contain_text(
        re.compile(f"saved{figures}.*misheard{figures}")
    )
    assert not violations(page)
    assert set(server.suggest("The badgers ")[:2]) == {"like", "see"}
    button(page, "Use the previous model of your words").click()
    expect(button(page, "Use the newer model of your words")).to_be_visible()
    assert server.suggest("The badgers ") == before


@chromium_only
def test_the_assistant_learns_a_wake_word_and_shows_what_it_understood(
    tmp_path, parakeet, visit, said
):
    (sentences := tmp_path / "a.yaml").write_text(
        "intents: {Paint: {data: [{sentences: ['{colour}']}], reply: 'Painted <b>{colour}</b>.'}}\n"
        "lists: {colour: {values: [blue]}}"
    )
    with Server(
        "--recogniser", parakeet, "--sentences", sentences, env=fake_voice(tmp_path)
    ) as server:
        page = visit(server)
        page.context.grant_permissions(["microphone"])
        open_tab(page, "Assistant")
        page.get_by_label("The phrase, or a name for the sound").fill("red")
        expect(button(page, "Learn the wake word")).to_be_disabled()
        (
            button(page, "Record a take").click(),
            page.wait_for_timeout(2000),
            button(page, "Stop").click(),
        )
        expect(page.locator("#wake-takes")).to_contain_text("1 take so far")
        server.ask(f"wake/{server.state()['wake'][0]['id']}/delete"), server.ask("erase-deleted")
        for seed in range(3):
            server.ask("wake", encoded(whistled("red", seed=seed), 16_000), text="red")
        button(page, "Learn the wake word").click()
        expect(page.locator("#status")).to_have_text("Learnt your wake word.", timeout=300_000)

        button(page, "Switch on").click()  # the microphone says "red blue", over and over
        understood = "”Understood: Paint, colour = blue. Said: “Painted <b>blue</b>.”"
        expect(page.locator("#exchanges")).to_contain_text(understood, timeout=300_000)
        until(lambda: "Painted <b>blue</b>." in said())
        server.workers()[0].kill()
        expect(page.locator("#assistant-doing")).to_contain_text("Cut off")
        expect(page.locator("#assistant-doing")).to_contain_text("wake word", timeout=120_000)
        button(page, "Switch off").click()

        exported = zipfile.ZipFile(io.BytesIO(server.page.get("/page/export").content)).namelist()
        assert (
            sum(name.startswith("wake/") for name in exported),
            "models/wake.ownword" in exported,
        ) == (6, True)
        server.ask(f"wake/{server.state()['wake'][0]['id']}/delete"), server.ask("erase-deleted")
        assert not list(Person("default").models.folder.glob("wake-*"))


def test_my_data(server, visit, tmp_path):
    wav = save_wav(tmp_path / "a.wav", whistled("red blue green")).read_bytes()
    server.ask("recordings", wav, text=MARKUP), server.ask("learn", "Please call Zorblat")
    page = visit(server)
    open_tab(page, "My data")
    button(page, "Forget Zorblat").dblclick(delay=300)
    expect(button(page, "Restore zorblat")).to_be_visible()
    assert server.state()["banned"] == ["zorblat"]
    assert "Zorblat" not in server.suggest("call zorb")
    button(page, "Restore zorblat").click()
    expect(button(page, "Forget Zorblat")).to_be_visible()
    assert server.suggest("Please call ")[0] == "Zorblat"
    button(page, f"Delete {MARKUP}").click()
    expect(page.locator("#recordings .moved")).to_contain_text("Deleted")
    assert not violations(page)
    button(page, f"Restore {MARKUP}").click()
    with page.expect_response(re.compile("/page/recordings/[^/]+$")) as played:
        button(page, f"Play {MARKUP}").click()
    assert played.value.ok

    with page.expect_download() as download:
        button(page, "Export everything").click()
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    assert [archive.read(name) for name in archive.namelist() if name.endswith(".wav")] == [wav]
    button(page, f"Delete {MARKUP}").click()
    button(page, "Delete Please call Zorblat").click()
    page.get_by_label("Find a word").fill("toile"), button(page, "Forget toilet").click()
    button(page, "Erase them…").click()
    button(page, "Erase 3 items for ever").click()
    expect(page.locator("#deleted")).to_have_text("None.")
    expect(page.locator("#data")).not_to_contain_text(re.compile("toilet|Zorblat"))
    page.get_by_label("Find a word").fill("toilet"), button(page, "Restore toilet").click()
    until(lambda: "toilet" in server.suggest("I need the toi"))
    page.locator("#import-file").set_input_files(download.value.path())
    expect(page.locator("#status")).to_contain_text("Imported 1 recording")
    expect(page.locator("#recordings")).to_contain_text(MARKUP)


def test_what_is_missing_is_named_and_nothing_is_fetched_unasked(visit):
    with Server(command=without("torch", "av")) as server:
        page = visit(server)
        open_tab(page, "Teach")
        for extra in ("listen", "voice"):
            callout = page.locator(f"#teach [data-extra={extra}]")
            expect(callout).to_contain_text(f'pip install "ownword[{extra}]"')
        expect(button(page, "Train")).to_be_disabled()
    with Server() as server:
        page = visit(server)
        open_tab(page, "Listen")
        expect(button(page, "Download 2.5 GB")).to_be_visible()
        assert not violations(page)
        assert server.page.post("/page/transcribe").status_code == 409
        assert not server.workers()


@pytest.mark.parametrize(
    ("scheme", "size"),
    [("light", (1024, 768)), ("dark", (768, 1024)), ("light", (512, 384))],  # the last is at 200%
)
def test_every_tab_is_accessible_by_keyboard_and_fits_its_width(server, visit, scheme, size):
    server.page.patch("/page/settings", json={"keyboard": True})
    server.ask("phrases/save", "I need some help, please.")
    page = visit(server)
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size(dict(zip(["width", "height"], size, strict=True)))
    page.get_by_role("tab", name="Write").focus()
    for name in TABS:
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
        assert not violations(page)
        assert page.evaluate("[document.body, panels].every(p => p.scrollWidth <= p.clientWidth)")
        page.keyboard.press("ArrowRight")
    page.evaluate("document.body.append(document.createElement('button'))")
    assert [rule for rule, _ in violations(page)] == ["button-name"]  # so the check does look
