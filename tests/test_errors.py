"""Each front end words a remedy in its own terms, and offers none that it cannot carry out."""

import ast
import logging
import pickle
import re
from functools import partial
from pathlib import Path

import openpyxl
import pytest
from conftest import run
from intents import INTENTS
from speech import save_clips

import ownword
from ownword import OwnwordError
from ownword.cli.arguments import build_parsers
from ownword.errors import Template, without_options, worded

SOURCE = Path(ownword.__file__).parent


def test_one_error_in_the_words_of_each_front_end(corpus, tmp_path):
    (path := tmp_path / "{force}; 100%s --force").write_text("mine")
    with pytest.raises(OwnwordError) as raised:
        ownword.train(corpus, path)
    error = pickle.loads(pickle.dumps(raised.value))  # as it comes from the page's workers
    assert (error.cause, error.remedy) == (
        f"{path} already exists",
        "pass `force=True` to replace it",
    )
    assert str(error) == f"{error.cause}; {error.remedy}"
    assert worded(error, without_options) == error.cause
    result = run("train", corpus, "-o", path)
    assert result.stderr == f"ownword: {path} already exists; pass --force to replace it\n"


def test_a_note_keeps_its_numbers_and_words_its_errors():
    error = OwnwordError("it is there", Template("pass {force=True}"))
    record = logging.makeLogRecord({"msg": "%d%% done: %s", "args": (10, error)})
    assert (
        worded(record, build_parsers()[1]["train"].spell) == "10% done: it is there; pass --force"
    )


def test_a_command_advises_only_the_flags_that_it_takes(tmp_path):
    (path := tmp_path / "names.txt").write_bytes(
        "Příliš žluťoučký kůň úpěl ďábelské ódy\n".encode("cp1250") * 9
    )
    assert "save it as UTF-8, or name its --encoding" in run("score", path).stderr
    (tmp_path / "a.wav").touch()
    assert run("transcribe", tmp_path / "a.wav", "--words", path).stderr.endswith(
        "; save it as UTF-8\n"
    )


def test_enroll_takes_the_sheet_that_it_advises(parakeet, tmp_path):
    texts, book = ["red", "blue", "green"], openpyxl.Workbook()
    save_clips(tmp_path, texts)
    for sheet in (book.active, book.create_sheet("Later")):
        for row in [("file_name", "text"), *((f"{n}.wav", text) for n, text in enumerate(texts))]:
            sheet.append(row)
    book.save(tmp_path / "metadata.xlsx")
    command = [
        "enroll",
        tmp_path,
        "-o",
        tmp_path / "voice",
        "--recogniser",
        parakeet,
        "--minutes=0.001",
    ]
    assert "name one with --sheet" in run(*command).stderr
    assert run(*command, "--sheet", "Later").returncode == 0


def test_the_library_names_no_flag_and_only_options_that_exist():
    commands, named = build_parsers()[1], set()
    for path in SOURCE.rglob("*.py"):
        may = path.parent.name in ("cli", "commands", "server")
        may |= path.name in ("system.py", "installation.py")  # the flags of other programs
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert may or not re.search(r"(^|[ (])--[a-z]", node.value), path
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Template":
                named |= set(re.findall(r"\{([\w()]+)", getattr(node.args[0], "value", "")))
    options = {action.dest for parser in commands.values() for action in parser._actions}
    assert "force" in named
    assert named <= options | {f"{name}()" for name in commands}


def test_an_unknown_option_is_refused_by_name(model, base):
    classifier = ownword.train_classifier(INTENTS, epochs=1, hidden=4)
    responder = ownword.train_responder([("a", "b")], epochs=1, hidden=4)
    for call in [
        partial(ownword.train, text="a"),
        partial(ownword.personalize, text="a"),
        partial(ownword.train_classifier, INTENTS),
        partial(ownword.train_responder, [("a", "b")]),
        partial(ownword.enroll, []),
        model.generate,
        model.stream,
        partial(classifier.evaluate, INTENTS),
        partial(responder.respond, "a"),
        partial(responder.evaluate, [("a", "b")]),
        partial(base.evaluate, []),
    ]:
        with pytest.raises(OwnwordError, match="no option 'colour'"):
            call(colour="red")
    with pytest.raises(OwnwordError, match=r"no option 'minuets'; try minutes$"):
        ownword.train(text="a", minuets=1)
    with pytest.raises(OwnwordError, match=r"try speaker$"):
        ownword.enroll([], speakr="a")
    with pytest.raises(OwnwordError, match="`minutes` must be a number"):
        ownword.train(text="a", minutes="2")
