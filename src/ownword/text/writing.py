"""A person's own words, out of the documents and chats that they keep them in."""

import textwrap
from collections import Counter
from pathlib import Path

import regex

from ownword.text.archive import open_archive
from ownword.text.authorship import Authorship
from ownword.text.corpus import guess_layout
from ownword.text.documents import Document
from ownword.text.encoding import NotTextError, clean, decoded
from ownword.text.files import STANDARD_INPUT, read_text, suffix_of
from ownword.text.spreadsheets import SUFFIXES
from ownword.text.words import GAP, words_of

_REPEATED = "that are counted already, from an earlier file"

_MARKDOWN = (".md", ".markdown")
_OTHER_FORMATS = [".doc", ".odt", ".rtf", ".pdf", ".pages", ".html", ".htm", ".xml"]
_OTHER_FORMATS += [".eml", ".mbox", ".msg", ".vtt", ".srt"]  # which hold several people's words
_LONGEST_LINE = 400  # characters; a longer paragraph is taken a few sentences at a time

_WRAP = regex.compile(r"(?<=.{50}[^.!?\n]) *\n *(?=\S)")
_FRONT_MATTER = regex.compile(r"\A---\n[\w-]+:.*?\n(?:---|\.\.\.)\n", regex.DOTALL)
_SENTENCES = regex.compile(rf".{{1,{_LONGEST_LINE}}}(?:$|(?<=[.!?]\W?) )|.+?(?:$|(?<=[.!?]) )")


def read_writing(path: Path, encoding: str | None, authorship: Authorship) -> str:
    """A message, a paragraph or a few sentences on each line."""
    suffix, source = suffix_of(path), "the input" if path == STANDARD_INPUT else str(path)
    if suffix in _OTHER_FORMATS:
        raise NotTextError(f"cannot read {path}", "save it as .docx or plain text")
    if suffix in SUFFIXES:  # its other columns may be other people's words
        raise NotTextError(f"{path} is a table", "save the person's own words as plain text")
    if suffix == ".docx":
        return authorship.own_words(authorship.of_document(Document.read(path), source), source)
    text = _zipped_chat(path, encoding) if suffix == ".zip" else read_text(path, encoding)
    if (own := authorship.of_chat(text, source)) is not None:
        return own
    if suffix == ".zip":
        raise NotTextError(f"{path} is not the export of a chat", "unpack it and give the folder")
    if suffix in _MARKDOWN:
        return _markdown(authorship.of_prose(_FRONT_MATTER.sub("", text), source))
    text = authorship.unquoted(authorship.of_prose(text, source))
    return _WRAP.sub(" ", text) if _is_wrapped(text) else text


class Repeats:
    """Counts a line once however many files hold it, as a newer export repeats an older one."""

    def __init__(self) -> None:
        self._given = Counter[str]()

    def new_in(self, text: str, left_out: Counter[str] | None = None) -> str:
        here, lines = Counter[str](), []
        for line in text.split("\n"):
            here[line] += 1
            if here[line] > self._given[line]:
                lines.append(line)
            elif left_out is not None:
                left_out[_REPEATED] += len(words_of(line))
        for line, count in here.items():
            self._given[line] = max(count, self._given[line])
        return "\n".join(lines)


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

    breaks = {"softbreak": " ", "hardbreak": "\n", "code_inline": GAP}
    paragraphs, quotations = [], 0
    for block in MarkdownIt().enable(["table", "strikethrough"]).parse(text):
        quotations += block.nesting * (block.tag == "blockquote")
        if block.children and not quotations:
            parts = [
                part.content if part.type == "text" else breaks.get(part.type, "")
                for part in block.children
            ]
            paragraphs.append("".join(parts))
    return clean("\n".join(paragraphs))
