import json
import os
import subprocess
import sys

import pytest
from conftest import COMMAND, run, sentences

from ownword.output import write_atomically


def test_train_needs_only_a_file_and_explains_itself(tmp_path):
    (tmp_path / "few.txt").write_text("\n".join(sentences(30)), encoding="cp1252")
    result = run("train", "few.txt", cwd=tmp_path)
    assert result.returncode == 0
    for expected in ("cp1252", "--lines", "left", "loss", "validation"):
        assert expected in result.stderr
    for expected in ("is in the training text", "unreliable", "few.ownword"):
        assert expected in result.stdout
    assert run("generate", "The", "-m", "few.ownword", cwd=tmp_path).stdout.startswith("The")


def test_the_demo_prints_samples_and_leaves_no_files(tmp_path):
    result = run("demo", "--minutes", 0.02, cwd=tmp_path)
    assert result.returncode == 0
    assert result.stdout.count("\n\n") >= 5
    assert not list(tmp_path.iterdir())


def test_generate_agrees_with_python(model, model_path):
    common = ["generate", "The ca", "-m", model_path, "--seed", 1]
    assert run(*common).stdout == model.generate("The ca", seed=1) + "\n"
    lines = run(*common, "-n", 3, "--json").stdout.splitlines()
    assert [json.loads(line)["text"] for line in lines] == model.generate("The ca", n=3, seed=1)


def test_score_answers_every_line_of_standard_input(model, model_path):
    lines = ["The cat sees the café.", "", "今天"]
    result = run(
        "score",
        "-",
        "-m",
        model_path,
        "--json",
        stdin="\n".join(lines),
        env={"PYTHONIOENCODING": "cp1252"},
    )
    expected = [{"text": line, "logprob": model.score(line)} for line in lines]
    assert [json.loads(line) for line in result.stdout.splitlines()] == expected


def test_evaluate_and_info(model, model_path, corpus, tmp_path):
    figures = json.loads(run("evaluate", corpus, "-m", model_path, "--json").stdout)
    assert figures.keys() >= {"nats_per_token", "perplexity", "bits_per_char", "unknown_rate"}
    assert figures["perplexity"] == model.evaluate(corpus).perplexity
    assert "per subword" in run("evaluate", corpus, "-m", model_path).stdout
    assert json.loads(run("info", model_path, "--json").stdout) == model.info()
    assert "LSTM 1x48" in run("info", model_path, "--plot", cwd=tmp_path).stdout
    assert (tmp_path / "sentences.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train missing.txt", "No such file"),
        ("train empty.txt", "empty"),
        ("train text.txt --lines --stream", "not allowed with"),
        ("train text.txt --minutes 1 --epochs 1", "choose one"),
        ("train text.txt --cell cnn", "lstm"),
        ("train text.txt --minuets 1", "--minuets"),
        ("train text.txt -o empty.txt", "--force"),
        ("train text.txt -o nowhere/m", "cannot write"),
        ("train text.txt --valid text.txt", "apart from the validation"),
        ("train e*.txt", "empty.txt is empty"),
        ("generate two words -m m", "quotes"),
        ("suggest a -k 0", "from 1 to 100"),
        ("learn hello", "--profile"),
        ("personalize text.txt", "at least 5"),
        ("evaluate text.txt --key-errors 5", "from 0 to 1"),
        ("generate -m text.txt", "not an ownword model"),
        ("info missing", "No such file"),
        ("info .", "cannot read"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(tmp_path, command, cause):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "text.txt").write_text("some text")
    result = run(*command.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_a_closed_pipe_ends_generation_quietly(model_path):
    command = [*COMMAND, "generate", "-m", model_path, "-n", "5000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_standard_output_is_one_line(model_path):
    with open("/dev/full", "w") as full:
        result = subprocess.run([*COMMAND, "info", model_path], stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 2
    assert result.stderr.count(b"\n") == 1


def test_a_pytorch_that_cannot_load_is_named(corpus, tmp_path):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("raise OSError(22, 'Error loading c10.dll')")
    result = run("train", corpus, "-o", tmp_path / "m", env={"PYTHONPATH": str(tmp_path)})
    assert result.returncode == 2
    assert "PyTorch cannot run here: [Errno 22] Error loading c10.dll" in result.stderr


def test_a_file_that_a_scanner_holds_for_a_moment_is_still_replaced(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 3, os.replace

    def when_free(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", when_free)
    write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_models_run_without_pytorch_and_training_names_the_extra(model_path, corpus):
    script = f"""
import sys
sys.modules.update(torch=None, onnx=None, matplotlib=None)
import ownword
model = ownword.load({str(model_path)!r})
print(model.generate("The"), model.score("The cat"), model.evaluate(text="The cat").perplexity)
ownword.train({str(corpus)!r})
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout.startswith("The")
    assert 'pip install "ownword[train]"' in result.stderr
