"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from commands import page as commands_page
from conftest import COMMAND
from serving import Server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SETTING_UP = "python3.14 -m venv"  # .ci/run does that
_DOWNLOADS = "transcribe|enroll|listen|ownword say|ownword bank|hello.wav|--large|large=True"


def blocks(language, page, *, with_downloads=False):
    found = re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [block for block in found if bool(re.search(_DOWNLOADS, block)) == with_downloads]


def pages_with_examples(*, with_downloads):
    pages = [
        p
        for p in PAGES
        if blocks("sh", p, with_downloads=with_downloads)
        + blocks("python", p, with_downloads=with_downloads)
    ]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def run_examples(page, *, with_downloads):
    """In order, with only the files of a fresh clone. A server gets any free port."""
    for folder in ("examples", "src"):
        Path(folder).symlink_to(ROOT / folder)
    script = "".join(blocks("sh", page, with_downloads=with_downloads))
    with ExitStack() as servers:
        address = "localhost:8765"
        for line in (line for line in script.splitlines() if not line.startswith(SETTING_UP)):
            program, *arguments = shlex.split(line.replace("localhost:8765", address))
            if arguments[0] == "serve":
                address = f"localhost:{servers.enter_context(Server(*arguments[1:])).port}"
            else:
                run_command(program, arguments)
        for code in blocks("python", page, with_downloads=with_downloads):
            exec(code.replace("minutes=1", "minutes=0.01").replace("localhost:8765", address), {})


def run_command(program, arguments):
    is_slow = arguments[0].startswith(("enroll", "train", "demo")) or program == "torchrun"
    programs = {
        "ownword": COMMAND,
        "torchrun": [sys.executable, "-m", "torch.distributed.run"],
        "curl": ["curl", "--fail", "--noproxy", "*"],
    }
    command = [*programs[program], *arguments, *["--minutes=0.01"] * is_slow]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, (command, result.stderr)


@pages_with_examples(with_downloads=False)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, with_downloads=False)


def test_the_page_of_commands_is_the_parsers():
    assert (ROOT / "docs/commands.md").read_text("utf-8") == commands_page(), "run docs/commands.py"


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r".*pytest$", "".join(blocks("sh", PAGES[0])), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
