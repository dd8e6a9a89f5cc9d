"""What must hold for any input. The examples are seeded, so every run tries the same ones."""

import bz2
import csv
import gzip
import io
import json
import lzma
import unicodedata
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from speech import save_wav
from test_tokenizers import LEARNT

from ownword import OwnwordError
from ownword.audio.files import read_sound
from ownword.classifier.examples import read_examples
from ownword.language.holdout import HeldOut
from ownword.modelfile import Graph, ModelFile
from ownword.responder.data import read_pairs
from ownword.text import encoding, spool, tokenizers
from ownword.text.corpus import arrange
from ownword.text.files import as_lines, blocks_of, gather, lines_of, one_line, read_text
from ownword.text.tokenizers import END, TOKENIZERS

seeded = settings(derandomize=True, deadline=None, database=None)

LETTERS = st.characters(categories=["L", "M", "N", "P", "S"])
PARTS = st.sampled_from(["The", "cat", " ", " ", "  ", "\n", "\t", "é", "e\u0301", "今天", "<unk>"])
TEXTS = st.lists(PARTS | LETTERS).map("".join)
LINES = st.lists(st.text(LETTERS | st.just(" "), min_size=1).filter(str.strip), min_size=1)
CELLS = st.text(st.sampled_from("ab ,;|\"'é字7"), min_size=1).map(one_line).filter(bool)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def composed(text):
    return unicodedata.normalize("NFC", text)


@seeded
@given(TEXTS, st.integers(1, 20))
def test_subwords_equal_the_librarys_own_however_the_text_is_cut(text, block):
    subwords = LEARNT["subword"]
    lines = [subwords._encoder.encode(line).ids for line in composed(text).split("\n")]
    with patch.object(tokenizers, "_BLOCK", block):
        assert subwords.encode(text).tolist() == [n for ids in lines for n in [*ids, END]][:-1]


@seeded
@given(TEXTS, st.sampled_from(list(TOKENIZERS)))
def test_a_tokenizer_spells_the_text_that_it_learnt_from(text, kind):
    text = composed(text)
    tokenizer = TOKENIZERS[kind].learn(text, 1000)
    spelt = tokenizer.decode(tokenizer.encode(text))
    if kind == "word":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    assert spelt == text


@seeded
@given(
    LINES,
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["NFC", "NFD"]),
    st.sampled_from(
        [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
    ),
    st.integers(1, 9),
)
def test_a_text_reads_the_same_however_it_is_saved(folder, lines, code, end, form, packing, block):
    (suffix, pack), saved = packing, unicodedata.normalize(form, end.join(lines))
    (path := folder / f"text{suffix}").write_bytes(pack(saved.encode(code)))
    with patch.multiple(encoding, _HEAD=2 * block, _BLOCK=block):
        assert gather(path, None, code) == composed(as_lines(lines))


@seeded
@given(st.binary(), st.sampled_from([".txt", ".gz", ".xz", ".csv", ".jsonl", ".xlsx", ".docx"]))
def test_any_bytes_are_read_or_refused_in_one_line(folder, content, suffix):
    (path := folder / f"any{suffix}").write_bytes(content)
    refusals = []
    for read in (read_text, read_examples, lambda path: read_pairs(path, None)):
        try:
            assert read(path)
        except OwnwordError as error:
            refusals.append(str(error))
    assert all(";" in refusal for refusal in refusals)  # a cause, and a remedy


@seeded
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1), st.sampled_from([*",;\t|", "json", "xlsx"]))
def test_a_table_gives_back_its_cells(folder, rows, form):
    path = folder / f"table.{form if form.isalpha() else 'csv'}"
    if form == "json":
        path.write_text(json.dumps([{"target": b, "source": a} for a, b in rows]))
    elif form == "xlsx":
        book = openpyxl.Workbook()
        for row in [("Source", "Target"), *rows]:
            book.active.append(row)
        book.save(path)
    else:
        csv.writer(content := io.StringIO(), delimiter=form).writerows(
            [("source", "target"), *rows]
        )
        path.write_bytes(content.getvalue().encode("utf-8-sig"))
    assert read_pairs(path, None) == rows


@seeded
@given(arrays.arrays(np.int16, st.integers(1, 3000)), st.integers(0, 100))
def test_a_recording_gives_back_its_samples_and_a_cut_one_no_others(folder, samples, percent):
    path = save_wav(folder / "sound.wav", sound := samples / 32768)
    np.testing.assert_allclose(read_sound(path, 1), sound, atol=1e-4)
    content = path.read_bytes()
    with suppress(OwnwordError):
        part = read_sound(content[: len(content) * percent // 100], 1)
        np.testing.assert_allclose(part, sound[: len(part)], atol=1e-4)


@seeded
@given(LINES, st.integers(1, 30), st.integers(1, 30))
def test_blocks_do_not_depend_on_how_the_text_arrives(lines, size, part):
    text = as_lines(lines)
    with patch.object(spool, "_BLOCK", size):
        assert list(spool.Spool(io.BytesIO(), blocks_of(text, part), None).sample()) == list(
            blocks_of(text, size)
        )


@seeded
@given(st.lists(st.integers(0, 60), min_size=1, max_size=300), st.sampled_from(["lines", "stream"]))
def test_holding_out_loses_no_line_and_shares_none(numbers, layout):
    lines = [f"this is the line numbered {number}" for number in numbers]
    blocks = [arrange(block, layout) for block in blocks_of(as_lines(lines), 200)]
    held = HeldOut.among(blocks, layout)
    rest, valid = lines_of("".join(map(held.rest_of, blocks))), lines_of(held.text)
    assert rest
    assert sorted(rest + valid) == sorted(lines)
    assert not set(rest) & set(valid)


JSON = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)
TENSORS = arrays.arrays(
    st.sampled_from([np.float16, np.float32, np.int8, np.int32]), arrays.array_shapes(min_dims=0)
)
FILES = st.builds(
    ModelFile,
    st.just("model"),
    st.dictionaries(st.text(), JSON, max_size=3),
    st.dictionaries(st.text("ab./:", min_size=1), TENSORS, max_size=3),
    st.dictionaries(st.text("ab"), st.builds(Graph, st.binary(min_size=1), st.just(["a"]))),
)


def assert_same(file, other):
    assert (file.description, file.graphs) == (other.description, other.graphs)
    assert file.weights.keys() == other.weights.keys()
    for name, weight in file.weights.items():
        np.testing.assert_array_equal(other.weights[name], weight, strict=True)


@seeded
@given(FILES, st.data())
def test_a_model_file_opens_as_it_was_written_or_not_at_all(folder, file, data):
    file.write(path := folder / "model")
    assert_same(file, ModelFile.read(path, "model"))
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    path.write_bytes(content[:place])
    with pytest.raises(OwnwordError):
        ModelFile.read(path, "model")
    content[place] ^= data.draw(st.integers(1, 255))
    path.write_bytes(content)
    with suppress(OwnwordError):  # a space may become a tab, for one
        assert_same(file, ModelFile.read(path, "model"))
