"""A browser on the page, with its real rules for sound. Chromium's microphone plays a file."""

import shutil
from importlib.resources import files

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright
from serving import until

from ownword.audio.mel import RATE

_PROGRAMS = {"chromium": ["chromium", "chromium-browser"], "firefox": ["firefox-esr", "firefox"]}
_AXE = files("axe_playwright_python").joinpath("axe.min.js")
_WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

expect.set_options(timeout=30_000)


chromium_only = pytest.mark.usefixtures("_chromium_only")


def pytest_addoption(parser):
    parser.addoption(
        "--browser", choices=_PROGRAMS, default="chromium", help="for the page's tests"
    )


@pytest.fixture
def _chromium_only(pytestconfig):
    if pytestconfig.option.browser != "chromium":
        pytest.skip("needs Chromium's microphone or its developer tools")


@pytest.fixture(scope="module")
def browser(tmp_path_factory, pytestconfig):
    from speech import save_wav, whistled  # transformers is slow to import

    if not program_of(name := pytestconfig.option.browser):
        pytest.skip(f"needs {name} on the PATH")
    quiet = 0.002 * np.random.default_rng(0).standard_normal(4 * RATE)
    sound = np.r_[quiet[: RATE // 2], whistled("red blue"), quiet]
    with sync_playwright() as playwright:
        yield launch(playwright, save_wav(tmp_path_factory.mktemp("heard") / "a.wav", sound), name)


@pytest.fixture
def visit(browser, pytestconfig):
    """Opens a server's page, and afterwards checks that it asked nothing of anywhere else."""
    context = browser.new_context(viewport={"width": 1024, "height": 768})
    asked, servers, crashes = [], [], []
    context.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))

    def visit(server):
        servers.append(server.url)
        page = context.new_page()
        page.on("pageerror", lambda error: error.name != "Error" and crashes.append(error))
        page.goto(server.address)
        ready = "!!document.querySelector('#suggestions button:enabled')"
        value = Gaze(page).value if pytestconfig.option.browser == "chromium" else page.evaluate
        until(lambda: value(ready))
        return page

    yield visit
    context.close()
    assert all(url.startswith(tuple(servers)) for url in asked)
    assert not crashes


@pytest.fixture
def said(tmp_path):
    return lambda: (tmp_path / "said.txt").read_text("utf-8").splitlines()


def program_of(name):
    return next(filter(None, map(shutil.which, _PROGRAMS[name])), None)


def launch(playwright, heard, name="chromium"):
    if name == "firefox":
        return playwright.firefox.launch(channel="moz-firefox", executable_path=program_of(name))
    options = [
        "--autoplay-policy=document-user-activation-required",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={heard}",
        "--disable-quic",
    ]
    return playwright.chromium.launch(executable_path=program_of(name), args=options)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def violations(page):
    """Of WCAG 2.2 at level AA, as axe-core finds them."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text("utf-8"))
    found = page.evaluate("tags => axe.run({runOnly: tags})", _WCAG)["violations"]
    return [(each["id"], [node["html"] for node in each["nodes"]]) for each in found]


class Switch:
    """It stops the page's clock, so that it never misses."""

    def __init__(self, page):
        self.page, self.presses = page, 0
        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))

    def lit(self):
        expect(lit := self.page.locator(".scanned")).to_have_count(1)
        return lit

    def press(self, key="Space"):
        self.lit()
        self.page.keyboard.press(key)
        self.presses += 1

    def choose(self, target):
        """Its row first, unless it has one to itself."""
        is_alone = False
        while not is_alone:
            for _ in range(200):
                self.lit()
                if target.evaluate("target => !!target.closest('.scanned')"):
                    break
                self.page.clock.run_for(1200)
            else:
                raise AssertionError("the scan never reached it")
            is_alone = self.lit().evaluate("lit => lit.querySelectorAll('button').length < 2")
            self.press()


class Gaze:
    """Looks and never clicks. It avoids Playwright's own scripts, which count as a click."""

    def __init__(self, page):
        self.page, self._tools = page, page.context.new_cdp_session(page)

    def value(self, script):
        asked = {"expression": script, "returnByValue": True}
        return self._tools.send("Runtime.evaluate", asked)["result"].get("value")

    def place_of(self, name):
        return self.value(f"""((r) => [r.x + r.width / 2, r.y + r.height / 2, r.height])(
            [...document.querySelectorAll("button")]
                .find((b) => b.offsetParent && (b.ariaLabel ?? b.textContent) === "{name}")
                .getBoundingClientRect())""")

    def rest_on(self, name, until, most=150):
        """It trembles, and now and then darts off the button. Did `until` come true?"""
        x, y, height = self.place_of(name)
        for moment in range(most):
            self.page.mouse.move(x + moment % 3 * 4, y + height * (moment % 5 == 4))
            self.page.wait_for_timeout(30)
            if self.value(until):
                return True
        return False
