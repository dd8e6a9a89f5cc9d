"""Installing, launching and checking, as a carer would."""

import configparser
import json
import plistlib
import shlex
import subprocess
import sys
from types import SimpleNamespace

import httpx2 as httpx
import numpy as np
import pytest
from conftest import run
from serving import Server, until

from ownword import installation
from ownword.desktop import doctor
from ownword.desktop.launcher import Launcher
from ownword.profile.person import Person

AWKWARD = 'Zoë\'s 100% $HOME `x` "y" \\z'


@pytest.fixture
def account(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    return lambda: sorted(str(each.relative_to(tmp_path)) for each in tmp_path.rglob("*ownword.*"))


def command_in(entry):
    """Undoes the three layers of escapes that the specification sets out."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(entry, "utf-8")
    line = parser["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    return subprocess.check_output(["sh", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()


def test_the_launcher_opens_the_same_profile_and_can_be_undone(account, tmp_path, monkeypatch):
    monkeypatch.setenv("OWNWORD_HOME", str(tmp_path / AWKWARD))
    entry = ".local/share/applications/ownword.desktop"
    assert run("install", "--at-login", "--profile", "Ann Lee").returncode == 0
    assert account() == [".config/autostart/ownword.desktop", entry]
    command = command_in(tmp_path / entry)
    assert command[-2:] == ["serve", "--profile=Ann Lee"]
    assert subprocess.check_output([*command[:4], "echo", "a b"]) == b"a b\n"
    with Server(command[-1], command=command[4:-2], env={"OWNWORD_HOME": ""}) as server:
        assert server.address.endswith(Person("Ann Lee").key())
    run("install")
    assert account() == [entry]
    assert "cannot name a profile" in run("install", "--profile", "../x").stderr
    assert "Removed" in run("install", "--undo").stderr
    assert not account()
    assert (tmp_path / AWKWARD / "profiles").exists()


def test_the_other_systems_get_their_own_files(account, monkeypatch):
    monkeypatch.setenv("OWNWORD_HOME", "/100% Zoë's")
    monkeypatch.setattr(sys, "platform", "darwin")
    script, agent = Launcher.of(["--profile=Ann Lee"]).install(at_login=True)
    words = shlex.split(script.read_text("utf-8").splitlines()[1])
    assert {"OWNWORD_HOME=/100% Zoë's", sys.executable, "--profile=Ann Lee"} <= set(words)
    assert plistlib.loads(agent.read_bytes())["ProgramArguments"] == ["/usr/bin/open", str(script)]
    Launcher.of([]).uninstall()
    monkeypatch.setattr(sys, "platform", "win32")
    batch, startup = Launcher.of([]).install(at_login=True)
    assert startup.parent == batch.parent / "Startup"
    assert 'set "OWNWORD_HOME=/100%% Zoë\'s"\r\n'.encode() in batch.read_bytes()
    Launcher.of([]).uninstall()
    assert not account()


def test_a_second_start_opens_the_running_page(tmp_path):
    (tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened\n')
    (tmp_path / "browser").chmod(0o755)
    env = {"BROWSER": str(tmp_path / "browser"), "DISPLAY": ":0"}
    with Server() as server:
        again = run("serve", "--port", server.port, env=env)
        assert (again.returncode, again.stdout.strip()) == (0, server.address)
        address = until(lambda: (tmp_path / "opened").read_text().strip())
        assert Person("default").key() not in address
        with httpx.Client(trust_env=False) as browser:
            browser.get(address)
            assert browser.get(f"{server.url}/page/state").is_success
        assert server.api.post("/page/ticket").status_code == 401
        assert "other options" in run("serve", "--port", server.port, "--share-personal").stderr
        server.kill(), server.start()  # what a killed one left behind does not count
        assert server.state()


@pytest.mark.parametrize(
    ("receipt", "has_gpu", "expected"),
    [
        ("uv-receipt.toml", False, "--torch-backend auto"),
        ("pipx_metadata.json", False, '--pip-args="--extra-index-url'),
        ("pyvenv.cfg", False, 'pip install "ownword[voice]" --extra-index-url'),
        ("pyvenv.cfg", True, 'pip install "ownword[voice]"\n'),
    ],
)
def test_adding_training_brings_no_needless_cuda(tmp_path, monkeypatch, receipt, has_gpu, expected):
    (tmp_path / receipt).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(installation.shutil, "which", lambda _: has_gpu)
    command = installation.command_to_add("voice")
    assert expected in command + "\n"
    assert "pip install" in command or "serve,sklearn,speak,train,voice] @ file:" in command


@pytest.fixture
def examined(monkeypatch, tmp_path):
    """A sound computer with nothing downloaded, whose parts a test can spoil."""
    monkeypatch.setenv("OWNWORD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(doctor, "check_reachable", lambda _: None)
    monkeypatch.setattr(doctor, "play", lambda *_: None)

    def examined(level=0.01, memory=16, disk=100):
        sizes = SimpleNamespace(total=memory << 30, available=memory << 29, free=disk << 30)
        monkeypatch.setattr(doctor, "microphone", lambda: iter([np.full(640, level)] * 99))
        monkeypatch.setattr(doctor.psutil, "virtual_memory", lambda: sizes)
        monkeypatch.setattr(doctor.shutil, "disk_usage", lambda _: sizes)
        return {each.part: each for each in doctor.findings() if each.state != "ok"}

    return examined


def test_the_doctor_names_each_fault_with_a_remedy(examined, tmp_path):
    assert {each.state for each in examined().values()} == {"note"}
    assert "Download 2.5 GB" in examined()["recogniser"].remedy
    assert "unmute" in examined(level=0)["microphone"].remedy
    assert [examined(memory=size)["memory"].state for size in (2, 4)] == ["problem", "note"]
    assert "4 GB" in examined(disk=3)["disk"].remedy
    assert not list(tmp_path.iterdir())
    (damaged := doctor.BaseRecogniser.find(None)._path).parent.mkdir()
    damaged.write_text("cut short")
    assert "is damaged" in examined()["recogniser"].text


def test_the_doctor_goes_on_after_a_failure(tmp_path):
    with Server() as stand_in:  # which has no such model
        result = run("doctor", "--json", env={"HF_ENDPOINT": stand_in.url})
    found = {each["part"]: each for each in map(json.loads, result.stdout.splitlines())}
    assert result.returncode == 1
    assert "internet" in found["recogniser"]["remedy"]
    assert found["disk"]["text"]
