"""Reading a person's own words from documents and chats."""

import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ownword import OwnwordError
from ownword.inputs.text import gather
from ownword.inputs.writing import WritingReader, in_short_lines

STAMPS = [
    "12/31/26, 9:41\u202fPM - ",
    "31/12/2026, 21:41 - ",
    "31.12.26, 21:41 - ",
    "31-12-2026 21:41 - ",
    "31/12/26, 9:41 p.\xa0m. - ",
    "2026/12/31 晚上9:41 - ",
    "2026. 12. 31. 오후 9:41 - ",
    "31.12.2026 klo 21.41 - ",
    "[31/12/2026, 21:41:05] ",
    "\u200e[12/31/26, 9:41:05\u202fPM] ",
    "[2026-12-31 21:41:05] ",
    "[31.12.2026 klo 21.41.05] ",
    "31/12/2026 à 21:41 - ",
    "2026-12-31 21 h 41 - ",
]
CHAT = [
    "Messages and calls are end-to-end encrypted. Tap to learn more.",
    "Me: Good morning",
    "Nurse: Their words\nand more of theirs",
    "Me: Note: two lines\nof mine",
    'Nurse changed the subject to "Care: rota"',
    "Me: <Media omitted>",
    "Me: \u200eimage omitted",
    "Me: IMG-20261231-WA0001.jpg (file attached)\nA caption",
    "Me: You deleted this message",
    "Me: Mended <This message was edited>",
    "Me: POLL:\nTea?\nOPTION: Yes (1 vote)",
    "Meg: Not mine either",
]
OWN = ["Good morning", "Note: two lines", "of mine", "A caption", "Mended"]


def lines_in(path, author=None):
    reader = WritingReader(author)
    text = gather(path, None, read=reader)
    reader.require_author_found()
    return [line for line in in_short_lines(text) if line]


def written(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def chat(stamp=STAMPS[0]):
    return "".join(f"{stamp}{entry}\n" for entry in CHAT)


@pytest.mark.parametrize("stamp", STAMPS)
def test_a_chat_gives_only_the_authors_words(tmp_path, stamp):
    assert lines_in(written(tmp_path / "chat.txt", chat(stamp)), "me") == OWN


def test_a_chat_may_be_zipped_or_saved_on_windows(tmp_path):
    with zipfile.ZipFile(tmp_path / "chat.zip", "w") as archive:
        archive.writestr("attached.txt", "A file that someone sent")
        archive.writestr("_chat.txt", chat())
    assert lines_in(tmp_path / "chat.zip", "Me") == OWN
    saved = written(tmp_path / "chat.txt", chat().replace("\n", "\r\n"), "utf-16")
    assert lines_in(saved, "Me") == OWN


def test_a_message_pasted_from_someone_else_is_theirs(tmp_path):
    pasted, me = "[30/12, 10:00] Nurse: Their words\n", f"{STAMPS[1]}Me: "
    assert lines_in(written(tmp_path / "notes.txt", f"Look\n{pasted}Mine")) == ["Look", "Mine"]
    text = f"{me}Look\n{pasted}{me}{pasted}{pasted}{me}Mine\n"
    assert lines_in(written(tmp_path / "chat.txt", text), "Me") == ["Look", "Mine"]


@pytest.mark.parametrize("author", [None, "Nobody"])
def test_a_chat_needs_one_of_its_authors(tmp_path, author):
    path = written(tmp_path / "chat.md", "A heading\n" * 5 + chat())
    with pytest.raises(OwnwordError, match="--author from: 'Me', 'Nurse', 'Meg'"):
        lines_in(path, author)


def test_in_a_folder_a_quiet_chat_is_skipped_and_an_unknown_kind_refused(tmp_path):
    written(tmp_path / "a.txt", chat().replace("Me:", 'Me "Ace":'))
    written(tmp_path / "b.txt", f"{STAMPS[0]}Nurse: Their words")
    assert lines_in(tmp_path, 'Me "Ace"') == OWN
    written(tmp_path / "c.txt", '(noon) Me "Ace": Mine\n(noon) Nurse: Theirs\n' * 2)
    with pytest.raises(OwnwordError, match=r"c\.txt looks like a chat"):
        lines_in(tmp_path, 'Me "Ace"')


def test_an_author_needs_a_chat(tmp_path):
    with pytest.raises(OwnwordError, match="no file is a WhatsApp export"):
        lines_in(written(tmp_path / "chat.txt", "Me: hello\nNurse: hello\n"), "Me")


def test_a_diary_with_times_is_not_a_chat(tmp_path):
    lines = ["31/12/2026, 21:41 - went to bed", "01/01/2027, 08:00 - got up"]
    assert lines_in(written(tmp_path / "diary.txt", "\n".join(lines))) == lines


def test_markdown_gives_its_prose(tmp_path):
    text = (
        "---\ntitle: Hidden\n---\n# My *day*\n\nWe [walked](https://example.com) to\nthe sea &amp; "
        "back.![a photo](x.png)\n\n> Their words\n\n```\ncode()\n```\n\n- one `thing`\n\n"
        "<!-- no -->\n"
    )
    expected = ["My day", "We walked to the sea & back.", "one"]
    assert lines_in(written(tmp_path / "day.MD", text)) == expected


def test_a_word_document_reads_as_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("We wal")
    paragraph.add_run("ked").bold = True
    for change in (
        "<w:del {}><w:r><w:delText> nowhere</w:delText></w:r></w:del>",
        "<w:moveFrom {}><w:r><w:t> twice</w:t></w:r></w:moveFrom>",
        '<w:ins {}><w:r><w:t xml:space="preserve"> home.</w:t></w:r></w:ins>',
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    document.add_paragraph("Their words", style="Quote")
    document.add_table(1, 1).cell(0, 0).text = "In a table\nof two lines"
    document.sections[0].header.paragraphs[0].text = "A header"
    document.save(tmp_path / "letter.docx")
    assert lines_in(tmp_path / "letter.docx") == ["We walked home.", "In a table", "of two lines"]


@pytest.mark.parametrize("name", ["letter.docx", "letter.rtf", "chat.zip"])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(OwnwordError, match=name):
        lines_in(written(tmp_path / name, r"{\rtf1 hello}"))


def test_wrapped_paragraphs_are_joined_and_quotations_left_out(tmp_path):
    first, second = "We went down to the sea in the morning, and then we came", "home for tea."
    text = f"{first}\n{second}\n\nOn Monday, at ten, the nurse wrote:\n> Their words\n"
    text += "-----Original Message-----\nMore of their words\n"
    assert lines_in(written(tmp_path / "mail.txt", text)) == [f"{first} {second}"]


@pytest.mark.parametrize("piece", ["This is a sentence. ", "word ", "字"])
def test_a_text_on_one_line_is_cut_up_whole(piece):
    lines = in_short_lines(piece * 2000)
    assert max(map(len, lines)) <= 400
    assert "".join(lines).replace(" ", "") == piece.replace(" ", "") * 2000
