"""A profile on disk: the messages that were learnt, and the words never to suggest."""

import logging
import os
import re
import sqlite3
import unicodedata
import weakref
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import platformdirs

from ownword.errors import OwnwordError, explained, require
from ownword.inputs.decoding import clean
from ownword.inputs.secrets import without_secrets
from ownword.inputs.text import one_line
from ownword.inputs.words import WORD, fold, without_words, words_of
from ownword.output import make_private_folder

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
            make_private_folder(self.path.parent)
            self.path.touch(0o600)
        with self._explained():
            self._database = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            weakref.finalize(self, self._database.close)
            self._database.execute("PRAGMA secure_delete = ON")  # overwrite what is forgotten
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            require(version <= FORMAT_VERSION, f"{self.path} is from a later ownword; upgrade")
            if not version:
                self._database.executescript(_SCHEMA)

    def learn(self, text: str, earlier: str = "") -> None:
        """Keep each line, less secrets, forgotten words, and a beginning shared with `earlier`.

        Secrets go first, as the beginning may be what shows that the rest is one.
        """
        text = clean(text)
        require(
            len(text) <= LONGEST_TEXT,
            f"that is over {LONGEST_TEXT:,} characters; use `ownword personalize` for so much",
        )
        text = _after(without_secrets(clean(earlier)), without_secrets(text))
        with self._changing() as database:
            _add(database, without_words(text, self._forgotten()).split("\n"))

    def merge(self, messages: list[str], banned: list[str]) -> int:
        """Take what another profile has more of, and say how many messages that was."""
        with self._changing() as database:
            forgotten, new = self._forgotten(), []
            here = Counter(one_line(without_words(text, forgotten)) for text in self._messages())
            for line in (one_line(without_words(text, forgotten)) for text in messages):
                here[line] -= 1
                new += [line] * (here[line] < 0)
            added = _add(database, new)
        for word in banned:
            self.ban(word)
        return added

    def ban(self, word: str) -> None:
        """Never learn or suggest a word again. `allow` undoes all of this."""
        word = _one_word(word)
        with self._changing() as database:
            if without_secrets(word):  # a secret was never learnt, and must not be listed either
                database.execute("INSERT OR IGNORE INTO forgotten VALUES (?)", [word])

    def forget(self, word: str) -> None:
        """Ban a word, and erase it from the messages."""
        self.ban(word)
        self.erase_banned()

    def erase_banned(self) -> None:
        with self._changing() as database:
            forgotten = self._forgotten()
            for number, text in database.execute("SELECT id, text FROM messages").fetchall():
                if (erased := without_words(text, forgotten)) != text:
                    database.execute("UPDATE messages SET text = ? WHERE id = ?", [erased, number])

    def allow(self, word: str) -> None:
        """Lift a ban."""
        with self._changing() as database:
            database.execute("DELETE FROM forgotten WHERE word = ?", [_one_word(word)])

    def forgotten(self) -> set[str]:
        """Folded, and with endings such as the possessive."""
        with self._explained():
            return self._forgotten()

    def banned(self) -> list[str]:
        """As they were given, but folded."""
        with self._explained():
            return sorted(word for (word,) in self._database.execute("SELECT word FROM forgotten"))

    def messages(self) -> list[str]:
        with self._explained():
            return self._messages()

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

    def _messages(self) -> list[str]:
        return [text for (text,) in self._database.execute("SELECT text FROM messages ORDER BY id")]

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


def _after(earlier: str, text: str) -> str:
    """From the first word that differs."""
    for old, new in zip([*words_of(earlier), None], WORD.finditer(text), strict=False):
        if old != new[0]:
            return text[new.start() :] if earlier else text
    return ""


def _add(database: sqlite3.Connection, lines: list[str]) -> int:
    messages = [(line,) for line in lines if WORD.search(line)]
    database.executemany("INSERT INTO messages (text) VALUES (?)", messages)
    return len(messages)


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
