"""The page in a real browser, and the API under load. These need Chromium and the dev extra."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import time
import wave
from contextlib import contextmanager, suppress
from itertools import cycle, islice

import numpy as np
import psutil
from sequences import rows_of

import ownword
from ownword.audio.files import read_sound
from ownword.audio.mel import RATE

# From the key going down to the first frame after the suggestions for it are in the page.
TIME_KEYS = """() => {
    window.times = [];
    let pressed;
    addEventListener("keydown", (event) => (pressed ??= event.timeStamp), true);
    new MutationObserver(() => {
        const start = pressed;
        pressed = null;
        if (start) requestAnimationFrame(() => times.push(performance.now() - start));
    }).observe(document.getElementById("suggestions"), {subtree: true, attributes: true});
}"""
# From sending the sound that ends a pause to the phrase's text.
TIME_PHRASES = """() => {
    window.times = [];
    let sent;
    const send = fetch;
    window.fetch = (path, ...rest) => {
        if (path.includes("/hear?")) sent = performance.now();
        return send(path, ...rest);
    };
    const note = () => times.push(performance.now() - sent);
    new MutationObserver(note).observe(heard, {childList: true});
}"""


def row(what, times, gigabytes):
    figures = np.percentile(times, [50, 99])
    return {
        "what": what,
        "count": f"{len(times):,}",
        "median ms": f"{figures[0]:.0f}",
        "99th percentile ms": f"{figures[1]:.0f}",
        "GB": f"{gigabytes:.2f}",
    }


def memory(server):
    """Of the server and its workers."""
    total, process = 0, psutil.Process(server.pid)
    for each in [process, *process.children()]:
        with suppress(psutil.NoSuchProcess):
            total += each.memory_info().rss
    return total / 1e9


def typed(page, server, lines, go_on):
    """Ten keys a second. Each line is copied, and so learnt, while the next is typed."""
    page.evaluate("times = []")
    peak = 0
    for line in lines:
        page.keyboard.type(line, delay=100)
        page.locator("#copy").click()
        page.locator("#new-message").click()
        peak = max(peak, memory(server))
        if not go_on():
            break
    return page.evaluate("times"), peak


@contextmanager
def served(*options):
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-m", "ownword", "serve", "--port=0", "--no-browser", *options]
        environment = os.environ | {"OWNWORD_HOME": home}
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=environment
        ) as server:
            try:
                url, _, key = server.stdout.readline().strip().partition("?token=")
                yield server, url, key
            finally:
                server.kill()


def save_wav(path, sound):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((32767 * sound.clip(-1, 1)).astype("<i2").tobytes())
    return path


def page(args):
    from playwright.sync_api import sync_playwright

    lines = iter((args.data / "enron_mobile/simple.txt").read_text("utf-8").splitlines())
    clips = rows_of(args.data / "kathleen/metadata.csv")[:20]
    sounds = [read_sound(args.data / "kathleen" / clip["file_name"], 30) for clip in clips]
    phrase = min(sounds, key=lambda sound: abs(len(sound) - 3.3 * RATE))  # 3 s, and its edges
    heard = save_wav(args.folder / "heard.wav", np.r_[phrase, np.zeros(4 * RATE)])
    options = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-audio-capture={heard}"]
    ownword.load_voice().base.prepare()
    with served() as (server, url, key), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
        page = browser.new_page(permissions=["microphone", "clipboard-write"])
        page.goto(f"{url}?token={key}")
        page.wait_for_selector("#suggestions button:enabled")
        page.evaluate(TIME_KEYS)
        yield row("a key", *typed(page, server, lines, lambda: page.evaluate("times.length") < 500))

        def post(path, content=b"", **query):
            headers = {"Content-Type": "application/octet-stream"}
            answer = page.request.post(
                f"{url}page/{path}", data=content, params=query, headers=headers
            )
            assert answer.ok, answer.text()

        post("transcribe")
        page.click("#listen-tab")
        page.evaluate(TIME_PHRASES)
        page.click("#listen-toggle")
        while len(times := page.evaluate("times")) < 6:
            page.wait_for_timeout(1000)
        yield row("a 3-second phrase", times, memory(server))

        for clip, sound in zip(clips, sounds, strict=True):
            post(
                "recordings", save_wav(args.folder / "a.wav", sound).read_bytes(), text=clip["text"]
            )
        post("writing", (args.data / "writers/chat_c.txt").read_bytes()[:60_000], name="a.txt")
        page.click("#write-tab")
        page.click("#message")
        post("training/train")

        def status():
            return page.request.get(f"{url}page/training").json()

        yield row("a key in training", *typed(page, server, lines, lambda: status()["step"]))
        assert status()["done"] == ["words", "voice"], status()


def crowd(args):
    """32 clients for a minute, each answer compared with the library's for the same text."""
    import httpx2

    english = ownword.load()
    lines = (args.data / "enron_mobile/simple.txt").read_text("utf-8").splitlines()[:320]
    cases = []
    for line in lines:
        text = line[: len(line) // 2]
        written = "".join(islice(english.stream(text, greedy=True), 9))  # it, and 8 tokens
        asking = {"prompt": text, "temperature": 0, "max_tokens": 8, "echo": True}
        cases += [
            ("suggest", {"text": text}, english.suggest(text)),
            ("score", {"text": line}, english.score([line])),
            ("completions", asking, written),
        ]
    read = {
        "suggest": lambda answer: [each["word"] for each in answer["suggestions"]],
        "score": lambda answer: answer["logprobs"],
        "completions": lambda answer: answer["choices"][0]["text"],
    }

    async def client(url, own, seconds, times):
        end = time.monotonic() + seconds
        async with httpx2.AsyncClient(base_url=url, trust_env=False, timeout=30) as connection:
            for path, body, expected in cycle(own):
                start = time.monotonic()
                answer = await connection.post(f"/v1/{path}", json=body)
                times.append(1000 * (time.monotonic() - start))
                assert read[path](answer.raise_for_status().json()) == expected, body
                if start > end:
                    return

    async def all_at_once(url, seconds):
        times = []
        await asyncio.gather(*(client(url, cases[at::32], seconds, times) for at in range(32)))
        return times

    with served() as (server, url, _):
        for start in (0, 20, 40):
            times = asyncio.run(all_at_once(url, 20))
            yield row(f"seconds {start} to {start + 20}", times, memory(server))
