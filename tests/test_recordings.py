import json
from datetime import UTC, datetime

import numpy as np
import pytest
from speech import save_clips, save_wav, texts, whistled

from ownword import OwnwordError
from ownword.audio.dates import dates_of
from ownword.audio.mel import RATE
from ownword.audio.recordings import find_clips
from ownword.voice.data import split_by_date, usable_utterances
from ownword.voice.spelling import in_style

EXPECTED = [("a.wav", "Yes, please"), ("café.wav", "NA")]


def found(path, **choices):
    return [(clip.audio.name, clip.text) for clip in find_clips(path, **choices)]


@pytest.fixture
def folder(tmp_path):
    for name in ("a.wav", "sub/café.wav"):
        save_wav(tmp_path / name, whistled("red"))
    return tmp_path


@pytest.mark.parametrize(
    ("table", "encoding"),
    [
        ('file_name,text\na.wav,"Yes, please"\nsub/café.wav,NA\n', "utf-8"),
        ("Transcription;File Name\r\nYes, please;a.wav\r\n;\r\nNA;sub\\café.wav", "cp1252"),
        (
            "My clips\n\nfile_name\ttext\t\nA.WAV\t Yes,  please \nsub/cafe\u0301.wav\tNA\n",
            "utf-16",
        ),
        (
            'sep=,\nid, FILE_NAME, Text\n1, ./a.wav, "Yes,\nplease"\n2, sub/café.wav, NA',
            "utf-8-sig",
        ),
    ],
)
def test_a_table_as_people_save_it(folder, table, encoding):
    (folder / "metadata.csv").write_bytes(table.encode(encoding))
    assert found(folder) == found(folder / "metadata.csv") == EXPECTED


def test_json_lines(folder):
    rows = [
        {"file_name": "a.wav", "text": "Yes, please"},
        {"text": "NA", "file_name": "sub/café.wav"},
    ]
    (folder / "metadata.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    assert found(folder) == EXPECTED


def test_texts_beside_recordings(folder, caplog):
    (folder / "a.TXT").write_bytes(b"\xef\xbb\xbfYes,\r\nplease\r\n")
    (folder / "sub/café.wav.txt").write_text("NA")
    save_wav(folder / "alone.wav", whistled("red"))
    (folder / "._a.wav").write_bytes(b"what macOS leaves on a memory stick")
    assert found(folder) == EXPECTED
    assert caplog.messages == [f"Skipped: {folder / 'alone.wav'} has no text"]


def test_project_euphonias_export(tmp_path):
    for number, text in enumerate(["red", "blue"]):
        save_wav(tmp_path / f"data/{number}/recording.wav", whistled(text))
        (tmp_path / f"data/{number}/phrase.txt").write_text(text)
    assert [clip.text for clip in find_clips(tmp_path)] == ["red", "blue"]


def test_rows_are_picked_by_speaker_and_split(folder):
    rows = ["file_name,text,speaker,split", "a.wav,1,007,train", "b,2,7,train", "c,3,007,Test"]
    (folder / "metadata.csv").write_text("\n".join(rows))
    assert found(folder, speaker="007") == [("a.wav", "1"), ("c", "3")]
    assert found(folder, speaker=["007", "7"], split="test") == [("c", "3")]
    with pytest.raises(OwnwordError, match="speaker 8; choose from 007, 7"):
        find_clips(folder, speaker=["7", "8"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a.wav,hello", "needs a row of headings with file_name and text"),
        ("file_name,text\na.wav,Yes, please", "line 2, has more cells than headings"),
        ('file_name,text\na.wav,"Yes\nb.wav,no\n', "line 2, has a stray quotation mark"),
        ("file_name,text,transcription\na.wav,a,b", "has columns text and transcription"),
        ("file_name,text,date\na.wav,a,01/02/2026", "the date 01/02/2026 in .* is unclear"),
        ("file_name,text,date\na.wav,a,2026-01-02\nb.wav,b,soon", "the date soon in"),
        ('file_name,text\na.wav,"Yes\nb.wav,no"\n', "line 3, closes a quotation"),
        ("file_name,text\n", "has no rows below its headings"),
    ],
)
def test_an_unclear_table_is_refused(folder, table, message):
    (folder / "metadata.csv").write_text(table)
    with pytest.raises(OwnwordError, match=message):
        find_clips(folder, dated=True)


def test_dates_come_from_a_column(folder):
    rows = ["a.wav,a,2026-03-04 10:30", "b.wav,b,2026/3/5", "2026-03-06/c.wav,c,", "1234-56-78,d,"]
    (folder / "metadata.csv").write_text("\n".join(["file_name,text,date", *rows]))
    days = [datetime(2026, 3, *rest, tzinfo=UTC) for rest in [(4, 10, 30), (5,)]]
    assert [clip.date for clip in find_clips(folder, dated=True)] == [*days, None, None]


@pytest.mark.parametrize(
    "cells",
    [
        ["3/1/2026", "3/25/2026 9:00"],
        ["01/03/26", "25/03/26"],
        ["1.3.2026", "2026-03-25"],
        ["2026/03/01T10:00", "25 March 2026, 9:05 PM"],
        ["1-Mar-26", "March 25, 2026"],
    ],
)
def test_a_spreadsheets_dates_are_read_when_the_column_settles_their_order(cells):
    days = [datetime(2026, 3, day, tzinfo=UTC) for day in (1, 25)]
    assert dates_of([*cells, ""], "a table") == [*days, None]


@pytest.mark.parametrize(
    "cell", ["3/25 14:30", "25 Mar 10:30", "10:30:15", "25/03/2567", "3/4/2026"]
)
def test_a_partial_or_ambiguous_date_is_refused(cell):
    with pytest.raises(OwnwordError, match="is unclear"):
        dates_of([cell], "a table")


def test_a_number_in_a_name_is_never_taken_for_a_date(tmp_path):
    for name in ("common_voice_en_20301105", "2026-03/12"):
        save_wav(tmp_path / f"{name}.wav", whistled("red")).with_suffix(".txt").write_text("red")
    assert [clip.date for clip in find_clips(tmp_path, dated=True)] == [None, None]


def test_quotation_marks_between_tabs_are_text(folder):
    (folder / "metadata.tsv").write_text('file_name\ttext\na.wav\t"Hello," she said\n')
    assert found(folder) == [("a.wav", '"Hello," she said')]


def test_bad_clips_are_named_and_the_rest_are_used(tmp_path, caplog):
    save_clips(tmp_path, texts(11))
    save_wav(
        tmp_path / "0.wav", np.r_[np.zeros(RATE), np.random.default_rng(0).normal(0, 0.01, RATE)]
    )
    save_wav(tmp_path / "1.wav", 20 * whistled("red green"))
    (tmp_path / "2.wav").write_text("not sound")
    (tmp_path / "3.txt").write_text("far too many words " * 40)
    (tmp_path / "4.txt").write_text("привет")
    (tmp_path / "6.wav").write_bytes((tmp_path / "5.wav").read_bytes())
    save_wav(tmp_path / "7.wav", np.tile(whistled("red green"), 50))
    save_wav(tmp_path / "8.wav", 3 * whistled("red green"))  # loud, but whole
    kept = [sample.name for sample in usable_utterances(find_clips(tmp_path))]
    assert kept == [str(tmp_path / f"{number}.wav") for number in (1, 10, 5, 8, 9)]
    notes = ["0.wav is silent", "1.wav is clipped", "2.wav is damaged", "3.wav is too short"]
    notes += ["4.wav is not English", "6.wav is a copy", "7.wav has over 30 seconds"]
    assert [note for note in notes if note not in caplog.text] == []
    assert caplog.text.count("is clipped") == 1


def test_the_newest_clips_are_both_learnt_and_held_out():
    given = [(whistled("red", seed=n), "red", datetime(2026, 1 + n % 4, 1)) for n in range(40)]
    learnt, held_out = split_by_date(usable_utterances(find_clips(given)))
    assert [sample.date.month for sample in held_out] == [4] * 5 + [3]
    assert sum(sample.date.month == 4 for sample in learnt) == 5
    assert len(learnt) == 34
    given.append((whistled("blue"), "blue", datetime(2026, 9, 1)))
    assert "blue" in [
        sample.text for sample in split_by_date(usable_utterances(find_clips(given)))[0]
    ]


@pytest.mark.parametrize(
    ("text", "heard", "expected"),
    [
        ("well tom i said no", "Well, Tom, and said now.", "Well, Tom, I said no."),
        ("IS IT TIME", "Is it dime?", "Is it time?"),
        ("Ask McKay!", "ask mckay", "Ask McKay!"),
        ("seven", "", "Seven."),
        ("i need help now", "I need. Yelp. Now.", "I need help now."),
        ('He said "stop."', "He said stop", 'He said "stop."'),
        ("go home now", "Go home. Now then,", "Go home. Now."),
    ],
)
def test_a_text_takes_the_style_but_never_the_words_of_the_base(text, heard, expected):
    assert in_style(text, heard) == expected
