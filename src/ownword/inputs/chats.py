"""WhatsApp's "Export chat" file, as Android and iOS write it in any region."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import regex

from ownword.errors import require
from ownword.inputs.decoding import NotTextError

# "31/12/2026, 21:41 - " on Android and "[12/31/26, 9:41:05 PM] " on iOS. A message that was
# pasted into another has a date without a year, or after the time.
_DATE = r"\d{1,4}(?:[./-] ?\d{1,4}){1,2}\.?"
_TIME = r"(?:[^\d\n\]]{1,6})?\d{1,2}(?:[:.]| h )\d\d(?:[:.]\d\d)?[^\d\n\]]{0,18}?"
_WHEN = rf"(?:{_DATE}[,،]? {_TIME}|{_TIME}, {_DATE})"
_STAMP = regex.compile(rf"^\p{{Cf}}*(?:\[{_WHEN}\]|{_WHEN} [-–]) ", regex.MULTILINE)
_WITH_YEAR = regex.compile(r"\d+[./-] ?\d+[./-] ?\d+")
# A colon between quotes is in a notice, such as that of a group's new name.
_SIGNED = regex.compile(r'((?:[^:\n"“]|["“][^:\n"”]*["”]){1,60}):(?:[ \n]|$)(.*)', regex.DOTALL)

# What the app writes in a person's name. iOS begins each with a left-to-right mark.
_NOT_THEIR_WORDS = regex.compile(
    r"""
      \A\u200e?POLL:(?s:.*) | \u200e.* | <\p{L}[^<>\n]{4,60}>[ ]*$ | @\u2068.*?\u2069
    | \A\S+\.\w{3,4}[ ]\(.{5,40}\)$ | \A.{1,80}[ ]\(file[ ]attached\)$
    | \A(?:null|You[ ]deleted[ ]this[ ]message|This[ ]message[ ]was[ ]deleted
        |Missed[ ](?:group[ ])?(?:voice|video)[ ]call
        |Waiting[ ]for[ ]this[ ]message|live[ ]location[ ]shared
        |(?:image|video|audio|sticker|GIF|document|Contact[ ]card)[ ]omitted
        |location:[ ]http\S+)\.?$
    """,
    regex.VERBOSE | regex.MULTILINE,
)


@dataclass(frozen=True)
class Message:
    author: str
    text: str


def messages_in(text: str) -> list[Message]:
    """The messages of an export, and none for any other text."""
    spaced = text.replace("\u202f", " ").replace("\xa0", " ").replace("\u200f", "")
    heading, *entries = _STAMP.split(spaced)
    signed = [found for entry in entries if (found := _SIGNED.match(entry))]
    first = _STAMP.match(spaced, len(heading))
    is_mostly_stamped = heading.count("\n") <= 5 + len(signed) and 4 * len(signed) >= len(entries)
    if not (first and _WITH_YEAR.search(first[0]) and is_mostly_stamped):
        return []
    return [
        Message(_plain(found[1]), "" if _STAMP.match(found[2]) else found[2].strip("\n"))
        for found in signed
    ]


def without_pasted_messages(text: str) -> str:
    def is_pasted(line: str) -> bool:
        stamp = _STAMP.match(line.replace("\u202f", " "))
        return bool(stamp and _SIGNED.match(line, stamp.end()))

    return "\n".join(line for line in text.split("\n") if not is_pasted(line))


def written_by(author: str | None, messages: list[Message], path: Path) -> str:
    authors = Counter(message.author for message in messages)
    choices = ", ".join(repr(name) for name, _ in authors.most_common(10))
    require(author, f"{path} is a WhatsApp chat; choose an --author from: {choices}")
    wanted = _plain(author or "").casefold()
    own = [message.text for message in messages if message.author.casefold() == wanted]
    if not own:  # within a folder, this skips the chat
        raise NotTextError(f"{path} has nothing by {author!r}; choose an --author from: {choices}")
    return "\n".join(_NOT_THEIR_WORDS.sub("", text) for text in own)


def _plain(name: str) -> str:
    """Without direction marks, or the tilde that stands before someone who is not a contact."""
    return " ".join(regex.sub(r"\p{Cf}", "", name).lstrip("~ ").split())
