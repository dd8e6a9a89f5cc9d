from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import CELLS, random_network, run, sentences

import ownword
from ownword.language.encoder import ENCODER
from ownword.language.task import step_graphs
from ownword.text.tokenizers import END, CharTokenizer
from ownword.training.export import weights_of


@pytest.mark.parametrize("cell", CELLS)
def test_a_vector_pools_the_last_layers_states(cell):
    tokenizer, network = CharTokenizer.learn("abcde", 7), random_network(cell)
    parts = weights_of(network), step_graphs(network)
    model = ownword.LanguageModel(
        network.architecture, tokenizer, "lines", *parts, precision="float32"
    )
    state, states = network.initial_state(1), []
    for token in [END, *tokenizer.encode("badce")]:
        _, state = network(torch.tensor([[token]]), state)
        states.append(state[-1, 0, 0].detach().numpy())
    np.testing.assert_allclose(model.embed("badce", pooling="final"), states[-1], atol=1e-5)
    np.testing.assert_allclose(
        model.embed("badce", pooling="max"), np.max(states[1:], 0), atol=1e-5
    )
    np.testing.assert_allclose(model.embed("", pooling="final"), states[0], atol=1e-5)


def test_neighbours_never_change_a_vector(english):
    texts = [*sentences(150), "", "no", "two\nlines", "word " * 2000]
    np.testing.assert_array_equal(english.embed(texts), [english.embed(text) for text in texts])
    assert english.embed([]).shape == (0, 256)


def test_only_the_english_model_as_it_comes_uses_the_encoder(english, tmp_path):
    happy, glad, sad = english.embed(["I am happy", "i am  GLAD", "I am sad"])
    assert happy @ happy == pytest.approx(1)
    assert happy @ glad > happy @ sad
    assert ENCODER.stat().st_size <= 10_000_000
    english.save(tmp_path / "copy")
    pooled = english.embed("a cat", pooling="weighted")
    np.testing.assert_array_equal(ownword.load(tmp_path / "copy").embed("a cat"), pooled)


def test_like_sentences_have_like_vectors(english):
    texts = ["I would like a cup of tea", "Could you make me some coffee", "I would like to drive"]
    vectors = english.embed([*texts, "The train leaves at noon"])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors[1] @ vectors[0] > max(vectors[1] @ vectors[2], vectors[1] @ vectors[3])


def test_the_oldest_format_embeds():
    model = ownword.load(Path(__file__).parent / "data/format-1.ownword")
    assert model.embed("the cat").shape == (model.architecture.hidden,)


def test_the_command_writes_a_row_for_each_line_and_replaces_nothing(tmp_path, english):
    (tmp_path / "a.txt").write_bytes("one café\r\n\r\nthree\r\n".encode("utf-16"))
    assert run("embed", "a.txt", "-o", "a.npy", cwd=tmp_path).returncode == 0
    expected = english.embed(["one café", "", "three"])
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), expected)
    assert "pass --force" in run("embed", "a.txt", "-o", "a.npy", cwd=tmp_path).stderr
    assert "is an input" in run("embed", "a.txt", "-o", "a.txt", "--force", cwd=tmp_path).stderr
