"""A text too large for memory, at a small scale."""

import gzip
import itertools
import logging
import os
import tracemalloc

import numpy as np
import pytest
from conftest import QUICK, sentences
from test_resume import interrupt_at

import ownword
from ownword import OwnwordError
from ownword.language import batches, data
from ownword.language.batches import BpttBatches
from ownword.text import encoding, spool, tokenfile
from ownword.text.files import as_lines, lines_of
from ownword.text.tokenfile import TokenFile, counts_of

OPTIONS = QUICK | {"epochs": 1, "tokens": "word"}


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(spool, "SAMPLE", 20_000)
    monkeypatch.setattr(spool, "_BLOCK", 1000)
    monkeypatch.setattr(encoding, "_HEAD", 4096)
    monkeypatch.setattr(tokenfile, "_AT_ONCE", 5000)
    monkeypatch.setattr(batches, "SECTION", 5000)
    monkeypatch.setattr(batches, "_PIECES", 8)


@pytest.fixture
def output(tmp_path):
    return tmp_path / "m"


@pytest.mark.parametrize("layout", ["lines", "stream"])
def test_it_learns_all_but_the_held_out_lines_and_leaves_no_files(corpus, output, layout):
    seen = []

    def look(progress):
        if not seen:
            seen.append(np.fromfile(output.with_suffix(".checkpoint-tokens"), np.uint8))

    options = OPTIONS | {"hidden": 32, "epochs": 3}
    model = ownword.train(corpus, output, layout=layout, on_progress=look, **options)
    assert model.evaluate(text=sentences(200, seed=1)).bits_per_char < 0.5
    assert list(output.parent.iterdir()) == [output]
    learnt = lines_of(model.tokenizer.decode(seen[0].tolist()))
    held_out = set(sentences(2000)) - set(learnt)
    assert 10 < len(held_out) < 40
    assert sorted(learnt) == sorted(line for line in sentences(2000) if line not in held_out)


def test_any_source_gives_the_same_model(corpus, tmp_path):
    lines = sentences(2000)
    (tmp_path / "a.gz").write_bytes(gzip.compress("\r\n".join(lines[:777]).encode("utf-16")))
    (tmp_path / "b.txt").write_bytes("\r".join(lines[777:]).encode("cp1252"))
    expected = ownword.train(corpus, **OPTIONS).weights
    np.testing.assert_equal(ownword.train(tmp_path, **OPTIONS).weights, expected)
    np.testing.assert_equal(ownword.train(text=iter(lines), **OPTIONS).weights, expected)


@pytest.mark.parametrize("damage", [None, lambda path: path.write_bytes(b"1234"), os.remove])
def test_resuming_tokenises_again_only_if_it_must(corpus, output, caplog, damage):
    ownword.train(corpus, output, on_progress=interrupt_at(0.4), **OPTIONS)
    tokens = output.with_suffix(".checkpoint-tokens")
    assert os.name == "nt" or tokens.stat().st_mode & 0o077 == 0
    if damage:
        damage(tokens)
    caplog.set_level(logging.INFO)
    resumed = ownword.train(corpus, output, resume=True)
    assert ("Tokenising" in caplog.text) == bool(damage)
    np.testing.assert_equal(resumed.weights, ownword.train(corpus, **OPTIONS).weights)


def test_a_short_run_tokenises_a_part_from_all_over_the_text(monkeypatch, caplog):
    monkeypatch.setattr(data, "_TOKENISING_SHARE", 1e-9)
    caplog.set_level(logging.INFO)
    model = ownword.train(text=sentences(2000), tokens="char", minutes=0.01)
    assert "There is time for 1% of the text" in caplog.text
    assert 0 < model.training.train_tokens < 1100


def test_a_failed_run_leaves_no_tokens(corpus, output):
    with pytest.raises(OwnwordError, match="diverged"):
        ownword.train(corpus, output, learning_rate=1e30, batch=4096, **OPTIONS)
    assert not list(output.parent.iterdir())


def test_memory_does_not_grow_with_the_text():
    lines, peaks = as_lines(sentences(2000)), []
    for copies in (5, 5, 50):  # the first run also imports
        tracemalloc.start()
        ownword.train(text=itertools.repeat(lines, copies), on_progress=interrupt_at(0), **OPTIONS)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 0.2 * 45 * len(lines)


@pytest.mark.parametrize("vocabulary", [200, 60_000, 70_000])
def test_a_token_file_reads_as_the_array_did(tmp_path, vocabulary):
    ids = np.random.default_rng(0).integers(vocabulary, size=12_345, dtype=np.int32)
    tokens = TokenFile.write(tmp_path / "t", vocabulary, np.array_split(ids, 7))
    for span in (slice(None), slice(4097, 9000), slice(12_000, 99_999)):
        np.testing.assert_equal(tokens[span], ids[span])
    np.testing.assert_equal(counts_of(tokens, vocabulary), np.bincount(ids, minlength=vocabulary))


def test_sections_share_out_whole_lines_and_differ_in_each_epoch():
    ids = np.array([0 if n % 7 == 0 else n for n in range(1, 21_001)], np.int32)
    windows = BpttBatches(ids, "lines", batch=3, unroll=5, seed=0)
    sections = list(windows.seen(windows.per_epoch))
    assert len(sections) == 5
    assert all(section[-1] == 0 and section[0] % 7 == 1 for section in sections)
    assert sorted(np.concatenate(sections)) == sorted(ids)
    assert len(list(windows.seen(1))) == 1
    epochs = [
        np.concatenate([windows[epoch * windows.per_epoch + n] for n in range(windows.per_epoch)])
        for epoch in (0, 1)
    ]
    assert all(len(np.unique(shown)) > 0.99 * len(set(ids)) for shown in epochs)
    assert set(epochs[0][:1000].flat) != set(epochs[1][:1000].flat)
