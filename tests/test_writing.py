"""Reading a person's own words from documents and chats."""

import zipfile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ownword import OwnwordError
from ownword.text.authorship import Authorship, UnclearAuthorError
from ownword.text.files import gather
from ownword.text.words import WORD
from ownword.text.writing import Repeats, in_short_lines, read_writing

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
    "Me: <video omitted> A film",
    "Me: [Forwarded] Their joke\nand its end",
    "Me: Their report.pdf • 3 pages \u200edocument omitted",
    "Me: Their card.vcf (Datei angehängt)",
    "Me: Du hast diese Nachricht gelöscht.",
    "Me: Vous avez supprimé ce message",
    "Me: Chamada de voz perdida",
    "Me: Standort: https://maps.example/?q=1,2",
    "Me: ENCUESTA:\nTea?\nOPCIÓN: Yes (1 voto)",
    "Me: I deleted your silly message",
    "Me: 7:30",
    "Me: Get iPad please",
    "Me: Tell @\u2068Meg\u2069 not to",
    "Meg: Not mine either",
]
OWN = ["Good morning", "Note: two lines", "of mine", "A caption", "Mended", "A film"]
OWN += ["I deleted your silly message", "7:30", "Get iPad please", "Tell … not to"]
TALK = [
    ("Me", "Good morning"),
    ("Jo de Vries", "Their words"),
    ("Me", "Tea: yes"),
    ("Jo de Vries", "Theirs"),
]


def lines_in(path, author=None, unclear="ask"):
    authorship = Authorship(author, unclear)
    text = gather(path, None, read=lambda *file: [read_writing(*file, authorship)])
    return [" ".join(line.split()) for line in in_short_lines(text) if WORD.search(line)]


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


@pytest.mark.parametrize(
    "layout",
    [
        "{name}, [31.12.2026 09:1{n}]\n{text}\n\n",
        "31.12.2026 - 09:1{n}:27; {name}: {text}\n",
        "[09:1{n}, 31/12/2026] {name}: {text}\n",
        "[2026-12-31T09:1{n}:00Z] <{name}> {text}\n",
        "09:1{n}\t{name}\t{text}\n",
        "{name} (9:1{n} AM): {text}\n",
        "[{name}] [9:1{n} AM] {text}\n",
        "{name} — Today at 9:1{n} PM\n{text}\n",
        "{name}  9:1{n} AM\n{text}\n",
        "{name}\nThursday, 31 December 2026 09:1{n}\n{text}\n",
        "Dec 31, 2026  9:1{n}:27 AM\n{name}\n{text}\n\n",
        "{name}\n{text}\nDec 31, 2026 9:1{n}am\n",
        "{name}: {text}\n",
        "**{name}:** {text}\n\n",
        "(noon) {name}: {text}\n",
        "{name}\n{text}.\n\n",
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".docx"])
def test_a_chat_in_any_layout_gives_only_the_authors_words(tmp_path, layout, suffix):
    text = "".join(layout.format(name=name, text=t, n=n) for n, (name, t) in enumerate(TALK))
    path = written(tmp_path / f"chat{suffix}", text)
    if suffix == ".docx":
        document = docx.Document()
        for line in text.split("\n"):
            document.add_paragraph(line)
        document.save(path)
    assert [line.rstrip(".") for line in lines_in(path, "Me")] == ["Good morning", "Tea: yes"]
    with pytest.raises(UnclearAuthorError) as asked:
        lines_in(path)
    assert asked.value.names == ["Me", "Jo de Vries"]


def test_a_message_pasted_from_someone_else_is_theirs(tmp_path):
    pasted, me, nurse = "[30/12, 10:00] Nurse: Their words\n", *(f"{STAMPS[1]}{n}: " for n in "MN")
    assert lines_in(written(tmp_path / "notes.txt", f"Look\n{pasted}\nMine")) == ["Look", "Mine"]
    text = f"{me}Look\n{pasted}and more\n{me}{pasted}{me}Mine\n{nurse}\n[1/2, 9:00] M: Old\nHers"
    assert lines_in(written(tmp_path / "chat.txt", text), "M") == ["Look", "Mine"]


@pytest.mark.parametrize(
    "passage",
    [
        "[30/12, 10:00] Nurse: Their words\nPerhaps mine",
        "-----Original Message-----\nFrom: Nurse\nTheir words\n\nPerhaps mine",
        "Nurse: Their words\nMe: Perhaps mine\nNurse: More",
    ],
)
def test_what_may_be_someone_elses_is_asked_about(tmp_path, passage):
    own = [f"Line {word} of my diary" for word in "abcdefghijklmnop"]
    path = written(tmp_path / "notes.txt", "\n".join([*own, passage]))
    with pytest.raises(UnclearAuthorError, match="unclear='drop'"):
        lines_in(path)
    assert lines_in(path, unclear="drop") == own
    assert "Perhaps mine" in " ".join(lines_in(path, unclear="keep"))


@pytest.mark.parametrize(
    "opening",
    [
        "Begin forwarded message:\n\nFrom: Nurse\n",
        "________________________________\nFrom: Nurse <n@example.org>\nSent: Monday\nTo: Me\n\n",
        "---------- Forwarded message ---------\nFrom: Nurse\nDate: Monday\n\n",
        "-----Ursprüngliche Nachricht-----\nVon: Nurse\nGesendet: Montag\n\n",
        "*From:* Nurse\n*Subject:* Hello\n",
        "On 31 Dec 2026, at 09:10, Nurse <n@example.org> wrote:\n\n",
        "On Thu, 31 Dec 2026 at 09:10, Nurse <\nn@example.org> wrote:\n",
        "Nurse wrote:\n",
        "to 31.12.2026 Nurse (n@example.org) kirjoitti:\n",
        "Nurse <n@example.org>\nThu 31 Dec, 09:10\nto me\n\n",
        "[Forwarded] ",
        "<video omitted>\n> ",
        "Am 31.12.2026 um 09:10 schrieb Nurse:\n",
        "Sent from my iPhone\n\nLe 31 déc. 2026, Nurse a écrit :\n> ",
    ],
)
def test_a_reply_gives_only_what_is_new(tmp_path, opening):
    assert lines_in(written(tmp_path / "mail.txt", f"Mine\n\n{opening}Their words")) == ["Mine"]


def test_a_thread_gives_each_mail_by_the_author_and_accounts_for_the_rest(tmp_path):
    mails = [("Ana Ruiz", "One\n\nTwo"), ("Bo", "Not\n\nmine"), ("Ana Ruiz <a@b.c>", "Three")]
    text = "".join(f"From: {name}\nSubject: Tea\n\n{body}\n\n" for name, body in mails)
    authorship = Authorship("ana", "drop")
    own = read_writing(written(tmp_path / "sent.txt", text), None, authorship)
    assert own.split() == ["One", "Two", "Three"]
    assert (
        str(authorship.learnt(own)) == "Kept 3 words. Left out 2 words that may be someone else's."
    )


@pytest.mark.parametrize(
    "text",
    [
        "Bo: Theirs\nAna: Mine\nCy: Theirs",
        "[09:10] Ana: Mine\n[09:11] mum and dad: Theirs\n[09:12] Bo: Theirs",
        "Mine\n\nFrom: Ana Brown\nTo: Ana Lee\nTheirs",
    ],
)
def test_a_short_exchange_or_a_namesake_is_not_taken_for_the_person(tmp_path, text):
    assert lines_in(written(tmp_path / "a.txt", text), "Ana") == ["Mine"]


def test_a_newer_export_adds_only_what_is_new():
    repeats = Repeats()
    assert [repeats.new_in(text) for text in ["a\nb\na", "b\na\na\nc\na"]] == ["a\nb\na", "c\na"]


@pytest.mark.parametrize("author", [None, "Nobody"])
def test_a_chat_needs_one_of_its_authors(tmp_path, author):
    path = written(tmp_path / "chat.md", "A heading\n" * 5 + chat())
    with pytest.raises(OwnwordError, match="`author` from: 'Me', 'Nurse', 'Meg'"):
        lines_in(path, author)


def test_in_a_folder_a_quiet_chat_is_skipped_and_an_unknown_kind_refused(tmp_path):
    written(tmp_path / "a.txt", chat().replace("Me:", 'Me "Ace":'))
    written(tmp_path / "b.txt", f"{STAMPS[0]}Nurse: Their words")
    assert lines_in(tmp_path, 'Me "Ace"') == OWN
    written(tmp_path / "c.txt", 'at noon Me "Ace"> Mine\nat noon Nurse> Theirs\n' * 2)
    with pytest.raises(OwnwordError, match=r"c\.txt looks like a chat"):
        lines_in(tmp_path, 'Me "Ace"')


def test_a_diary_with_times_is_not_a_chat(tmp_path):
    lines = ["31/12/2026, 21:41 - went to bed", "01/01/2027, 08:00 - got up"]
    lines += [
        "Monday: rain",
        "Tuesday: sun",
        "Monday: rain",
        "Note: buy tea",
        "From: the shop",
        "Ok",
    ]
    assert lines_in(written(tmp_path / "diary.txt", "\n".join(lines))) == lines


def test_markdown_gives_its_prose(tmp_path):
    text = (
        "---\ntitle: Hidden\n---\n# My *day*\n\nWe [walked](https://example.com) to\nthe sea &amp; "
        "back.![a photo](x.png)\n\n> Their words\n\n```\ncode()\n```\n\n- one `thing`\n\n"
        "<!-- no -->\n"
    )
    expected = ["My day", "We walked to the sea & back.", "one …"]
    assert lines_in(written(tmp_path / "day.MD", text)) == expected


def test_a_word_document_reads_as_with_its_changes_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("We wal")
    paragraph.add_run("ked").bold = True
    for change in (
        "<w:del {}><w:r><w:delText> nowhere</w:delText></w:r></w:del>",
        "<w:moveFrom {}><w:r><w:t> twice</w:t></w:r></w:moveFrom>",
        '<w:ins {} w:author="Me"><w:r><w:t xml:space="preserve"> home.</w:t></w:r></w:ins>',
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    document.add_paragraph("Their words", style="Quote")
    document.add_table(1, 1).cell(0, 0).text = "In a table\nof two lines"
    document.core_properties.author = "Me"
    document.sections[0].header.paragraphs[0].text = "A header"
    document.save(tmp_path / "letter.docx")
    assert lines_in(tmp_path / "letter.docx") == ["We walked home.", "In a table", "of two lines"]


def test_a_word_document_gives_nothing_hidden_quoted_or_inserted_by_another(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("We walked")
    for editor, text in [("Bo Li", " far"), ("Ana Ruiz", " home.")]:
        run = f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'
        paragraph._p.append(parse_xml(f'<w:ins {nsdecls("w")} w:author="{editor}">{run}</w:ins>'))
    paragraph.add_run(" Hidden").font.hidden = True
    document.styles["Quote"].style_id = "Zitat"
    document.styles["Caption"].font.hidden = True
    document.styles.add_style("toc 1", 1).style_id = "Verzeichnis1"
    document.styles.add_style("Mine", 1).base_style = document.styles["Quote"]
    for style in ("Quote", "Caption", "toc 1", "Mine"):
        document.add_paragraph("Their words", style=style)
    document.save(path := tmp_path / "letter.docx")
    assert lines_in(path, "Ana") == ["We walked … home."]
    with pytest.raises(UnclearAuthorError, match="'Ana Ruiz', 'Bo Li'"):
        lines_in(path)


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
