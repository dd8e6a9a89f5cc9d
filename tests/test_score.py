import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import CELLS, random_model, random_network, sentences

import ownword
from ownword.text.reference import python_reference


def torch_log_prob(model, text):
    network = random_network("lstm", len(model.tokenizer))
    ids = torch.tensor([0, *model.tokenizer.encode(text)])
    features, _ = network(ids[:-1, None], network.initial_state(1))
    return network.output(features[:, 0]).log_softmax(1).gather(1, ids[1:, None]).sum().item()


def test_scores_equal_the_networks():
    model = random_model("abc \n")
    lines = ["abc", "", "ab", "abc", "ab c", "cab z", "a"]
    expected = [torch_log_prob(model, line + "\n") for line in lines]
    assert model.score(lines) == pytest.approx(expected, abs=1e-4)
    assert model.score("ab\ncab z\n") == pytest.approx(expected[2] + expected[5], abs=1e-4)
    assert model.score([]) == []


def test_a_score_is_exactly_the_same_alone_or_in_any_company(model):
    random = np.random.default_rng(0)
    lines = [" ".join(random.permutation(line.split())) for line in sentences(5000)]
    scores = model.score(lines)
    assert model.score(lines[::-3]) == scores[::-3]
    assert [model.score(line) for line in lines[:50]] == scores[:50]


@pytest.mark.parametrize("kind", ["subword", "word", "char"])
def test_tokens_add_up_to_the_score_and_a_prompt_is_a_condition(kind):
    model = random_model("one two two\n", kind)
    whole, tokens = model.score("one two"), model.token_logprobs("one two")
    assert sum(nats for _, nats in tokens) == pytest.approx(whole)
    assert tokens[-1] == ("\n", model.next_token_logprobs("one two")["\n"])
    assert model.score("one two", end=False) == pytest.approx(whole - tokens[-1][1])
    after = model.score([" two", "", " two"], prompt="one")
    assert after[0] == after[2] == pytest.approx(whole - model.score("one", end=False))
    for prompt in ("one\ntwo\n", "one ", "one tw"):
        parts = model.token_logprobs("o one", prompt=prompt)
        assert model.score(["o one", "two"], prompt=prompt)[0] == pytest.approx(
            sum(nats for _, nats in parts)
        )
    following = list(model.next_token_logprobs("one").values())
    assert following == sorted(following, reverse=True)
    assert np.exp(following).sum() == pytest.approx(1, abs=1e-4)


def test_a_token_that_spans_the_prompts_end_is_the_texts(english):
    expected = english.score(" tea", prompt="a cup of")
    assert english.score("tea", prompt="a cup of ") == expected
    assert english.score("a", prompt="a cup of te") == expected


def test_grammatical_lines_score_higher(model):
    good, bad = model.score([f"The cats {verb} the red river today." for verb in ("see", "sees")])
    assert good > bad + 2


@pytest.mark.parametrize("kind", ["subword", "word", "char"])
def test_unknown_words_and_scripts_get_a_score(kind):
    assert -math.inf < random_model("one two\n", kind).score("one Жук 😀") < 0


def test_evaluation_keeps_tokens_and_characters_apart():
    model = random_model("one two\n", "word", "lines")
    result = model.evaluate(text=["one two", "", "two zebra"])
    nats = -sum(model.score(["one two", "two zebra"]))
    assert (result.tokens, result.characters) == (6, 18)
    assert result.nats_per_token == pytest.approx(nats / 6)
    assert result.perplexity == pytest.approx(math.exp(nats / 6))
    assert result.bits_per_char == pytest.approx(nats / math.log(2) / 18)
    assert result.unknown_rate == pytest.approx(1 / 6)


@pytest.mark.parametrize("lines", [3, 200])
def test_a_stream_is_evaluated_as_if_read_in_one_go(lines):
    text = "\n".join(sentences(lines)) + "\n"
    model = random_model(text)
    result = model.evaluate(text=text)
    assert result.tokens == len(text)
    assert result.nats_per_token == pytest.approx(
        -torch_log_prob(model, text) / len(text), rel=1e-4
    )


@pytest.mark.parametrize("cell", CELLS)
def test_int8_perplexity_is_within_half_a_percent_of_float32(cell):
    text = python_reference()
    train, test = text[:100_000], text[100_000:130_000]
    model = ownword.train(text=train, cell=cell, epochs=3, hidden=64, layers=2, seed=0)
    exact = replace(model, precision="float32").evaluate(text=test)
    fast = model.evaluate(text=test)
    assert fast.perplexity != exact.perplexity
    assert fast.perplexity == pytest.approx(exact.perplexity, rel=0.005)
    assert exact.bits_per_char < 2.5  # it has learnt something to lose
