"""A real `ownword serve`, on a free port of this computer."""

import os
import subprocess
import sys
import time

import httpx2 as httpx
import psutil
from conftest import COMMAND


class Server:
    def __init__(self, *arguments, env=None, command=COMMAND, browser=False):
        self.command = [*command, "serve", *["--no-browser"] * (not browser), *map(str, arguments)]
        self.env, self.port = os.environ | (env or {}), 0
        self.start()

    def start(self):
        """On the same port as before, if there was one."""
        command = [*self.command, f"--port={self.port}"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=self.env)
        with self.process.stdout as output:
            self.address = output.readline().strip()
        self.url = self.address.partition("/?")[0].rstrip("/")
        self.port = int(self.url.rpartition(":")[2])
        options = {"base_url": self.url, "timeout": 120, "trust_env": False}
        self.api, self.page = httpx.Client(**options), httpx.Client(**options)
        self.page.get(self.address)  # for the cookie

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def ask(self, path, body=None, **query):
        """As the page does."""
        if isinstance(body, bytes):
            headers = {"Content-Type": "application/octet-stream"}
            answer = self.page.post(f"/page/{path}", content=body, params=query, headers=headers)
        else:
            answer = self.page.post(f"/page/{path}", json={"text": body or ""})
        assert answer.is_success, answer.text
        return answer.json()

    def state(self):
        return self.page.get("/page/state").json()

    def suggest(self, text):
        return [each["word"] for each in self.ask("suggest", text)["suggestions"]]

    def trained(self):
        until(lambda: not self.state()["training"]["step"])
        return self.state()

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def without(*modules):
    """The command, as if these were not installed."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({modules}))"
    return [sys.executable, "-c", f"{hide}; from ownword.cli import main; main()"]


def fake_voice(folder):
    """An environment in which the system voice writes to `said.txt`."""
    for name in ("espeak-ng", "say"):
        (folder / name).write_text(f"#!/bin/sh\n(cat; echo) >> '{folder}/said.txt'\n")
        (folder / name).chmod(0o755)
    (folder / "said.txt").touch()
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
