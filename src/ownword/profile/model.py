"""A language model that goes on learning from what its user types."""

from dataclasses import fields
from threading import Lock
from typing import TYPE_CHECKING, Self

from ownword.language.model import LanguageModel
from ownword.language.prediction.fading import faded_words, lasting_words
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.prediction.phrasebook import Phrasebook
from ownword.language.prediction.session import Session
from ownword.profile.phrases import SavedPhrases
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
        self._lock, self._phrases = Lock(), SavedPhrases(profile.path.parent)
        self._phrasebook: tuple[object, Phrasebook] | None = None
        self._latest: tuple[object, Lexicon] | None = None  # a revision, and the words then

    def __reduce__(self) -> tuple[type[Self], tuple[LanguageModel, Profile]]:
        return type(self), (self.base, self.profile)

    def learn(self, text: str) -> Learnt:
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

    def fixed_session(self, *, is_quick: bool) -> Session:
        """One that keeps to what is known now, so that no later change makes a key wait."""
        lexicon, phrasebook = self.known_words(), self.phrasebook()
        large = None if is_quick else self.large
        session = Session(self._network, lambda: lexicon, lambda: phrasebook, large)
        for text in ("", "So. A", "So Qz"):  # indexes the words for each place in a line
            session.suggest(text)
        return session

    def phrasebook(self) -> Phrasebook:
        path = self._phrases.path
        revision = self.profile.revision(), path.exists() and path.stat().st_mtime_ns
        if not self._phrasebook or self._phrasebook[0] != revision:
            saved = {phrase.text: phrase.short_form for phrase in self._phrases.listed()}
            book = Phrasebook(saved, self._messages, self.profile.bans())
            self._phrasebook = revision, book
        return self._phrasebook[1]

    def _messages(self) -> str:
        return without_secrets("\n".join(self.profile.texts()))  # an earlier release let some in

    def known_words(self) -> Lexicon:
        with self._lock:
            revision = self.profile.revision()
            if not self._latest or self._latest[0] != revision:
                self._latest = revision, self._with_profile(self.base.known_words())
            return self._latest[1]

    def _with_profile(self, lexicon: Lexicon) -> Lexicon:
        if text := self._messages():
            cut = text.rfind("\n", 0, max(len(text) - _IN_ORDER, 0)) + 1
            text = lasting_words(text[:cut], text[cut:], lexicon) + text[cut:]
            text = without_words(text, faded_words(text, lexicon, _ONE_OFFS_LAST))
            lexicon = lexicon.with_writing(text, self.tokenizer, strength=1)
        lexicon = lexicon.with_words(self.profile.restored(), self.tokenizer)
        return lexicon.without(self.profile.bans())

    def _catch_up(self) -> None:
        """Index the words now, so that no key has to wait."""
        self.suggest("")
