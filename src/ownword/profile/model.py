"""A language model that goes on learning from what its user types."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Self

from ownword.inputs.words import without_words
from ownword.language.model import LanguageModel
from ownword.language.prediction.lexicon import Lexicon
from ownword.profile.fading import faded_words
from ownword.profile.store import Profile

_REMEMBERED = 500_000  # characters of the latest messages, which bounds the time to learn one
STRENGTH = 1.0  # of their counts, which the network has not learnt


@dataclass(frozen=True, eq=False, repr=False)
class LearningModel(LanguageModel):
    """The profile changes suggestions alone. It is never part of a saved model."""

    profile: Profile = field(kw_only=True)

    @classmethod
    def of(cls, model: LanguageModel, profile: Profile) -> Self:
        return cls(*(getattr(model, part.name) for part in fields(LanguageModel)), profile=profile)

    def learn(self, text: str) -> None:
        """Remember a finished message. Its words are suggested from the next key on."""
        self.profile.learn(text)
        self.suggest("")  # take it in now, so that no key has to wait

    def forget(self, word: str) -> None:
        """Erase a word from the profile, and never learn or suggest it again."""
        self.profile.forget(word)

    def allow(self, word: str) -> None:
        """Let a forgotten word be suggested and learnt again."""
        self.profile.allow(word)

    def known_words(self) -> Lexicon:
        return self._words_at(self.profile.revision())

    @cached_property
    def _words_at(self) -> Callable[[tuple[int, int]], Lexicon]:
        return lru_cache(1)(lambda _: self._with_profile(LanguageModel.known_words(self)))

    def _with_profile(self, lexicon: Lexicon) -> Lexicon:
        if text := self.profile.latest_text(_REMEMBERED):
            text = without_words(text, faded_words(text, lexicon))
            lexicon = lexicon.with_writing(text, self.tokenizer, STRENGTH)
        return lexicon.without(self.profile.forgotten())
