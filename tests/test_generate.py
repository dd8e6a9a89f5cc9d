import itertools
import tracemalloc
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import random_model, sentences

import ownword
from ownword.runtime.sampling import Decoding, Sampler

PROBS = np.array([0.05, 0.5, 0.0, 0.3, 0.15])


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, PROBS),
        ({"temperature": 0.5}, PROBS**2),
        ({"temperature": 0}, [0, 1, 0, 0, 0]),
        ({"greedy": True}, [0, 1, 0, 0, 0]),
        ({"top_k": 2}, [0, 0.5, 0, 0.3, 0]),
        ({"top_k": 99}, PROBS),
        ({"top_p": 0.9}, [0, 0.5, 0, 0.3, 0.15]),
        ({"top_p": 0.01}, [0, 1, 0, 0, 0]),
        ({"top_k": 3, "top_p": 0.82}, [0, 0.5, 0, 0.3, 0]),
    ],
)
def test_samples_follow_the_intended_distribution(options, weights):
    with np.errstate(divide="ignore"):
        log_probs = np.tile(np.log(PROBS, dtype=np.float32), (1000, 1))
    choose = Sampler(Decoding(seed=0, **options), 5)
    shares = (
        np.bincount(np.concatenate([choose(log_probs) for _ in range(40)]), minlength=5) / 40000
    )
    np.testing.assert_allclose(shares, np.divide(weights, sum(weights)), atol=0.01)
    assert not shares[np.equal(weights, 0)].any()


def test_a_trained_model_writes_grammatical_lines_and_stops(model):
    language = set(sentences(100_000))
    samples = model.generate(n=300, seed=0, temperature=0.7)
    assert len(set(samples)) > 200
    assert sum(sample in language for sample in samples) > 270


def test_a_seed_repeats_and_streaming_agrees(model):
    text = model.generate("The ca", seed=3)
    assert "".join(model.stream("The ca", seed=3)) == text
    assert len({model.generate(seed=seed) for seed in range(9)}) > 1


def test_threads_can_share_a_model(model):
    with ThreadPoolExecutor(4) as pool:
        texts = list(pool.map(lambda seed: model.generate(seed=seed), range(40)))
    assert texts == [model.generate(seed=seed) for seed in range(40)]


@pytest.mark.parametrize("options", [{"greedy": True}, {"beam": 3}, {"seed": 0, "top_k": 1}])
@pytest.mark.parametrize("word", ["caterpillar", "rabbit", "badger"])
def test_a_prompt_may_end_in_mid_word(model, word, options):
    for length in range(4, len(word) + 1):
        assert model.generate(f"The {word[:length]}", **options).startswith(f"The {word}")


def test_a_half_typed_word_goes_on_as_often_as_in_training(model):
    nouns = Counter(text.split()[1].rstrip("s") for text in model.generate("The ca", n=500, seed=0))
    assert nouns["cat"] > 175
    assert nouns["caterpillar"] > 175


def test_word_models_finish_words_and_space_them():
    model = random_model("one two three\n", "word")
    assert model.generate("one thr", max_tokens=1, greedy=True).startswith("one three")
    for prompt in ("", "one", "one ", "zebra", "two\n"):
        for text in model.generate(prompt, n=20, seed=0, max_tokens=9):
            assert text.startswith(prompt)
            assert set(text.split()) <= {"one", "two", "three", "zebra"}
            assert not any(gap in text for gap in ("  ", "\n "))


@pytest.mark.parametrize("kind", ["subword", "char"])
def test_output_holds_only_whole_known_characters(kind):
    text = "今天天气很好 😀é\n"
    model = random_model(text * 3, kind)  # untrained, so that stand-in tokens are likely
    assert set(model.generate("Ж", max_tokens=500, temperature=3, seed=0)) <= set(text + "Ж")


def test_max_tokens_counts_new_tokens():
    assert len(random_model("abc\n").generate("ab", max_tokens=7)) == 9


def test_a_beam_of_one_is_greedy(model):
    for prompt in ("", "The ", "The dogs l"):
        assert model.generate(prompt, beam=1) == model.generate(prompt, greedy=True)


def test_a_wide_beam_finds_the_likeliest_sequences():
    model = random_model("ab\n")

    def loss(text):
        ids, step = model.tokenizer.encode(text), model._step
        return -sum(step.read([0, *ids[:i]], step.initial_state())[0][0, ids[i]] for i in range(4))

    ranked = sorted(map("".join, itertools.product("ab\n", repeat=4)), key=loss)
    assert model.generate(n=5, beam=81, max_tokens=4) == ranked[:5]


@pytest.mark.parametrize("options", [{"seed": 1}, {"beam": 2}])
def test_writing_ends_before_the_first_stop_even_within_a_token(model, options):
    whole = model.generate("The ", **options)
    stops = [whole[16:19], whole[9:15], "The "]
    expected = whole[: min(whole.find(stop, 4) for stop in stops[:2])]
    assert model.generate("The ", stop=stops, **options) == expected
    assert "".join(model.stream("The ", stop=stops, **options)) == expected
    assert not any("e" in text[4:] for text in model.generate("The ", n=2, stop="e", **options))


@pytest.mark.parametrize("options", [{"greedy": True}, {"beam": 3}, {"seed": 0, "top_k": 1}])
def test_a_repetition_penalty_discourages_recent_tokens(options):
    model = random_model("abcdefgh\n")
    assert len(set(model.generate("a", max_tokens=7, **options))) < 8
    assert len(set(model.generate("a", max_tokens=7, repetition_penalty=99, **options))) == 8


@pytest.mark.parametrize("options", [{"seed": 1}, {"seed": 2, "temperature": 3}, {"greedy": True}])
def test_the_loop_in_the_graph_writes_what_single_steps_do(options):
    model = random_model("abcdefghijklmnopqrstuvwxyz \n", precision="int8")
    (stepwise,) = model.generate("ab", n=1, max_tokens=1500, **options)
    assert model.generate("ab", max_tokens=1500, **options) == stepwise
    assert vars(model)["_loop"]


def test_streaming_memory_is_constant():
    model = random_model("abc\n", precision="int8")
    model.generate()
    peaks = []
    for length in (5000, 25_000):
        tracemalloc.start()
        deque(model.stream(max_tokens=length), maxlen=0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 20_000


@pytest.mark.parametrize(
    "options",
    [
        {"greedy": True, "temperature": 0.5},
        {"greedy": True, "beam": 2},
        {"beam": 2, "top_p": 0.5},
        {"beam": 2, "n": 3},
        {"temperature": -1},
        {"temperature": float("nan")},
        {"top_p": 0},
        {"top_k": 0},
        {"max_tokens": 0},
        {"n": 0},
        {"seed": -1},
        {"stop": ["a", ""]},
        {"repetition_penalty": 0.5},
    ],
)
def test_contradictory_or_impossible_options_are_refused(model, options):
    with pytest.raises(ownword.OwnwordError):
        model.generate(**options)
