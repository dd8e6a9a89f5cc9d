"""Every reading command, on files as people keep them, and on ones past the limits."""

import json
import struct
import subprocess
from datetime import date

import av
import docx
import numpy as np
import openpyxl
import pytest
from conftest import COMMAND, run
from intents import save_table
from speech import save_wav, whistled

import ownword
from ownword import OwnwordError
from ownword.audio.files import read_sound, recordings_among, stream_sound
from ownword.audio.recordings import find_clips, holds_recordings
from ownword.classifier.examples import read_examples
from ownword.text import encoding, files
from ownword.text.files import gather, read_text

LINES = ["Où est le café?", "It’s £5."]


@pytest.fixture
def document(tmp_path):
    made = docx.Document()
    made.add_paragraph(LINES[0])
    made.add_paragraph(LINES[1], "Quote")
    made.save(tmp_path / "notes.docx")
    return tmp_path / "notes.docx"


@pytest.mark.parametrize("command", ["score", "embed"])
def test_commands_read_a_word_document(document, command):
    printed = run(command, document, "--json").stdout.splitlines()
    assert [json.loads(line)["text"] for line in printed] == LINES


def test_what_systems_and_editors_leave_in_a_folder_is_not_learnt(tmp_path, document, caplog):
    (tmp_path / "__MACOSX").mkdir()
    for name in ("Desktop.ini", "Thumbs.db", "~$notes.docx", "notes.txt~", "__MACOSX/notes.txt"):
        (tmp_path / name).write_text("litter")
    assert gather(tmp_path, None).splitlines() == LINES
    assert not caplog.text


def test_files_that_were_joined_keep_no_byte_order_marks(tmp_path):
    (path := tmp_path / "all").write_bytes(b"".join(f"{x}\n".encode("utf-8-sig") for x in LINES))
    assert read_text(path).splitlines() == LINES


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (rb"{\rtf1\ansi\f0\fs24 Hello there}", "rich text"),
        (b"%PDF-1.4\n1 0 obj\n<< /Type /Catalog >>", "PDF"),
        (b"PK\x03\x04\x14\0", "zip"),
        (b"\x1f\x8b\x08\0", "gzipped"),
    ],
)
def test_another_kind_of_file_is_named_whatever_it_is_called(tmp_path, content, kind):
    (tmp_path / "notes.txt").write_bytes(content)
    with pytest.raises(OwnwordError, match=kind):
        read_text(tmp_path / "notes.txt")


def test_a_long_file_that_changes_its_encoding_is_refused_with_the_line(tmp_path, monkeypatch):
    monkeypatch.setattr(encoding, "_HEAD", 64)
    (tmp_path / "a").write_bytes("é\n".encode() * 99 + b"caf\xe9\n")
    with pytest.raises(OwnwordError, match="line 100"):
        read_text(tmp_path / "a")


def test_lines_to_answer_may_be_a_file_in_any_encoding_but_a_pipe_is_never_garbled(tmp_path):
    (tmp_path / "typed").write_bytes("a caf\r\nthank y\r\n".encode("utf-16"))
    with (tmp_path / "typed").open() as file:
        answers = subprocess.check_output([*COMMAND, "suggest", "-", "--json"], stdin=file)
    assert [json.loads(line)["text"] for line in answers.splitlines()] == ["a caf", "thank y"]
    piped = subprocess.run([*COMMAND, "suggest", "-"], input=b"caf\xe9\n", capture_output=True)
    assert (piped.returncode, piped.stdout) == (2, b"")
    assert b"not UTF-8" in piped.stderr


@pytest.mark.parametrize(
    ("heading", "name"),
    [("path", "{}.wav"), ("file_name", "{}"), ("File", r"C:\Users\me\Desktop\clips\{}.wav")],
)
def test_a_table_may_leave_out_the_folder_or_be_from_another_computer(tmp_path, heading, name):
    paths = [save_wav(tmp_path / f"clips/{word}.wav", whistled(word)) for word in ("red", "blue")]
    rows = [(name.format(path.stem), path.stem) for path in paths]
    clips = find_clips(save_table(tmp_path / "list.csv", [heading, "Sentence"], rows))
    assert [clip.audio for clip in clips] == paths
    assert holds_recordings(tmp_path / "list.csv")


def test_a_missing_recording_is_never_replaced_by_a_namesake(tmp_path):
    for name in ("1.wav", "old/2.wav"):
        save_wav(tmp_path / name, whistled("red"))
    for names in (["1.wav", "2.wav"], ["a/2.wav", "b/2.wav"], ["new/2.wav"]):
        table = save_table(
            tmp_path / "list.csv", ["file_name", "text"], [(n, "red") for n in names]
        )
        assert [clip.audio for clip in find_clips(table)] == [tmp_path / name for name in names]


def test_a_table_of_texts_is_not_taken_for_recordings(tmp_path):
    assert not holds_recordings(save_table(tmp_path / "a.csv", ["file", "text"], [("a.py", "b")]))
    assert not holds_recordings(save_table(tmp_path / "b.csv", ["text", "label"], [("a", "b")]))


@pytest.mark.parametrize("content", ["✓ milk\n✗ eggs\n→ bread\n", "hello\u200b\n", "\ufffd\ufffd"])
def test_valid_utf8_is_always_read(tmp_path, content):
    (tmp_path / "a").write_bytes(content.encode())
    assert read_text(tmp_path / "a") == content


def test_utf16_without_a_mark_can_be_named(tmp_path):
    (tmp_path / "a").write_bytes(LINES[0].encode("utf-16-le"))
    assert read_text(tmp_path / "a", "UTF-16") == LINES[0]


def test_a_log_that_a_crash_damaged_does_not_cost_its_folder(tmp_path):
    (tmp_path / "a.log").write_bytes(b"a line\n" * 30_000 + bytes(99))
    (tmp_path / "b.txt").write_text("whole")
    assert gather(tmp_path, None) == "whole\n"


@pytest.mark.parametrize(
    ("value", "form"), [(0.5, "0%"), (2.5, '"£"0.00'), (date(1960, 3, 4), "d mmmm yyyy")]
)
def test_a_formatted_cell_is_refused_only_where_it_is_wanted(tmp_path, value, form):
    book = openpyxl.Workbook()
    for row in [("text", "label", "price"), ("a", 7, value), ("b", "#N/A")]:
        book.active.append(row)
    book.active["C2"].number_format = form
    book.save(path := tmp_path / "a.xlsx")
    assert [(each.input, each.label) for each in read_examples(path)] == [("a", "7")]
    with pytest.raises(OwnwordError, match="line 2, has a formatted"):
        read_examples(path, label_column="price")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{"text": {"0": "a"}, "label": {"0": "x"}}', "a list or an object"),
        ("a.jsonl", '{"text": "a", "label": NaN}', "no examples"),
        ("a.csv", "text,label\na,x\nlabel,text\ny,b", "line 3, swaps the columns"),
    ],
)
def test_a_table_is_not_misread(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(OwnwordError, match=cause):
        read_examples(tmp_path / name)


def test_a_table_of_everyones_messages_is_not_taken_for_one_persons(tmp_path):
    with pytest.raises(OwnwordError, match="is a table"):
        ownword.personalize(save_table(tmp_path / "a.csv", ["sender", "text"], [("a", "b")]))


def test_audacitys_labels_are_a_text_and_unlisted_recordings_are_noticed(tmp_path, caplog):
    for name in "ab":
        save_wav(tmp_path / f"{name}.wav", whistled("red"))
    (tmp_path / "a.txt").write_text("0.000000\t1.500000\thello\n1.500000\t2.000000\tthere\n")
    assert [clip.text for clip in find_clips(tmp_path)] == ["hello there"]
    save_table(tmp_path / "metadata.csv", ["file_name", "text"], [('"a.wav"', "red")])
    assert [clip.audio for clip in find_clips(tmp_path)] == [tmp_path / "a.wav"]
    assert "1 not in metadata.csv" in caplog.text


def test_splits_are_not_taken_for_labels(tmp_path):
    for name in ("train/yes/1.wav", "test/no/1.wav"):
        save_wav(tmp_path / name, whistled("red"))
    with pytest.raises(OwnwordError, match="divided into splits"):
        read_examples(tmp_path)


def encode(path, codec, sound, rate=16_000, times=1):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate, layout="mono")
        frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "flt", "mono")
        frame.rate = rate
        for each in [frame] * times + [None]:
            container.mux(stream.encode(each))
    return path


@pytest.mark.parametrize(
    ("suffix", "codec"),
    [("aiff", "pcm_s16be"), ("caf", "pcm_s16le"), ("mov", "aac"), ("3gp", "aac"), ("mka", "aac")],
)
def test_what_phones_and_macs_record_is_found_and_read(tmp_path, suffix, codec):
    sound = whistled("red blue")
    path = encode(tmp_path / f"Memo 1.{suffix.upper()}", codec, sound)
    assert recordings_among([tmp_path]) == [path]
    assert np.square(read_sound(path, 9)).sum() == pytest.approx(np.square(sound).sum(), rel=0.1)


def test_a_recording_of_days_is_refused_before_it_is_heard(tmp_path):
    path = encode(tmp_path / "days.wav", "pcm_u8", np.zeros(3600), rate=1, times=25)
    with pytest.raises(OwnwordError, match="over 24 hours"):
        next(stream_sound(path))


def test_long_lines_and_texts_are_refused(tmp_path, monkeypatch, english):
    for use in (english.score, english.generate, lambda line: english.evaluate(text=line)):
        with pytest.raises(OwnwordError, match="over 1,000,000 characters"):
            use("a " * 500_001)
    assert "over 1,000,000" in run("suggest", "-", stdin="a " * 500_001).stderr
    (path := tmp_path / "a").write_text("short\n" + "x" * 200_001 + "\nshort")
    monkeypatch.setattr(files, "MOST_AT_ONCE", 100)
    with pytest.raises(OwnwordError, match="over 100 characters"):
        read_text(path)
    monkeypatch.setattr(encoding, "LONGEST_LINE", 200_000)
    with pytest.raises(OwnwordError, match=r"line 2 of .* over 200,000"):
        ownword.train(path)


def test_a_huge_model_is_refused_from_its_header_and_never_made(tmp_path):
    size = 2**31
    tensor = {"dtype": "I8", "shape": [size], "data_offsets": [0, size]}
    header = json.dumps({"__metadata__": {"ownword": "2"}, "weight": tensor}).encode()
    with (tmp_path / "m").open("wb") as file:
        file.truncate(file.write(struct.pack("<Q", len(header)) + header) + size)  # sparse
    with pytest.raises(OwnwordError, match="over 8 GB"):
        ownword.load(tmp_path / "m")
    words = [f"w{number}" for number in range(300_000)]
    sizes = {"hidden": 4096, "embedding": 4096, "vocabulary": 500_000}
    with pytest.raises(OwnwordError, match="could not be opened again"):
        ownword.train(text=words, tokens="word", minutes=0.001, **sizes)
