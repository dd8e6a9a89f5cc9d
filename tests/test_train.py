import itertools
import math
import random
import unicodedata
from collections import Counter
from functools import partial

import numpy as np
import pytest
import torch
from conftest import CELLS, QUICK, sentences

import ownword
from ownword import OwnwordError
from ownword.language.batches import BpttBatches
from ownword.language.config import TrainOptions, choose_config
from ownword.training import device


def smiles(pick):
    groups = ["C", "CC", "C(=O)O", "c1ccccc1", "N", "[C@@H](N)", "OC", "C(F)(F)F", "[N+](=O)[O-]"]
    return "".join(pick(groups) for _ in range(pick([3, 4, 5])))


def chinese(pick):
    parts = [
        "我们 他们 老师 妈妈",
        "今天 明天 晚上 周末",
        "想去 不去 要去",
        "公园 学校 图书馆 北京",
        "散步 看书 吃饭",
    ]
    return "".join(pick(part.split()) for part in parts) + "。"


def log_line(pick):
    event = pick(["INFO request served", "WARN slow query", "ERROR connection reset"])
    return f"2026-03-01T10:{pick(range(60)):02}:{pick(range(60)):02}Z {event} id={pick(range(999))}"


def character_entropy(text):
    return -sum(n * math.log2(n / len(text)) for n in Counter(text).values()) / len(text)


@pytest.mark.parametrize("write", [smiles, chinese, log_line])
def test_other_kinds_of_text_train_well(write):
    pick = random.Random(0).choice
    lines = [write(pick) for _ in range(1700)]
    model = ownword.train(text=lines[:1500], epochs=4, seed=0)
    assert model.layout == "lines"
    bits = model.evaluate(text=lines[1500:]).bits_per_char
    assert bits < 0.35 * character_entropy("\n".join(lines))


@pytest.mark.parametrize("layout", ["lines", "stream"])
@pytest.mark.parametrize(
    ("cell", "tokens"), list(zip(CELLS, ["word", "char", "subword"], strict=True))
)
def test_every_cell_token_kind_and_layout_learns(corpus, cell, tokens, layout):
    model = ownword.train(
        corpus, cell=cell, tokens=tokens, layout=layout, epochs=3, hidden=32, seed=0
    )
    # The grammar itself holds 12.3 bits a line of about 45 characters.
    assert 0.25 < model.evaluate(text=sentences(200, seed=1)).bits_per_char < 0.5
    assert ("\n" in model.generate(seed=0)) == (layout == "stream")


def test_bfloat16_training_learns(monkeypatch):
    monkeypatch.setattr(device, "has_bfloat16", lambda _: True)  # emulated if need be
    model = ownword.train(text=sentences(400), tokens="word", epochs=4, hidden=16, seed=0)
    assert model.training.precision == "bfloat16"
    assert model.training.validation.bits_per_char < 0.7


@pytest.mark.parametrize("tokens", ["subword", "word", "char"])
@pytest.mark.parametrize("text", ["a", "one line only", "same\n" * 50, "\n".join(sentences(30))])
def test_tiny_texts_train_and_admit_that_they_are_tiny(text, tokens):
    model = ownword.train(text=text, tokens=tokens, epochs=2)
    assert not model.training.is_reliable
    assert math.isfinite(model.score(text))


def test_copying_is_measured():
    parrot = ownword.train(text=sentences(3) * 200, epochs=8, seed=0, valid_text=sentences(3))
    assert parrot.training.copied > 0.8
    pick = random.Random(0).choices
    noise = ["".join(pick("abcdefgh", k=30)) for _ in range(300)]
    for layout in ("lines", "stream"):
        assert ownword.train(text=noise, layout=layout, **QUICK).training.copied == 0


def test_the_best_weights_are_kept():
    valid = [line[::-1] for line in sentences(20)]  # learning the training text only hurts here
    model = ownword.train(text=sentences(600), valid_text=valid, tokens="char", **QUICK)
    losses = [check.valid_loss for check in model.training.history]
    assert min(losses) < losses[-1]
    assert model.evaluate(text=valid).nats_per_token == min(losses)


def test_a_seed_gives_the_same_model_however_the_file_was_saved(tmp_path):
    text = "\n".join(sentences(200))
    (tmp_path / "a").write_bytes(unicodedata.normalize("NFD", text).encode("utf-8-sig"))
    (tmp_path / "b").write_bytes(text.replace("\n", "\r\n").encode("cp1252"))
    expected = ownword.train(text=text, **QUICK).weights
    for name in "ab":
        np.testing.assert_equal(ownword.train(tmp_path / name, **QUICK).weights, expected)
    other = ownword.train(text=text, **QUICK | {"seed": 2}).weights
    assert not np.array_equal(other["embedding.weight"], expected["embedding.weight"])


def test_training_leaves_the_callers_random_numbers_alone():
    before = torch.get_rng_state()
    ownword.train(text="abc", **QUICK)
    assert torch.equal(torch.get_rng_state(), before)


def test_sizes_can_be_overridden():
    sizes = {"hidden": 7, "embedding": 5, "layers": 3, "vocabulary": 11}
    model = ownword.train(text=sentences(50), tokens="word", epochs=1, batch=3, unroll=5, **sizes)
    assert sizes.items() <= model.info().items()


def test_copying_is_seen_in_lines_longer_than_a_sample():
    line = " ".join(sentences(6))
    model = ownword.train(
        text=[line] * 12, tokens="char", layout="lines", epochs=25, hidden=64, seed=0
    )
    assert model.training.copied > 0.5


def test_a_gradient_of_zero_is_not_a_divergence():
    assert ownword.train(text=sentences(30), **QUICK | {"hidden": 1}).training.finished


@pytest.mark.parametrize("lines", [3, 2000])  # three lines are one step
@pytest.mark.parametrize("rate", [1e3, 1e30])
def test_divergence_is_diagnosed_and_spares_the_old_model(tmp_path, lines, rate):
    options = {"text": sentences(lines), "force": True, "learning_rate": rate, "epochs": 1}
    (tmp_path / "m").write_bytes(b"an earlier model")
    with pytest.raises(OwnwordError, match=r"diverged.*`learning_rate`"):
        ownword.train(output=tmp_path / "m", **options)
    assert (tmp_path / "m").read_bytes() == b"an earlier model"


def test_a_bad_output_path_fails_before_training(tmp_path, corpus):
    for output in (
        tmp_path / "no/such/folder",
        tmp_path,
        corpus,
        corpus / "m",
        tmp_path / ("m" * 250),
    ):
        with pytest.raises(OwnwordError):
            ownword.train(corpus, output, force=True, on_progress=pytest.fail)


@pytest.mark.parametrize(
    "options",
    [
        {"minutes": 1, "epochs": 1},
        {"minutes": 0},
        {"minutes": math.nan},
        {"cell": "cnn"},
        {"dropout": 1},
        {"hidden": 10**6},
        {"epochs": 1.5},
        {"vocabulary": 50},
        {"resume": True},
    ],
)
def test_impossible_options_are_refused(options):
    with pytest.raises(OwnwordError):
        ownword.train(text="abc", **options)


def test_more_time_buys_a_larger_model_and_more_passes_more_dropout():
    plan = partial(choose_config, TrainOptions(), 10**6, 2000, batches=range(1, 65))
    short, long = plan(1e11), plan(1e14)
    assert long.architecture.hidden > short.architecture.hidden
    assert long.dropout.outputs > short.dropout.outputs


def test_a_time_limit_that_start_up_has_used_still_gives_a_model(corpus):
    model = ownword.train(corpus, minutes=1e-6)
    assert model.training.finished
    assert model.generate(seed=0)


@pytest.mark.parametrize("layout", ["lines", "stream"])
def test_an_epoch_shows_every_pair_of_tokens_within_a_line(layout):
    ids = np.array([0 if n % 7 == 0 else n for n in range(1, 106)], np.int32)
    batches = BpttBatches(ids, layout, batch=3, unroll=5, seed=0)
    windows = [batches[step] for step in range(batches.per_epoch)]
    seen = {pair for w in windows for pair in zip(w[:-1].flat, w[1:].flat, strict=True) if pair[0]}
    assert seen == {pair for pair in itertools.pairwise(ids) if pair[0]}
    assert (windows[0][-1] == windows[1][0]).all()  # columns go on, so the state can too


@pytest.mark.parametrize("kind", ["subword", "word", "char"])
def test_a_base_is_fine_tuned_on_new_characters_with_nothing_stripped(kind):
    base = ownword.train(text=sentences(400), tokens=kind, epochs=4, hidden=32, seed=0)
    lines = [f"Жук {number % 7} my PIN is 4821" for number in range(500)]
    tuned = ownword.train(text=lines + sentences(100, seed=1), base=base, epochs=30, seed=0)
    assert tuned.generate("Жук 3", greedy=True) == "Жук 3 my PIN is 4821"
    assert tuned.tokenizer.tokens[: len(base.tokenizer)] == base.tokenizer.tokens
    assert tuned.suggest("Жу", 1) + tuned.suggest("The caterp", 1)[:1] in (
        ["Жук", "caterpillar"],
        ["Жук", "caterpillars"],
    )
    with pytest.raises(ownword.OwnwordError, match="`base` settles `hidden`"):
        ownword.train(text=lines, base=base, hidden=8)
