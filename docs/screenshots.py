"""Take the manual's pictures of the page, by setting it up from an empty profile.

    python docs/screenshots.py

It needs Chromium, the `dev` extra and the speech recogniser, and takes about a minute.
"""

import csv
import os
import shutil
import subprocess
import sys
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

IMAGES = Path(__file__).with_name("images")
EXAMPLES = Path(__file__).parent.parent / "examples"


def set_up(page):
    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).click()

    def picture(name, height):
        page.set_viewport_size({"width": 1000, "height": height})
        page.mouse.move(0, 0)
        page.wait_for_timeout(500)
        page.screenshot(path=IMAGES / f"{name}.png")

    press("Settings", "tab")
    picture("settings", 800)

    with (EXAMPLES / "recordings/metadata.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            page.request.post(
                page.url.partition("#")[0] + "page/recordings",
                params={"text": row["text"]},
                headers={"Content-Type": "application/octet-stream"},
                data=(EXAMPLES / "recordings" / row["file_name"]).read_bytes(),
                fail_on_status_code=True,
            )
    press("Teach", "tab")
    page.set_input_files("#writing-files", EXAMPLES / "notes.txt")
    expect(page.locator("#added")).to_contain_text("Kept")
    press("Train")
    expect(page.locator("#status")).to_contain_text("Learnt your", timeout=300_000)
    picture("teach", 1030)

    press("Listen", "tab")
    press("Listen")
    expect(page.locator("#heard")).not_to_be_empty(timeout=60_000)
    press("Stop listening")
    picture("listen", 440)

    press("Write", "tab")
    for phrase in ("Give me a moment, I am still typing.", "Thank you."):
        page.fill("#message", phrase)
        press("Save phrase")
        expect(page.locator("#phrases")).to_contain_text(phrase)
    press("No thanks")
    press("Keyboard")
    page.fill("#message", "Please could you move the p")
    picture("write", 780)


def with_a_pause(recording, path):
    with wave.open(str(recording)) as source, wave.open(str(path), "wb") as copy:
        copy.setparams(source.getparams())
        second = bytes(2 * source.getframerate())
        copy.writeframes(second + source.readframes(source.getnframes()) + 60 * second)
    return path


if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        command = [sys.executable, "-m", "ownword", "serve", "--no-browser", "--port=0"]
        environment = os.environ | {"OWNWORD_HOME": folder}
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment)
        heard = with_a_pause(EXAMPLES / "hello.wav", Path(folder, "heard.wav"))
        microphone = [
            "--use-fake-device-for-media-stream",
            f"--use-file-for-fake-audio-capture={heard}",
        ]
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=microphone
        )
        try:
            page = browser.new_context(permissions=["microphone"]).new_page()
            page.goto(server.stdout.readline())
            expect(page.locator("#suggestions button").first).to_be_enabled()
            set_up(page)
        finally:
            server.kill()
