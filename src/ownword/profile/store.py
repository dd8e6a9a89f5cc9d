"""A profile on disk: the messages that were learnt, and the words never to suggest."""

import logging
import os
import re
import secrets
import sqlite3
import unicodedata
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from threading import Lock
from typing import Self

import platformdirs

from ownword.errors import OwnwordError, explained, require
from ownword.output import make_private_folder
from ownword.profile.bans import Bans, digest_of
from ownword.text.encoding import clean
from ownword.text.words import WORD, fold, without_words, words_of

# Each takes a profile from one format version to the next.
_MIGRATIONS = [
    [
        "CREATE TABLE messages (id INTEGER PRIMARY KEY, text TEXT NOT NULL)",
        "CREATE TABLE forgotten (word TEXT PRIMARY KEY)",
    ],
    [
        "ALTER TABLE messages ADD key TEXT",
        "ALTER TABLE messages ADD draft TEXT",
        "ALTER TABLE messages ADD is_deleted INTEGER NOT NULL DEFAULT 0",
        "UPDATE messages SET key = lower(hex(randomblob(8)))",
        "CREATE TABLE erased (digest TEXT PRIMARY KEY)",
        "CREATE TABLE restored (word TEXT PRIMARY KEY)",
    ],
]
FORMAT_VERSION = len(_MIGRATIONS)
_ALIKE, _MOST_COMPARED = 0.6, 500  # the share of characters that a correction keeps; how many

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Message:
    id: int
    text: str
    key: str  # unlike the id, never that of another message; it stays through a correction
    is_deleted: bool


class Profile:
    """Every change is on disk before its method returns. Threads and processes can share one."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, folder_of(name) / "words.sqlite"
        self._lock = Lock()
        with explained(f"open {self.path}", "set OWNWORD_HOME to a folder that you can write to"):
            if not self.path.exists():
                log.info("Starting a new profile in %s.", self.path.parent)
                make_private_folder(self.path.parent)
                self.path.touch(0o600)
        with self._explained():
            self._database = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute("PRAGMA secure_delete = ON")  # overwrite what is erased
            version = self._version()
        require(version <= FORMAT_VERSION, f"{self.path} is from a later ownword", "upgrade")
        if version < FORMAT_VERSION:
            self._migrate()

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.name,)

    def add(self, text: str, draft: str | None = None, *, written: str = "") -> None:
        """Store a message. If it was `written` as a correction of its draft's last, that goes."""
        with self._changing() as database:
            latest = (
                "SELECT id, text, key FROM messages WHERE draft = ? AND NOT is_deleted "
                "ORDER BY id DESC LIMIT 1"
            )
            key = None
            for id, earlier, its_key in database.execute(latest, [draft]).fetchall():
                if _corrects(written, earlier) or _corrects(text, earlier):
                    database.execute("DELETE FROM messages WHERE id = ?", [id])
                    key = its_key
            _insert(database, text, draft, key)

    def merge(self, texts: list[str], bans: Bans) -> int:
        """Take what another profile has more of, and say how many messages that was."""
        with self._changing() as database:
            own, added = self._bans(), 0
            here = Counter(without_words(message.text, own) for message in self._messages())
            for text in (without_words(text, own) for text in texts):
                here[text] -= 1
                added += here[text] < 0 and _insert(database, text)
            rows = [(digest,) for digest in bans.digests]
            database.executemany("INSERT OR IGNORE INTO erased VALUES (?)", rows)
        for word in bans.words:
            self.ban(word)
        return added

    def set_deleted(self, id: int, is_deleted: bool) -> None:
        """A message and every copy of it. They are kept until `erase_deleted`."""
        with self._changing() as database:
            alike = "text = (SELECT text FROM messages WHERE id = ?)"
            database.execute(f"UPDATE messages SET is_deleted = ? WHERE {alike}", [is_deleted, id])

    def erase_deleted(self) -> None:
        with self._changing() as database:
            database.execute("DELETE FROM messages WHERE is_deleted")

    def ban(self, word: str) -> None:
        """Never learn or suggest a word again. `allow` undoes all of this."""
        word = one_word(word)
        with self._changing() as database:
            if digest_of(word) not in self._bans().digests:
                database.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [word])

    def erase_words(self, words: frozenset[str]) -> None:
        """Take folded words out of the messages, and keep them banned without naming them."""
        with self._changing() as database:
            for word in words:
                database.execute("INSERT OR IGNORE INTO erased VALUES (?)", [digest_of(word)])
            erased = Bans(digests=self._bans().digests)
            for table in ("forgotten", "restored"):
                named = [(w,) for w in self._column(f"SELECT word FROM {table}") if w in erased]
                database.executemany(f"DELETE FROM {table} WHERE word = ?", named)
            for message in self._messages():
                if (text := without_words(message.text, erased)) != message.text:
                    database.execute(
                        "UPDATE messages SET text = ? WHERE id = ?", [text, message.id]
                    )

    def allow(self, word: str) -> None:
        """Lift a ban. The word is noted, as a model that was trained meanwhile lacks it."""
        word = one_word(word)
        with self._changing() as database:
            if word in self._bans():
                database.execute("INSERT OR IGNORE INTO restored VALUES (?)", [word])
            database.execute("DELETE FROM forgotten WHERE word = ?", [word])
            database.execute("DELETE FROM erased WHERE digest = ?", [digest_of(word)])

    def bans(self) -> Bans:
        with self._explained():
            return self._bans()

    def restored(self) -> list[str]:
        with self._explained():
            return self._column("SELECT word FROM restored ORDER BY word")

    def messages(self) -> list[Message]:
        """The oldest first, deleted ones included."""
        with self._explained():
            return self._messages()

    def texts(self) -> list[str]:
        """Of the messages that are not deleted, the oldest first."""
        with self._explained():
            return self._column("SELECT text FROM messages WHERE NOT is_deleted ORDER BY id")

    def latest(self, count: int) -> list[str]:
        """Of the different messages that were written on the page, the newest first."""
        query = "SELECT text FROM messages WHERE draft IS NOT NULL AND NOT is_deleted"
        with self._explained():
            return self._column(f"{query} GROUP BY text ORDER BY max(id) DESC LIMIT {count:d}")

    def revision(self) -> tuple[int, int]:
        """Differs after any change, whoever made it."""
        with self._explained():
            (by_others,) = self._database.execute("PRAGMA data_version").fetchone()
            return by_others, self._database.total_changes

    def _migrate(self) -> None:
        with self._changing() as database:
            for statements in _MIGRATIONS[self._version() :]:  # another process may have been first
                for statement in statements:
                    database.execute(statement)
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _version(self) -> int:
        return int(self._database.execute("PRAGMA user_version").fetchone()[0])

    def _messages(self) -> list[Message]:
        rows = self._database.execute("SELECT id, text, key, is_deleted FROM messages ORDER BY id")
        return [Message(id, text, key, bool(is_deleted)) for id, text, key, is_deleted in rows]

    def _bans(self) -> Bans:
        words, digests = map(self._column, ["SELECT * FROM forgotten", "SELECT * FROM erased"])
        return Bans(frozenset(words), frozenset(digests))

    def _column(self, query: str) -> list[str]:
        return [value for (value,) in self._database.execute(query)]

    @contextmanager
    def _changing(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """One thread at a time, with SQLite's failures put in one line."""
        try:
            with self._lock:
                yield
        except sqlite3.Error as error:
            raise OwnwordError(
                f"cannot use {self.path}: {error}", "free some space, or restore it from a backup"
            ) from error


def one_word(text: str) -> str:
    """Folded."""
    words = words_of(fold(clean(text)))
    require(len(words) == 1, f"{text!r} counts as {len(words)} words", "give one word at a time")
    return words[0]


def _corrects(text: str, earlier: str) -> bool:
    """Whether it is the same message, mended or carried on, and not another in its place."""
    new, old = (" ".join(words_of(fold(each))) for each in (text, earlier))
    matcher = SequenceMatcher(None, new[:_MOST_COMPARED], old[:_MOST_COMPARED], autojunk=False)
    return f" {old} " in f" {new} " or matcher.ratio() >= _ALIKE


def _insert(
    database: sqlite3.Connection, text: str, draft: str | None = None, key: str | None = None
) -> bool:
    if kept := "\n".join(filter(WORD.search, text.split("\n"))):
        row = kept, draft, key or secrets.token_hex(8)
        database.execute("INSERT INTO messages (text, draft, key) VALUES (?, ?, ?)", row)
    return bool(kept)


def folder_of(name: str) -> Path:
    require(
        re.fullmatch(r"\w([\w .-]{0,62}\w)?", name := clean(name)),
        f"{name!r} cannot name a profile",
        "use up to 64 letters, digits, hyphens and spaces",
    )
    home = os.environ.get("OWNWORD_HOME") or platformdirs.user_data_dir("ownword", appauthor=False)
    # Some file systems ignore case, so all of them are made to.
    return Path(home, "profiles", unicodedata.normalize("NFC", name.casefold()))
