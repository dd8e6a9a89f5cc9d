"""Taking a model elsewhere: to stock ONNX Runtime, a browser, PyTorch and other processes."""

import pickle
import shutil
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from multiprocessing import get_context
from pathlib import Path
from threading import Thread

import numpy as np
import onnx
import pytest
import tokenizers
import torch
from browsing import button
from conftest import random_model, run, sentences
from hypothesis import given
from hypothesis import strategies as st
from intents import INTENTS
from playwright.sync_api import expect

import ownword
from ownword.runtime.session import onnxruntime
from ownword.text.tokenizers import END, TOKENIZERS

DATA, EXAMPLE = Path(__file__).with_name("data"), Path(__file__).parents[1] / "examples/web"


def exported_score(folder, line):
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    ids = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")).encode(line + "\n").ids
    state, total = np.zeros((2, session.get_inputs()[1].shape[1]), np.float32), 0
    for token, following in zip([END, *ids], ids, strict=False):
        log_probs, state = session.run(None, {"tokens": [token] * 2, "state": state})
        total += log_probs[1, following]
    return total


@pytest.mark.parametrize("path", [None, DATA / "format-1.ownword", DATA / "format-2.ownword"])
def test_an_export_runs_in_stock_onnx_runtime(tmp_path, path):
    model, folder = ownword.load(path, "float32"), tmp_path / "new" / "folder"
    model.export(folder)
    onnx.checker.check_model(graph := onnx.load(folder / "model.onnx"), full_check=True)
    assert {node.domain for node in graph.graph.node} == {""}
    line = "Don't  the 123 cats like cafe\u0301s, Жук? 😀"
    assert exported_score(folder, line) == pytest.approx(model.score(line), abs=1e-3)


@pytest.mark.parametrize("kind", TOKENIZERS)
def test_an_exported_tokenizer_gives_the_same_ids(kind):
    ours = TOKENIZERS[kind].learn("\n".join(sentences(200)) + " it's\t\t  12 \n", 400)
    theirs = tokenizers.Tokenizer.from_str(ours.standalone.to_str())

    @given(st.lists(st.sampled_from([*" \t\n\xa0'12.é\u0301Ж😀", "the", "cat", "s", "<unk>"])))
    def holds(parts):
        assert theirs.encode(text := "".join(parts)).ids == ours.encode(text).tolist()

    holds()
    assert theirs.decode(ours.encode("The cat sees").tolist()) == "The cat sees"


def test_the_command_replaces_nothing_unasked(tmp_path, model_path):
    command = partial(run, "export", "-m", model_path, "-o", tmp_path)
    (tmp_path / "tokenizer.json").write_text("mine")
    assert "pass --force" in command().stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert command("--force").returncode == 0
    assert exported_score(tmp_path, "The cat") < 0


@pytest.mark.real_base
def test_the_example_runs_an_export_in_a_browser(tmp_path, browser):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--ignore-scripts", "--no-audit"], cwd=tmp_path, check=True)
    model = ownword.load(precision="float32")
    model.export(tmp_path / "model", force=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        for prompt in ("I would like a cup of", "Don't tell Zoë about the"):
            page.get_by_label("Prompt").fill(prompt)
            button(page, "Go on").click()
            expect(page.locator("output")).to_have_text(model.generate(prompt, greedy=True))
        server.shutdown()


def test_the_module_gives_the_same_probabilities_and_is_a_copy():
    model, before = random_model("abc\n"), torch.get_rng_state()
    module, ids = model.to_torch(), torch.tensor([END, *model.tokenizer.encode("cab\n")])
    assert torch.equal(before, torch.get_rng_state())
    features, _ = module(ids[:-1, None], module.initial_state(1))
    log_probs = module.output(features[:, 0]).log_softmax(1).gather(1, ids[1:, None])
    torch.nn.init.zeros_(module.output.weight)
    assert log_probs.sum().item() == pytest.approx(model.score("cab"), abs=1e-4)


def test_a_classifier_and_a_responder_have_modules_and_can_be_pickled():
    classifier = ownword.train_classifier(INTENTS[::6], epochs=1, hidden=8)
    (ids,) = classifier.features(["tea"])
    vectors, _ = classifier.to_torch()(torch.tensor(ids)[:, None], torch.tensor([len(ids)]))
    np.testing.assert_allclose(vectors[0].detach(), classifier.embed("tea"), atol=1e-4)
    responder = ownword.train_responder([("ty", "Thanks"), ("gn", "Night")], epochs=1, hidden=8)
    assert dict(responder.to_torch().named_parameters()).keys() == responder.weights.keys()
    reply = responder.respond("ty")
    assert pickle.loads(pickle.dumps(responder)).respond("ty") == reply


def test_a_model_that_is_in_use_can_be_sent_to_a_worker():
    model = ownword.load(profile="p")
    model.learn("Please call Zorblat")
    calls = [(model.suggest, "call zorb"), (model.score, "a cat"), (model.base.embed, "a cat")]
    expected = [work(text) for work, text in calls]
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        np.testing.assert_equal([pool.submit(*call).result() for call in calls], expected)
    assert b"Zorblat" not in pickle.dumps(model)


def test_a_voice_and_a_wake_word_can_be_pickled(base):
    from speech import whistled

    heard = base.transcribe(whistled("red blue"))
    assert pickle.loads(pickle.dumps(base)).transcribe(whistled("red blue")) == heard
    wake = ownword.load(DATA / "wake-2.ownword")
    assert pickle.loads(pickle.dumps(wake)).info() == wake.info()
