"""Writing in fewer actions: conversation, initials, saved phrases, spacing, switches and gaze."""

import re

import pytest
from browsing import Gaze, Switch, button, chromium_only, open_tab, violations
from conftest import run
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from serving import Server, fake_voice, until

# Plays keys and choices through the rule, as the page does.
PLAY = """async (actions) => {
    const {spaced, typed} = await import("/static/spacing.js");
    let text = "", soft;
    for (const action of actions) {
        if ([...action].length === 1) ({text, soft} = typed(text, action, soft, {}));
        else [text, soft] = [spaced(text, action, "").text, "space"];
    }
    return text;
}"""


@pytest.fixture
def server(tmp_path):
    with Server(env=fake_voice(tmp_path)) as server:
        yield server


def change(server, **chosen):
    assert server.page.patch("/page/settings", json=chosen).is_success


def hear(page, words):
    page.get_by_label("What they said").fill(words)
    button(page, "Add").click()


def stored(home):
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_the_partners_words_give_replies_and_are_kept_nowhere(server, visit, said, home):
    page = visit(server)
    hear(page, "Do you want some tea, Zorblat?")
    expect(page.locator("#they-said")).to_have_text("They said: Do you want some tea, Zorblat?")
    replies = page.locator("#offers button")
    expect(replies).to_have_text(
        [re.compile("^(Yes|Yeah|Sure)"), re.compile("^No"), re.compile(".")]
    )
    reply = replies.nth(1).inner_text()
    replies.nth(1).click()
    expect(page.locator("#message")).to_have_value(reply + " ")
    assert not said()
    button(page, "Speak").click()
    expect(page.locator("#status")).to_have_text("Message learnt.")
    button(page, "New message").click()
    turns = page.evaluate("import('/static/conversation.js').then((it) => it.earlierTurns())")
    assert turns == f"Do you want some tea, Zorblat?\n{reply}"
    until(said), button(page, f"Say again: {reply}").click()
    until(lambda: len(said()) == 2)
    run("forget", reply.split()[0], "--profile", "default")
    expect(button(page, f"Say again: {reply}")).to_be_hidden()
    assert b"Zorblat" not in stored(home)
    assert "Zorblat" not in page.evaluate(
        "JSON.stringify([{...localStorage}, {...sessionStorage}])"
    )


def test_initials_are_expanded_and_a_near_miss_is_mended(server, visit, said):
    server.ask("learn", "I want to go to Brighton")
    page = visit(server)
    message, choices = page.locator("#message"), page.locator("#expansions button")
    page.keyboard.type("Thanks. iwtgtb"), page.keyboard.press("F8")
    expect(choices).to_have_count(6)
    expect(choices.first).to_have_text("I want to go to Brighton")
    assert not violations(page)
    page.keyboard.press("F1")
    expect(message).to_have_value("Thanks. I want to go to Brighton ")
    button(page, "Change Brighton").click(), button(page, "I want to go to bed").click()
    expect(message).to_have_value("Thanks. I want to go to bed ")
    button(page, "Undo").click(), button(page, "Undo").click()
    expect(message).to_have_value("Thanks. iwtgtb")
    button(page, "Expand").click(), button(page, "None of these").click()
    button(page, "Redo").click()
    expect(message).to_have_value("Thanks. I want to go to Brighton ")
    assert not said()


def test_saved_phrases_are_labelled_ordered_and_offered(server, visit):
    address = "12 Mill Lane, Leeds LS1 4AB"
    for text in (address, "Please scratch my nose", "Please sit me up"):
        server.ask("phrases/save", text)
    page = visit(server)
    message, offers = page.locator("#message"), page.locator("#offers")
    open_tab(page, "My data"), button(page, f"Label {address}").click()
    page.get_by_label("Group").fill("About me"), page.get_by_label("Short form").fill("addr")
    button(page, "Save").click(), button(page, "Move up: Please sit me up").click()
    open_tab(page, "Write")
    rows = [f"About me{address}", "Please sit me upPlease scratch my nose"]
    expect(page.locator("#phrases .row")).to_have_text(rows)
    message.click(), page.keyboard.type("please sc"), button(offers, "scratch my nose").click()
    page.keyboard.type("at addr"), button(offers, address).click()
    expect(message).to_have_value(f"please scratch my nose at {address} ")


def test_spaces_and_apostrophes(server, visit):
    page = visit(server)
    message = page.locator("#message")
    for begun, word, more, right in [
        ("my pil", "pills", "?", "my pills? "),
        ("my moth", "mother", "'s", "my mother's"),
        ("I don", "don't", "'t", "I don't"),
        ("Wel", "Well", "...", "Well..."),
        ("Wha", "What", "?!", "What?! "),
        ("Ye", "Yes", ", ok", "Yes, ok"),
        ("I tak", "take", ".5 ml", "I take .5 ml"),
        ("I tak", "take", "2.5 at 7:30", "I take 2.5 at 7:30"),
        ("my pai", "pain", ". 5 mg", "my pain. 5 mg"),
        ("my pai", "pain", ".Ok . dose: .5 ml, .5 IM now", "my pain. Ok. dose: .5 ml, .5 IM now"),
        ("Ye", "Yes", ",.5", "Yes, .5"),
        ("I sai", "said", "'no'", "I said 'no'"),
        ("Hi 😀", "I", "", "Hi 😀 I "),
        ("Ye", "Yes", "im sure i dont its well ", "Yes I'm sure I don't its well "),
    ]:
        message.fill(begun), button(page, word).click(), page.keyboard.type(more)
        expect(message).to_have_value(right)
    message.fill("I"), page.keyboard.type(" cant ")
    expect(message).to_have_value("I can't ")
    page.keyboard.press("Control+z")
    expect(message).to_have_value("I cant ")
    page.keyboard.press("Control+Shift+z")
    expect(message).to_have_value("I can't ")

    message.fill("a glass of wat"), button(page, "water").dblclick(delay=100)
    expect(message).to_have_value("a glass of water ")


def test_the_rule_for_spaces_holds_for_any_keys_and_choices(server, visit):
    page = visit(server)
    actions = st.sampled_from([*"ab ,.?!😀", "water", "my pills"])

    @settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(actions, max_size=10).map(lambda rest: ["Hello", *rest]))
    def holds(made):
        text = page.evaluate(PLAY, made)
        assert text.replace(" ", "") == "".join(made).replace(" ", "")  # only spaces change
        assert not re.search(r"  | [,?!]|\w \.+ \w|[,?!😀]\w", text)
        assert len(re.findall(r"(?<!\S)water(?!\w)", text)) == made.count("water")

    holds()


@pytest.mark.parametrize("size", [(1024, 768), (512, 384), (844, 390), (390, 844)])
def test_the_message_words_and_keys_are_in_view_together(server, visit, size):
    change(server, keyboard=True, dwell=True)
    for number in range(20):
        server.ask("phrases/save", f"Please bring me thing number {number}")
    page = visit(server)
    page.set_viewport_size(dict(zip(["width", "height"], size, strict=True)))
    page.locator("#message").fill("I need my physio")
    expect(button(page, "physiotherapist")).to_be_visible()
    if button(page, "More").is_visible():
        button(page, "More").click()
    button(page, "Please bring me thing number 19").scroll_into_view_if_needed()
    expect(page.locator("#message")).to_be_in_viewport(ratio=0.99)
    if button(page, "More").is_visible():
        button(page, "More").click()
    for part in ("#message", "#suggestions", "#actions", "#keyboard", "header"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    fits = "it => it.getClientRects().length < 2 && it.offsetWidth <= it.parentNode.clientWidth"
    assert page.locator("#suggestions span").evaluate_all(f"all => all.every({fits})")


def test_the_box_follows_the_arrows_and_the_partner_can_be_shown_and_called(server, visit, said):
    change(server, keyboard=True)
    page = visit(server)
    message = page.locator("#message")
    message.fill("\n".join("abcdefghij"))
    button(page, "Move right").click()
    assert message.evaluate("box => box.scrollTop") > 0
    button(page, "Move left").click(click_count=19)
    assert message.evaluate("box => [box.selectionStart, box.scrollTop]") == [0, 0]

    message.fill("<b>Thank you</b>"), button(page, "Show large").click()
    expect(page.locator("#displayed")).to_have_text("<b>Thank you</b>")
    assert page.locator("#displayed").evaluate("p => parseFloat(getComputedStyle(p).fontSize)") > 90
    assert not violations(page)
    button(page, "Close").click()
    page.evaluate("OscillatorNode.prototype.stop = () => (window.hasRung = true), 0")
    button(page, "Call for attention").click()
    until(lambda: page.evaluate("window.hasRung") or said() == ["Excuse me!"])


@pytest.mark.parametrize("layout", ["qwerty", "frequency", "likelihood", "best_first"])
def test_a_scan_withholds_passed_words_and_takes_back_a_choice(server, visit, layout):
    page = visit(server)
    switch, message = Switch(page), page.locator("#message")
    words = page.locator("#suggestions button:visible, #choices .word:visible")
    message.fill("I need to ")
    open_tab(page, "Settings"), page.locator(f"[data-layout={layout}]").click()
    page.get_by_role("switch", name="Scan").click()
    switch.choose(page.get_by_role("tab", name="Write"))
    switch.lit()
    expect(button(page, "go")).to_be_visible()
    switch.choose(button(page, "g")), switch.lit()
    expect(message).to_have_value("I need to g")
    expect(button(page, "go")).to_be_hidden()
    switch.choose(words.first)
    expect(message).to_have_value(re.compile(r"I need to g\w+ $"))
    switch.lit(), switch.choose(button(page, "Delete"))
    expect(message).to_have_value("I need to g")
    switch.lit(), switch.choose(button(page, "Delete")), switch.press(), switch.press()
    expect(message).to_have_value("I need t")


def test_two_switches_a_bounce_filter_and_cues(server, visit, said):
    change(server, scanning=True, stepping=True, keyboard=True, cues=True)
    page = visit(server)
    page.evaluate("speechSynthesis.getVoices = () => [], 0")
    switch = Switch(page)
    page.clock.run_for(20_000)
    expect(page.locator("#suggestions")).to_have_class("scanned")
    switch.press("Space")
    until(lambda: "Q, W, E" in said())
    for key in ("Enter", "Space", "Enter"):
        switch.press(key)
    expect(page.locator("#message")).to_have_value("W")
    page.evaluate("import('/static/state.js').then((it) => it.setSetting('bounce_seconds', 5))")
    page.wait_for_timeout(100), switch.press("Enter"), switch.press("Enter")
    expect(page.locator("#message")).to_have_value("W")


def test_the_partner_neither_presses_the_switch_nor_ends_the_scan(server, visit):
    change(server, scanning=True, stepping=True, scan_layout="likelihood")
    page = visit(server)
    switch = Switch(page)
    page.get_by_label("What they said").press_sequentially("Do you want tea?")
    page.clock.run_for(10_000), page.keyboard.press("Enter")
    expect(page.locator("#they-said")).to_contain_text("Do you want tea?")
    expect(page.locator("#offers")).to_have_class(re.compile("scanned"))
    switch.press("Enter"), switch.press("Enter")
    expect(page.locator("#message")).not_to_have_value("")
    page.evaluate("document.getElementById('show-large').click()"), page.keyboard.press("Escape")
    expect(page.locator("#display")).to_be_hidden()
    expect(page.locator("#choices .scanned")).to_have_count(1)


def test_nothing_changes_under_a_scan(server, visit):
    change(server, scan_layout="qwerty")
    page = visit(server)
    switch = Switch(page)
    open_tab(page, "Settings"), page.get_by_role("switch", name="Scan").click()
    switch.choose(page.get_by_role("tab", name="Write"))
    page.locator("#message").fill("zorb")  # in Firefox this types, and a space would be the switch
    expect(button(page, "I")).to_be_hidden()
    switch.lit(), page.clock.run_for(2000)
    server.ask("learn", "Please call Zorblat")
    with page.expect_response("**/page/suggest"):
        page.evaluate("import('/static/suggestions.js').then((it) => it.suggestAfresh())")
    page.wait_for_timeout(300)
    expect(button(page, "Zorblat")).to_be_hidden()
    until(lambda: page.clock.run_for(1200) or button(page, "Zorblat").is_visible())  # a new round


@chromium_only
@pytest.mark.real_time
def test_nothing_changes_under_a_dwell_and_likely_letters_are_marked(server, visit):
    change(server, dwell=True, keyboard=True, dwell_seconds=5)
    page = visit(server)
    page.locator("#message").fill("Please call ")
    expect(button(page, "me")).to_be_visible()
    assert 0 < page.locator("#keyboard .likely").count() < 8
    assert Gaze(page).rest_on("me", until="!!document.querySelector('.dwelling')")
    with page.expect_response("**/page/suggest"):
        server.ask("learn", "Please call Zorblat")
    page.wait_for_timeout(100)
    expect(button(page, "Zorblat")).to_be_hidden()
    page.mouse.move(500, 150)
    expect(button(page, "Zorblat")).to_be_visible()


def test_the_large_model_is_offered_once(server, visit):
    page = visit(server)
    expect(button(page, "Download 270 MB")).to_be_visible()
    button(page, "No thanks").click()
    until(lambda: server.state()["settings"]["large"] is False)
    page = visit(server)
    expect(button(page, "Download 270 MB")).to_be_hidden()
    open_tab(page, "Settings")
    expect(button(page, "Download 270 MB")).to_be_visible()
    assert not server.workers()
