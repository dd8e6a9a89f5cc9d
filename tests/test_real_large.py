"""The published large model with the bundled adapters. Run with: pytest -m real_base -n 0"""

import subprocess

import pytest
from browsing import button, open_tab
from playwright.sync_api import expect
from serving import Server, until, without

import ownword

pytestmark = pytest.mark.real_base


@pytest.fixture(scope="module")
def large():
    return ownword.load(large=True)


def test_it_follows_the_conversation(large):
    assert large.suggest("it is in ", 1, after="Where is the Eiffel Tower?") == ["Paris"]
    assert "Yes I do" in large.expand("yid", 1, after="Do you like cats?")
    assert [each.split()[0] for each in large.replies("Do you want some tea?")[:2]] == ["Yes", "No"]
    assert not {"Yes", "No"} & {each.split()[0] for each in large.replies("What is your name?")}


def test_it_keeps_to_the_persons_words(large):
    model = ownword.load(large=True, profile="p")
    model.learn("Please call Zorblat"), model.forget("Paris")
    assert model.suggest("please call ", 1) == ["Zorblat"]
    assert "Paris" not in model.suggest("it is in pa", 20, after="Where is the Eiffel Tower?")
    assert "riluzole" in large.suggest("I need my rilu")


def test_it_needs_no_pytorch_even_to_convert(tmp_path, monkeypatch):
    monkeypatch.setenv("OWNWORD_CACHE", str(tmp_path))
    command = [*without("torch", "transformers"), "expand", "iwtgtb", "--large", "-k1"]
    assert subprocess.check_output(command, text=True) == "I want to go to bed\n"


def test_the_page_fetches_it_when_asked_and_no_key_waits_for_it(visit, tmp_path):
    with Server(env={"OWNWORD_CACHE": str(tmp_path)}) as server:
        page = visit(server)
        button(page, "Download 270 MB").click()
        expect(page.locator("#status")).to_have_text("The large model is ready.", timeout=300_000)
        assert server.ask("suggest", "a new ")["may_improve"]
        page.get_by_label("What they said").fill("Where is the Eiffel Tower?")
        page.keyboard.press("Enter"), page.keyboard.type("it is in ")
        expect(button(page, "Paris")).to_be_visible()
        open_tab(page, "Settings"), page.get_by_role("switch", name="Use the large model").click()
        until(lambda: not server.ask("suggest", "an old ")["may_improve"])
