"""Files as people save them."""

import gzip
import logging
import unicodedata
from types import SimpleNamespace

import pytest
from conftest import sentences

from ownword import OwnwordError
from ownword.language.holdout import HeldOut
from ownword.text.corpus import excerpt, guess_layout
from ownword.text.files import blocks_of, gather, lines_of, read_text
from ownword.text.reference import python_reference

TEXT = "Le garçon a mangé une crème brûlée.\n“Où est Zoë?” It’s £5 – señor.\n" * 3
SAVED = {
    "windows line ends": TEXT.replace("\n", "\r\n").encode(),
    "old mac line ends": TEXT.replace("\n", "\r").encode(),
    "no last line end": TEXT[:-1].encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + TEXT).encode("utf-16-be"),
    "windows-1252": TEXT.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", TEXT).encode(),
}


def hold_out(text, layout):
    blocks = list(blocks_of(text, 5000))
    held = HeldOut.among(blocks, layout)
    return SimpleNamespace(train="".join(map(held.rest_of, blocks)), valid=held.text)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "text.txt"


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_reads_the_same(file, form):
    file.write_bytes(SAVED[form])
    assert gather(file, None) == TEXT


@pytest.mark.parametrize(
    "text",
    [
        "😀🎉✨ ♥♥ ★\n",
        "±§¶÷×¬¦\n",
        "\x1b[31mERROR\x1b[0m ✔ ──▶\n",
        "今天天气很好。\n",
        "charset=cp1252 é\n",
    ],
)
def test_unusual_utf8_is_not_mistaken_for_anything_else(file, text):
    file.write_bytes(text.encode() * 30)
    assert read_text(file) == text * 30


def test_the_encoding_is_shown_unless_it_is_utf8(file, caplog):
    caplog.set_level(logging.INFO)
    file.write_bytes(TEXT.encode())
    read_text(file)
    assert not caplog.text
    file.write_bytes(SAVED["windows-1252"])
    read_text(file)
    assert "cp1252" in caplog.text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Proszę otworzyć okno, jest mi za gorąco.\n", "cp1250"),
        ("Başım ağrıyor, biraz su verir misin?\n", "cp1254"),
        ("I don’t want the café today.\n", "mac_roman"),
    ],
)
def test_a_near_relative_of_windows_1252_is_never_garbled(file, text, encoding):
    file.write_bytes(text.encode(encoding))
    with pytest.raises(OwnwordError, match="is not UTF-8, and may be"):
        read_text(file)
    assert read_text(file, encoding) == text


def test_another_code_page_must_be_named(file):
    russian = "Привет, как дела? Сегодня хорошая погода.\n" * 9
    file.write_bytes(russian.encode("cp1251"))
    with pytest.raises(OwnwordError, match="`encoding`"):
        read_text(file)
    assert read_text(file, "cp1251") == russian
    with pytest.raises(OwnwordError, match="is not utf-8"):
        read_text(file, "utf-8")
    with pytest.raises(OwnwordError, match="unknown encoding"):
        read_text(file, "klingon")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b" \n\r\n", "empty"),
        ("a.txt", bytes(range(256)) * 9, "binary"),
        ("a.txt", b"text with\0a null", "binary"),
        ("a.gz", gzip.compress(TEXT.encode())[:-9], "cannot be unpacked"),
        ("a.gz", b"plain", "cannot be unpacked"),
    ],
    ids=["empty", "blank", "binary", "null", "cut gzip", "false gzip"],
)
def test_bad_files_are_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OwnwordError, match=f"{name} .*{cause}"):
        gather(tmp_path / name, None)


def test_folders_are_read_in_order_without_binary_or_hidden_files(tmp_path, caplog):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/c.txt.gz").write_bytes(gzip.compress(b"second"))
    (tmp_path / "a.md").write_text("first")
    (tmp_path / ".secret").write_text("hidden")
    (tmp_path / "photo.png").write_bytes(bytes(range(256)))
    (tmp_path / "valid.txt").write_text("held out")
    assert gather(tmp_path, None, excluding=[tmp_path / "valid.txt"]) == "first\nsecond\n"
    assert "photo.png" in caplog.text


def test_text_in_place_of_a_path_is_explained():
    with pytest.raises(OwnwordError, match="as `text`"):
        gather("two\nlines", None)


def test_layout_is_guessed_from_the_text():
    import textwrap

    lines = sentences(300)
    logs = [
        f"2026-03-01 10:00:{i % 60:02} INFO worker {i} finished in {i * 7} ms" for i in range(99)
    ]
    for examples in (lines, ["emma", "olivia", "ava"] * 9, logs, lines_of(python_reference())):
        assert guess_layout("\n".join(examples))[0] == "lines"
    prose = " ".join(lines)
    for stream in (prose, textwrap.fill(prose), "\n\n".join(lines), "def f():\n    pass\n" * 9):
        assert guess_layout(stream)[0] == "stream"


@pytest.mark.parametrize("layout", ["lines", "stream"])
def test_duplicate_lines_stay_on_one_side_and_none_is_lost(layout):
    lines = sentences(3000) * 2
    corpus = hold_out("\n".join(lines) + "\n", layout)
    train, valid = lines_of(corpus.train), lines_of(corpus.valid)
    assert not set(train) & set(valid)
    assert sorted(train + valid) == sorted(lines)
    assert 0.02 < len(valid) / len(lines) < 0.08


def test_a_very_common_line_is_never_held_out():
    for common in "abcdefghijklmnopqrstuvwxyz":
        assert f"{common}\n" in hold_out("\n".join(sentences(9) + [common] * 99), "lines").train


def test_a_stream_of_one_line_is_split():
    corpus = hold_out(" ".join(sentences(500)) + "\n", "stream")
    assert 0.02 < len(corpus.valid) / len(corpus.train) < 0.08


def test_utf8_with_a_stray_byte_is_refused_rather_than_garbled(file):
    file.write_bytes("It’s a café.\n".encode() * 300 + b"caf\xe9\n")
    with pytest.raises(OwnwordError, match="line 301"):
        read_text(file)


def test_validation_files_and_folders_are_left_out(tmp_path):
    (tmp_path / "held").mkdir()
    for name in ("a", "b", "held/c"):
        (tmp_path / name).write_text(name)
    excluding = [tmp_path / "b", tmp_path / "held"]
    assert gather([tmp_path / "b", tmp_path], None, excluding=excluding) == "a\n"


@pytest.mark.parametrize("lines", [sentences(20) + ["short"] * 370, sentences(40) * 50])
def test_odd_streams_give_up_only_a_little(lines):
    text = "\n".join(lines) + "\n"
    corpus = hold_out(text, "stream")
    assert 0 < len(corpus.valid) < 0.08 * len(text)
    assert set(lines_of(corpus.train)) & set(lines_of(corpus.valid)) <= {"short"}


def test_an_excerpt_of_lines_spans_the_list():
    assert excerpt("a\nb\nc\nd\ne\nf\n", "lines", 6) == "a\nc\ne\n"
