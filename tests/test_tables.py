"""Tables of labelled examples and of pairs, as people save them."""

import gzip
import json
from zipfile import ZipFile

import openpyxl
import pytest
from speech import save_wav, whistled

from ownword import OwnwordError
from ownword.classifier.examples import read_examples, read_texts
from ownword.responder.data import read_pairs

EXAMPLES = [("Yes, café", "NA"), ("1.50", "007"), ("no; never", "None")]
PAIRS = [("hi, you", "hello"), ("ty", "thank you, dear")]


def examples(path, **options):
    return [(each.input, each.label) for each in read_examples(path, **options)]


def saved(folder, content, name="table.csv", encoding="utf-8"):
    (folder / name).write_bytes(content.encode(encoding))
    return folder / name


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.value == 7):
            cell.number_format = "000"
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('text,label\n"Yes, café",NA\n1.50,007\nno; never,None\n', "utf-8"),
        ('Label;TEXT\r\nNA;Yes, café\r\n;\r\n007;1.50\r\n\r\nNone;"no; never"', "cp1252"),
        (
            "My intents\t\n\n Text \tid\tLabel\nYes, cafe\u0301\t1\t NA\n1.50\t2\t007\n"
            "no; never\t3\tNone",
            "utf-16",
        ),
        (
            'sep=,\nText,,\n,utterance,intent\n0,"Yes, café",NA\n,\ufeffUtterance,intent,\n'
            "1,1.50,007\n2,no; never,None",
            "utf-8-sig",
        ),
    ],
)
def test_delimited_text(tmp_path, content, encoding):
    assert examples(saved(tmp_path, content, encoding=encoding)) == EXAMPLES


def test_json(tmp_path):
    rows = [{"label": label, "Text": text} for text, label in EXAMPLES]
    lines = "\n\n".join(map(json.dumps, rows)).replace('"1.50"', "1.50")
    (tmp_path / "t.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    assert examples(saved(tmp_path, lines, "t.jsonl")) == EXAMPLES
    assert examples(tmp_path / "t.jsonl.gz") == EXAMPLES
    assert examples(saved(tmp_path, json.dumps(rows, indent=1), "t.json")) == EXAMPLES


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    rows = [["Intents"], [], [None, "Label", "Text"], [None, "NA", "Yes, café"], []]
    rows += [[None, 7, "1.50", None, "a note"], [None, "None", "no; never"]]
    assert examples(workbook(tmp_path / "t.xlsx", About=[["hello"]], Data=rows)) == EXAMPLES
    path = workbook(tmp_path / "t.xlsx", A=rows, B=[["text", "label"], [2.0, True]])
    with pytest.raises(OwnwordError, match="sheets A and B; name one with `sheet`"):
        examples(path)
    assert examples(path, sheet="B") == [("2", "TRUE")]


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (
            "a,b\nhi,x",
            "`input_column` and `label_column`",
            {"input_column": "A", "label_column": 2},
        ),
        ("x;hi", "by heading", {"input_column": 2, "label_column": 1}),
        ("x,hi", "by heading or number", {"input_column": 2, "label_column": "1"}),
        ("text,label,Intent\nhi,y,x", "label and Intent; .* `label_column`", {"label_column": 3}),
        ("text,text,label\nho,hi,x", "choose one with `input_column`", {"input_column": 2}),
    ],
)
def test_ambiguous_columns_name_the_option_that_settles_them(tmp_path, content, message, options):
    path = saved(tmp_path, content)
    with pytest.raises(OwnwordError, match=message):
        examples(path)
    assert examples(path, **options) == [("hi", "x")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "text,label\nyes, please,x", "line 2, has more cells than headings"),
        ("t.csv", 'text,label\n"hi,a\nbye,b\n6 foot 2",c', "line 4, closes a quotation"),
        ("t.json", '[\n{"text": "a"},\n{]', "line 3, is not"),
        ("t.csv", "text,label\n", "has no rows below its headings"),
        ("t.xlsx", "text,label\nhi,x", "is not a workbook file"),
        ("t.xls", "anything", "save it as .xlsx"),
        ("t.jsonl", '{"text": "a", "label": "b"}\n[1]', "line 2, is not a JSON object"),
        ("t.csv", "file_name,label\na.wav,x\nb.wav,y", r"cannot find .*a\.wav, .*b\.wav"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, name, content, message):
    with pytest.raises(OwnwordError, match=message):
        examples(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("t.csv", 'text\nhello; there\n"Hi,\nyou"', {}),
        ("t.txt", 'id\ttext\n1\thello; there\n2\t"Hi,\nyou"', {"input_column": 2}),
    ],
)
def test_a_column_of_texts(tmp_path, name, content, options):
    assert read_texts(saved(tmp_path, content, name), **options) == ["hello; there", "Hi,\nyou"]


def test_a_row_that_lacks_a_cell_is_named(tmp_path, caplog):
    path = saved(tmp_path, "text,label\nhi,x\nho,\n,y")
    assert examples(path) == [("hi", "x")]
    assert caplog.messages == [
        f"Skipped: {path}, line 3, has no label",
        f"Skipped: {path}, line 4, has no input",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "text,label,notes\nyes, please,agree\nsure,agree",
        "label,text,notes\nagree,yes, please\nagree,sure",
        "text,label,notes\nyes,please,agree\nsure,agree",
        "text,label,notes\nyes, please,agree,\nsure,agree,",
    ],
)
def test_a_comma_never_spills_into_a_spare_column(tmp_path, content):
    with pytest.raises(OwnwordError, match="line 2, has more cells than other rows"):
        examples(saved(tmp_path, content))


def test_a_spare_column_may_be_filled_now_and_then(tmp_path):
    content = 'text,label,notes\n"yes, please",agree,often said\nsure,agree'
    assert examples(saved(tmp_path, content)) == [("yes, please", "agree"), ("sure", "agree")]


def test_a_workbook_may_have_an_empty_fill(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["text", "label"]), book.active.append(["hi", "x"])
    book.save(tmp_path / "a.xlsx")
    with ZipFile(tmp_path / "a.xlsx") as old, ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</fills>", b"<fill/></fills>"))
    assert examples(tmp_path / "b.xlsx") == [("hi", "x")]


def test_recordings_are_labelled_by_folder_text_or_table(tmp_path):
    clips = [save_wav(tmp_path / name / "1.wav", whistled(name)) for name in ("blue", "red")]
    assert examples(tmp_path) == [(clips[0], "blue"), (clips[1], "red")]
    clips[0].with_suffix(".txt").write_text("sky")
    assert examples(tmp_path) == [(clips[0], "blue"), (clips[1], "red")]
    clips[1].with_suffix(".txt").write_text("rose")
    assert examples(tmp_path) == [(clips[0], "sky"), (clips[1], "rose")]
    saved(tmp_path, "file_name,text,split\nblue/1.wav,a,test\nred\\1.wav,b,train", "metadata.csv")
    assert examples(tmp_path, split="train") == [(clips[1], "b")]
    table = saved(tmp_path, "file_name,text,label\nblue/1.wav,a,x")
    assert examples(table) == [(clips[0], "x")]
    assert examples(table, input_column="text") == [("a", "x")]
    assert examples(saved(tmp_path, "file_name,text,label\nmail.txt,a,x")) == [("a", "x")]


@pytest.mark.parametrize(
    "content",
    [
        'source,target\n"hi, you",hello\nty,"thank you, dear"',
        "Replies\n\nid;Reply;Request\n1;hello;hi, you\n;;\n2;thank you, dear;ty",
        "hi, you\thello\nty\tthank you, dear\n",
        "hi, you;hello\nty;thank you, dear\n",
        "\tshorthand\tmeaning\n\thi, you\thello\n\tty\tthank you, dear",
        "Full text\tshort\nhello\thi, you\nthank you, dear\tty",
    ],
)
def test_pairs_in_a_table(tmp_path, content):
    assert read_pairs(saved(tmp_path, content), None) == PAIRS


def test_unknown_headings_of_pairs_can_be_named(tmp_path):
    path = saved(tmp_path, "en\tde\tnote\nhello\thi, you\t1\nthank you, dear\tty\t2")
    with pytest.raises(OwnwordError, match="`source_column` and `target_column`"):
        read_pairs(path, None)
    assert read_pairs(path, None, source_column="de", target_column="en") == PAIRS


def test_parallel_files_stay_in_step(tmp_path, caplog):
    source = saved(tmp_path, "hi,  you\r\n\r\nty\r\n\r\n", "a.txt", "utf-16")
    assert read_pairs(source, saved(tmp_path, "hello\nlost\nthank you,\u2028dear", "b")) == PAIRS
    assert "line 2" in caplog.text
    with pytest.raises(OwnwordError, match=r"a\.txt has 3 lines and .*b has 2"):
        read_pairs(source, saved(tmp_path, "hello\nthanks\n", "b"))
