"""Chromium, with a microphone that plays a file, and the browser's real rules for sound."""

import shutil
from importlib.resources import files

from playwright.sync_api import expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_AXE = files("axe_playwright_python").joinpath("axe.min.js")
_WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]

expect.set_options(timeout=30_000)


def launch(playwright, heard):
    options = [
        "--autoplay-policy=document-user-activation-required",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={heard}",
        "--disable-quic",
    ]
    return playwright.chromium.launch(executable_path=CHROMIUM, args=options)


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
