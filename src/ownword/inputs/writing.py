"""A person's own words, out of the documents and chats that they keep them in."""

import textwrap
from pathlib import Path

import regex

from ownword.errors import require
from ownword.inputs import whatsapp
from ownword.inputs.archive import open_archive
from ownword.inputs.corpus import guess_layout
from ownword.inputs.decoding import NotTextError, clean, decoded
from ownword.inputs.documents import docx_text
from ownword.inputs.spreadsheets import SUFFIXES
from ownword.inputs.text import read_text, suffix_of

_MARKDOWN = (".md", ".markdown")
_OTHER_FORMATS = (".doc", ".odt", ".rtf", ".pdf", ".pages", ".html", ".htm", ".eml", ".mbox")
_LONGEST_LINE = 400  # characters; a longer paragraph is taken a few sentences at a time

_QUOTED = regex.compile(
    r"^(?: *>.*|On .{10,120} wrote:|-+ ?(?i:original|forwarded) [Mm]essage ?-+\n(?s:.*))$",
    regex.MULTILINE,
)
_WRAP = regex.compile(r"(?<=.{50}[^.!?\n]) *\n *(?=\S)")
_FRONT_MATTER = regex.compile(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", regex.DOTALL)
_SENTENCES = regex.compile(rf".{{1,{_LONGEST_LINE}}}(?:$|(?<=[.!?]\W?) )|.+?(?:$|(?<=[.!?]) )")


class WritingReader:
    """Reads files into lines: a message, a paragraph or a few sentences each."""

    def __init__(self, author: str | None) -> None:
        self.author = author
        self.has_read_chat = False

    def __call__(self, path: Path, encoding: str | None) -> list[str]:
        return [self.read(path, encoding)]

    def read(self, path: Path, encoding: str | None) -> str:
        suffix = suffix_of(path)
        if suffix in _OTHER_FORMATS:
            raise NotTextError(f"cannot read {path}; save it as .docx or plain text")
        if suffix in SUFFIXES:  # its other columns may be other people's words
            raise NotTextError(f"{path} is a table; save the person's own words as plain text")
        if suffix == ".docx":
            return docx_text(path, quotations=False)
        text = _zipped_chat(path, encoding) if suffix == ".zip" else read_text(path, encoding)
        if messages := whatsapp.messages_in(text):
            own = whatsapp.written_by(self.author, messages, path)
            self.has_read_chat = True
            return own
        if suffix == ".zip":
            raise NotTextError(f"{path} is not a WhatsApp export; unpack it and give the folder")
        text = whatsapp.without_pasted_messages(text)
        require(
            not self.author or text.casefold().count(f"{self.author.casefold()}: ") < 2,
            f"{path} looks like a chat, but not as WhatsApp exports one; leave it out",
        )
        if suffix in _MARKDOWN:
            return _markdown(text)
        text = _QUOTED.sub("", text)
        return _WRAP.sub(" ", text) if _is_wrapped(text) else text

    def require_author_found(self) -> None:
        """Otherwise a chat in an unknown form would be learnt whole, with everyone's words."""
        require(
            self.has_read_chat or self.author is None,
            f"no file is a WhatsApp export with messages by {self.author!r}; leave --author out "
            "if all the text is the person's own",
        )


def in_short_lines(text: str) -> list[str]:
    return [
        piece
        for line in text.split("\n")
        for sentences in _SENTENCES.findall(line)
        for piece in (
            textwrap.wrap(sentences, _LONGEST_LINE)
            if len(sentences) > 3 * _LONGEST_LINE
            else [sentences.strip()]
        )
    ]


def _is_wrapped(text: str) -> bool:
    longest = sorted(map(len, text.split("\n")))[text.count("\n") * 19 // 20]
    return longest <= 100 and guess_layout(text)[0] == "stream"


def _zipped_chat(path: Path, encoding: str | None) -> str:
    with open_archive(path, "zip") as archive:
        names = [name for name in archive.namelist() if regex.fullmatch(r"[^/.][^/]*\.txt", name)]
        chats = [name for name in names if regex.search("_chat|WhatsApp", name)] or names
        return "".join(decoded(archive.open(chats[0]), str(path), encoding)) if chats else ""


def _markdown(text: str) -> str:
    """Prose alone: no code, addresses, HTML or quotations."""
    from markdown_it import MarkdownIt

    breaks = {"softbreak": " ", "hardbreak": "\n"}
    paragraphs, quotations = [], 0
    for block in MarkdownIt().enable(["table", "strikethrough"]).parse(_FRONT_MATTER.sub("", text)):
        quotations += block.nesting * (block.tag == "blockquote")
        if block.children and not quotations:
            parts = [
                part.content if part.type == "text" else breaks.get(part.type, "")
                for part in block.children
            ]
            paragraphs.append("".join(parts))
    return clean("\n".join(paragraphs))
