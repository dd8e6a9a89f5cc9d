"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from conftest import run, sentences
from intents import INTENTS, save_table, spelt_backwards

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language, *, of_speech=False):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    found = [block for page in PAGES for block in pattern.findall(page.read_text(encoding="utf-8"))]
    return [block for block in found if bool(re.search("transcribe|enroll", block)) == of_speech]


def run_examples(*, of_speech):
    commands = re.findall(
        r"^ownword (.*)", "".join(blocks("sh", of_speech=of_speech)), re.MULTILINE
    )
    assert commands
    for command in dict.fromkeys(commands):
        haste = ["--minutes", 0.01] if command.startswith(("enroll", "train-")) else []
        result = run(*shlex.split(command), *haste)
        assert result.returncode == 0, (command, result.stderr)
    for code in blocks("python", of_speech=of_speech):
        exec(code.replace("minutes=1", "minutes=0.01"), {})


def test_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("notes.txt", "candidates.txt"):
        Path(name).write_text("\n".join(sentences(30)), encoding="utf-8")
    save_table(Path("intents.csv"), ["text", "label"], INTENTS)
    save_table(Path("shorthand.csv"), ["source", "target"], spelt_backwards(9))
    run_examples(of_speech=False)


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r".*pytest$", "".join(blocks("sh")), re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()
