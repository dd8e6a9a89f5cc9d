"""Keeping only what the person wrote themselves, and accounting for the rest."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

import regex

from ownword.errors import OwnwordError, Template, require
from ownword.text import chats
from ownword.text.documents import Document
from ownword.text.encoding import NotTextError, clean
from ownword.text.mail import QUOTED_LINES, split_thread
from ownword.text.notices import without_marks, without_notices
from ownword.text.words import GAP, WORD, fold, words_of

# What to do with text that may or may not be the person's.
Unclear = Literal["ask", "drop", "keep"]

_BY_OTHERS, _BY_APPS = "by other people", "in notices and forwarded messages"
_UNCLEAR = "that may be someone else's"
_MOST_NAMES = 12


class UnclearAuthorError(OwnwordError):
    def __init__(self, cause: str, names: list[str], is_whole: bool) -> None:
        """One of `names` may be the person's. `is_whole` if no part of the text is beyond doubt."""
        choose = Template("choose an {author} from: {}", ", ".join(map(repr, names)))
        drop = Template("pass {unclear=drop} to leave that out")
        keep = Template("pass {unclear=keep} if it is all the person's own")
        super().__init__(cause, *[choose] * bool(names), *[drop] * (not is_whole), keep)
        self.names, self.is_whole = names, is_whole


class AbsentAuthorError(UnclearAuthorError, NotTextError):
    """Within a folder, this skips the chat."""


@dataclass(frozen=True)
class Learnt:
    """How many words were kept, and how many were left out for each reason."""

    words: int
    left_out: dict[str, int]

    def __str__(self) -> str:
        lost = "; ".join(f"{_counted(count)} {why}" for why, count in self.left_out.items())
        return f"Kept {_counted(self.words)}." + f" Left out {lost}." * bool(lost)


@dataclass(frozen=True)
class Authorship:
    author: str | None = None
    unclear: Unclear = "ask"
    left_out: Counter[str] = field(default_factory=Counter)  # words so far, by why

    def __post_init__(self) -> None:
        require(self.unclear in get_args(Unclear), Template("{unclear} must be ask, drop or keep"))

    def learnt(self, kept: str) -> Learnt:
        return Learnt(len(words_of(kept)), dict(+self.left_out))

    def own_words(self, text: str, source: str) -> str:
        """Of a chat, a mail or any other text."""
        if (own := self.of_chat(text, source)) is not None:
            return own
        return self.unquoted(self.of_prose(text, source))

    def of_chat(self, text: str, source: str) -> str | None:
        """None for a text that is not to be taken for one."""
        messages = chats.messages_in(text, is_wary=self.unclear == "ask" or bool(self.author))
        if not messages or (self.unclear == "keep" and not self.author):
            return None
        title, *messages = messages
        names = [name for name, _ in Counter(each.author for each in messages).most_common()]
        if not self.author:
            return self._settled(text, f"{source} is a chat", names, is_whole=True)
        wanted = chats.plain_name(self.author).casefold()
        if wanted not in map(str.casefold, names):
            cause = f"{source} has nothing by {self.author!r}"
            raise AbsentAuthorError(cause, names[:_MOST_NAMES], is_whole=True)
        own = [self._lost(title.text, _UNCLEAR)]
        for message in messages:
            if message.author.casefold() == wanted:
                own.append(self._of_message(message.text))
            else:
                self._lost(message.text, _BY_OTHERS)
        return "\n".join(own)

    def of_prose(self, text: str, source: str) -> str:
        """Less any chat that was pasted in, and any earlier mail."""
        signature = rf"(?<!\w){regex.escape(self.author or '')}\W?[:>\]|\t]"
        if self.author and len(regex.findall(signature, text, regex.IGNORECASE)) > 1:
            text = self._settled(text, f"{source} looks like a chat", is_whole=True)
        opening, mails = split_thread(text)
        parts = [self._unpasted(opening, source)]
        senders = list(dict.fromkeys(mail.sender for mail in mails if mail.sender))
        for mail in mails:
            if self._is_author(mail.sender) and not self._is_author(mail.recipients):
                parts.append(self._unpasted(mail.body, source))
            elif mail.is_one_paragraph and WORD.search(opening) and self.unclear != "keep":
                parts.append(self._lost(mail.body, _BY_OTHERS))
            else:
                cause = f"{source} has a mail, from line {mail.line:,}, that may be someone else's"
                parts.append(self._settled(mail.body, cause, [] if self.author else senders))
        return self._less("\n".join(parts), without_marks)

    def unquoted(self, text: str) -> str:
        return QUOTED_LINES.sub(lambda line: self._lost(line[0], _BY_OTHERS), text)

    def of_document(self, document: Document, source: str) -> str:
        """Less its quotations, and what others inserted with changes tracked."""
        editors = sorted({run.inserted_by for run in document.runs if run.inserted_by is not None})
        parts = []
        for run in document.runs:
            editor, text = run.inserted_by, run.text
            if editor is not None and not self.author and editors != [document.creator]:
                cause = f"{source} has changes that were tracked"
                text = self._settled(text, cause, list(filter(None, editors)))
            elif run.is_quotation or (editor and self.author and not self._is_author(editor)):
                text = self._lost(text, _BY_OTHERS)
            parts.append(text or f" {GAP} " * bool(WORD.search(run.text)))
        return clean("".join(parts))

    def _of_message(self, text: str) -> str:
        """Nothing shows where something that was pasted into it ends, so the rest goes too."""
        own = self._less(text, without_notices)
        end = len(own)
        if "\n" in own or ":" in own:
            end = min([len(split_thread(own)[0]), *(start for start, _ in chats.pasted_in(own))])
        return self.unquoted(own[:end]) + self._lost(own[end:], _BY_OTHERS)

    def _unpasted(self, text: str, source: str) -> str:
        parts, done = [], 0
        for start, end in chats.pasted_in(text) if self.unclear != "keep" else []:
            passage = text[start:end]
            parts.append(text[done:start])
            if chats.is_copied_whole(passage):
                self._lost(passage, _BY_OTHERS)
            else:
                opening = passage.partition("\n")[0][:40]
                parts.append(self._settled(passage, f"{source} has a chat in it, at “{opening}”"))
            done = end
        return "".join([*parts, text[done:]])

    def _less(self, text: str, without: Callable[[str], str]) -> str:
        if (own := without(text)) != text:
            self.left_out[_BY_APPS] += len(words_of(text)) - len(words_of(own))
        return own

    def _is_author(self, name: str) -> bool:
        """Mail and Word give a full name where the person may give a first one."""
        wanted = set(words_of(fold(self.author or "")))
        return bool(wanted) and wanted <= set(words_of(fold(name)))

    def _settled(
        self, text: str, cause: str, names: list[str] | None = None, *, is_whole: bool = False
    ) -> str:
        if self.unclear == "ask" and WORD.search(text):
            raise UnclearAuthorError(cause, (names or [])[:_MOST_NAMES], is_whole)
        return text if self.unclear == "keep" else self._lost(text, _UNCLEAR)

    def _lost(self, text: str, why: str) -> str:
        self.left_out[why] += len(words_of(text))
        return ""


def _counted(words: int) -> str:
    return f"{words:,} word{'s' * (words != 1)}"
