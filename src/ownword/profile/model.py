"""A language model that goes on learning from what its user types."""

from dataclasses import fields
from threading import Lock
from typing import TYPE_CHECKING

from ownword.language.model import LanguageModel
from ownword.language.prediction.fading import faded_words, lasting_words
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.session import Session
from ownword.profile.store import Profile
from ownword.text.secrets import without_secrets
from ownword.text.words import without_words

if TYPE_CHECKING:  # the readers and the rest of a profile would slow the start of `suggest`
    from ownword.text.authorship import Learnt

_IN_ORDER = 500_000  # characters of the latest messages; of older ones, only words are recalled
_ONE_OFFS_LAST = 5000  # words; they stay on disk, so a second use brings one back for good


class LearningModel(LanguageModel):
    """The profile changes suggestions alone. It is never part of a saved model."""

    def __init__(self, base: LanguageModel, profile: Profile) -> None:
        super().__init__(**{part.name: getattr(base, part.name) for part in fields(base)})
        self.base, self.profile = base, profile
        self._lock = Lock()
        self._latest: tuple[object, Lexicon] | None = None  # a revision, and the words then

    def learn(self, text: str) -> "Learnt":
        """Remember a finished message. Its words are suggested from the next key on."""
        from ownword.profile.learning import learn_message

        learnt = learn_message(self.profile, text)
        self._catch_up()
        return learnt

    def forget(self, word: str) -> None:
        """Erase a word from the profile, and never learn or suggest it again."""
        from ownword.profile.erasing import erase_words
        from ownword.profile.person import Person

        erase_words(Person(self.profile.name), [word])
        self._catch_up()

    def allow(self, word: str) -> None:
        """Let a forgotten word be suggested and learnt again."""
        self.profile.allow(word)
        self._catch_up()

    def fixed_session(self) -> Session:
        """One that keeps to the words known now, so that no later change makes a key wait."""
        lexicon = self.known_words()
        session = Session(self._network, lambda: lexicon)
        for text in ("", "So. A", "So Qz"):  # indexes the words for each place in a line
            session.suggest(text)
        return session

    def known_words(self) -> Lexicon:
        with self._lock:
            revision = self.profile.revision()
            if not self._latest or self._latest[0] != revision:
                self._latest = revision, self._with_profile(self.base.known_words())
            return self._latest[1]

    def _with_profile(self, lexicon: Lexicon) -> Lexicon:
        if text := "\n".join(self.profile.texts()):
            text = without_secrets(text)  # an earlier release may have let some in
            cut = text.rfind("\n", 0, max(len(text) - _IN_ORDER, 0)) + 1
            text = lasting_words(text[:cut], text[cut:], lexicon) + text[cut:]
            text = without_words(text, faded_words(text, lexicon, _ONE_OFFS_LAST))
            lexicon = lexicon.with_writing(text, self.tokenizer, strength=1)
        lexicon = lexicon.with_words(self.profile.restored(), self.tokenizer)
        return lexicon.without(self.profile.bans())

    def _catch_up(self) -> None:
        """Index the words now, so that no key has to wait."""
        self.suggest("")
