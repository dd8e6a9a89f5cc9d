"""A profile on disk: the messages that were learnt, and the words never to suggest."""

import logging
import os
import re
import sqlite3
import unicodedata
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import platformdirs

from ownword.errors import OwnwordError, explained, require
from ownword.inputs.secrets import without_secrets
from ownword.inputs.text import clean
from ownword.inputs.words import WORD, fold, without_words, words_of

FORMAT_VERSION = 1
LONGEST_TEXT = 100_000  # characters, to learn at once
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY, text TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS forgotten (word TEXT PRIMARY KEY);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""

log = logging.getLogger(__name__)


class Profile:
    """Every change is on disk before its method returns. Threads and processes can share one."""

    def __init__(self, name: str) -> None:
        self.path = _folder_of(name) / "words.sqlite"
        self._lock = Lock()
        with explained(f"open {self.path}", "set OWNWORD_HOME to a folder that you can write to"):
            if not self.path.exists():
                log.info("Starting a new profile in %s.", self.path.parent)
            for folder in reversed(self.path.parents[:3]):
                folder.mkdir(0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
        with self._explained():
            self._database = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute("PRAGMA secure_delete = ON")  # overwrite what is forgotten
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            require(version <= FORMAT_VERSION, f"{self.path} is from a later ownword; upgrade")
            if not version:
                self._database.executescript(_SCHEMA)

    def learn(self, text: str) -> None:
        """Keep each line, less its secrets and any forgotten words."""
        text = clean(text)
        require(
            len(text) <= LONGEST_TEXT,
            f"that is over {LONGEST_TEXT:,} characters; use `ownword personalize` for so much",
        )
        with self._changing() as database:
            lines = without_words(without_secrets(text), self._forgotten()).split("\n")
            messages = [(line,) for line in lines if WORD.search(line)]
            database.executemany("INSERT INTO messages (text) VALUES (?)", messages)

    def forget(self, word: str) -> None:
        """Erase a word, and never learn or suggest it again."""
        word = _one_word(word)
        with self._changing() as database:
            if without_secrets(word):  # a secret was never learnt, and must not be listed either
                database.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [word])
            forgotten = self._forgotten()
            for number, text in database.execute("SELECT id, text FROM messages").fetchall():
                if word in fold(text):
                    erased = without_words(text, forgotten)
                    database.execute("UPDATE messages SET text = ? WHERE id = ?", [erased, number])

    def allow(self, word: str) -> None:
        """Undo the ban that `forget` put on a word."""
        with self._changing() as database:
            database.execute("DELETE FROM forgotten WHERE word = ?", [_one_word(word)])

    def forgotten(self) -> set[str]:
        """Folded, and with endings such as the possessive."""
        with self._explained():
            return self._forgotten()

    def latest_text(self, characters: int) -> str:
        """The newest messages, in the order written, up to about this length."""
        lines = []
        with self._explained():
            for (text,) in self._database.execute("SELECT text FROM messages ORDER BY id DESC"):
                lines.append(text)
                if (characters := characters - len(text)) <= 0:
                    break
        return "\n".join(reversed(lines))

    def revision(self) -> tuple[int, int]:
        """Differs after any change, whoever made it."""
        with self._explained():
            (by_others,) = self._database.execute("PRAGMA data_version").fetchone()
            return by_others, self._database.total_changes

    def _forgotten(self) -> set[str]:
        rows = self._database.execute("SELECT word FROM forgotten")
        return {word + ending for (word,) in rows for ending in ("", "'s", "'ll", "'d")}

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
                f"cannot use {self.path}: {error}; free some space, or restore it from a backup"
            ) from error


def _folder_of(name: str) -> Path:
    require(
        re.fullmatch(r"\w([\w .-]{0,62}\w)?", name := clean(name)),
        f"{name!r} cannot name a profile; use up to 64 letters, digits, hyphens and spaces",
    )
    home = os.environ.get("OWNWORD_HOME") or platformdirs.user_data_dir("ownword", appauthor=False)
    # Some file systems ignore case, so all of them are made to.
    return Path(home, "profiles", unicodedata.normalize("NFC", name.casefold()))


def _one_word(text: str) -> str:
    words = words_of(fold(clean(text)))
    require(len(words) == 1, f"{text!r} counts as {len(words)} words; give one word at a time")
    return words[0]
