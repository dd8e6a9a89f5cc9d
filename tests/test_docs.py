"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from conftest import COMMAND, sentences
from intents import INTENTS, save_table, spelt_backwards
from serving import Server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SETTING_UP = "python3 -m venv"  # .ci/run does that
SERVING = r"^(ownword serve|curl)"


def blocks(language, *, of_speech=False):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    found = [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]
    return [block for block in found if bool(re.search("transcribe|enroll", block)) == of_speech]


def run_examples(*, of_speech):
    """In order, as later ones use what earlier ones made. A server gets any free port."""
    script = "".join(blocks("sh", of_speech=of_speech))
    lines = [line for line in script.splitlines() if not line.startswith(SETTING_UP)]
    assert lines
    with ExitStack() as servers:
        address = "localhost:8765"
        for line in sorted(dict.fromkeys(lines), key=lambda line: bool(re.search(SERVING, line))):
            program, *arguments = shlex.split(line.replace("localhost:8765", address))
            if arguments[0] == "serve":
                address = f"localhost:{servers.enter_context(Server(*arguments[1:])).port}"
            else:
                run_command(program, arguments)
        for code in blocks("python", of_speech=of_speech):
            exec(code.replace("minutes=1", "minutes=0.01").replace("localhost:8765", address), {})


def run_command(program, arguments):
    is_slow = arguments[0].startswith(("enroll", "train-", "demo")) or program == "torchrun"
    programs = {
        "ownword": COMMAND,
        "torchrun": [sys.executable, "-m", "torch.distributed.run"],
        "curl": ["curl", "--fail", "--noproxy", "*"],
    }
    command = [*programs[program], *arguments, *["--minutes=0.01"] * is_slow]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, (command, result.stderr)


def test_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("notes.txt", "candidates.txt"):
        Path(name).write_text("\n".join(sentences(30)), encoding="utf-8")
    save_table(Path("intents.csv"), ["text", "label"], INTENTS)
    save_table(Path("shorthand.csv"), ["source", "target"], spelt_backwards(9))
    run_examples(of_speech=False)


def test_every_example_is_in_a_language_that_is_run():
    for block in blocks("text") + blocks("text", of_speech=True):
        assert not re.search(r"^(ownword|curl|from|import) ", block, re.MULTILINE)


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r".*pytest$", "".join(blocks("sh")), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
