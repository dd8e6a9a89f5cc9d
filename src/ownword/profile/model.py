"""A language model that goes on learning from what its user types."""

from dataclasses import fields
from threading import Lock

from ownword.inputs.words import without_words
from ownword.language.model import LanguageModel
from ownword.language.prediction.fading import faded_words
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.session import Session
from ownword.profile.store import Profile

_REMEMBERED = 500_000  # characters of the latest messages, which bounds the time to learn one
_ONE_OFFS_LAST = 5000  # words; they stay on disk, so a second use brings one back for good


class LearningModel(LanguageModel):
    """The profile changes suggestions alone. It is never part of a saved model."""

    def __init__(self, base: LanguageModel, profile: Profile) -> None:
        super().__init__(**{part.name: getattr(base, part.name) for part in fields(base)})
        self.base, self.profile = base, profile
        self._lock = Lock()
        self._latest: tuple[object, Lexicon] | None = None  # a revision, and the words then

    def learn(self, text: str) -> None:
        """Remember a finished message. Its words are suggested from the next key on."""
        self.profile.learn(text)
        self._catch_up()

    def forget(self, word: str) -> None:
        """Erase a word from the profile, and never learn or suggest it again."""
        self.profile.forget(word)
        self._catch_up()

    def allow(self, word: str) -> None:
        """Let a forgotten word be suggested and learnt again."""
        self.profile.allow(word)
        self._catch_up()

    def fixed_session(self) -> Session:
        """One that keeps to the words known now, so that no later change makes a key wait."""
        lexicon = self.known_words()
        session = Session(self._network, lambda: lexicon)
        for text in ("", "So. A", "So a"):  # indexes the words for each place in a line
            session.suggest(text)
        return session

    def known_words(self) -> Lexicon:
        with self._lock:
            revision = self.profile.revision()
            if not self._latest or self._latest[0] != revision:
                self._latest = revision, self._with_profile(self.base.known_words())
            return self._latest[1]

    def _with_profile(self, lexicon: Lexicon) -> Lexicon:
        if text := self.profile.latest_text(_REMEMBERED):
            text = without_words(text, faded_words(text, lexicon, _ONE_OFFS_LAST))
            lexicon = lexicon.with_writing(text, self.tokenizer, strength=1)
        return lexicon.without(self.profile.forgotten())

    def _catch_up(self) -> None:
        """Index the words now, so that no key has to wait."""
        self.suggest("")
