"""The person's word prediction, kept up to date without making a key wait for learning."""

from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from ownword.errors import OwnwordError, without_options, worded
from ownword.language.large.base import LargeBase
from ownword.language.large.model import LargeModel
from ownword.language.model import LanguageModel
from ownword.language.prediction.phrasebook import Phrasebook
from ownword.profile.learning import learn_message
from ownword.profile.model import LearningModel
from ownword.profile.person import Person
from ownword.server.errors import Refusal
from ownword.text.authorship import Learnt


@dataclass(frozen=True)
class _Choice:
    path: Path | None = None  # of the person's model
    swears: bool = False
    has_large: bool = False


class Typist:
    """Each change is prepared on the side, and keys are answered as before until it is ready."""

    def __init__(self, person: Person, standard: LanguageModel, large_base: LargeBase) -> None:
        self._person, self.standard, self._lock = person, standard, Lock()
        self.problem = ""
        self.large_base = large_base
        self._choice = _Choice()
        self._seen: str | None = None  # a revision of the whole folder
        self._phrasebook: Phrasebook | None = None  # another after any change to the words
        self.model = LearningModel(standard, person.profile)
        self.catch_up()

    @property
    def is_behind(self) -> bool:
        """Whether there has been a change, as by another program, that nothing is taking in."""
        return not self._lock.locked() and self._seen != self._person.revision()

    def learn(self, text: str, draft: str | None = None) -> Learnt:
        if not self._person.settings.read().get("learning", True):
            raise Refusal(409, "learning is paused, so that was not learnt")
        with self._lock:
            learnt = learn_message(self._person.profile, text, draft)
            self._catch_up()
        return learnt

    def catch_up(self) -> None:
        """With the profile, and with the model that is in use."""
        with self._lock:
            self._catch_up()

    def _catch_up(self) -> None:
        person, model = self._person, self.model
        seen, settings = person.revision(), person.settings.read()
        has_large = settings.get("large") is True and self.large_base.is_prepared
        choice = _Choice(
            person.models.current("words"), settings.get("swearing") is True, has_large
        )
        if choice != self._choice:
            base = self._base(choice.path)
            base = replace(base, large=model.large or self._large()) if has_large else base
            model = LearningModel(base.with_swearing() if choice.swears else base, person.profile)
        phrasebook = model.phrasebook()
        if (model, phrasebook) != (self.model, self._phrasebook):
            quick = model.fixed_session(is_quick=True)
            best = model.fixed_session(is_quick=False) if model.large else quick
            self.quick_session, self.best_session, self.model = quick, best, model
        self._choice, self._seen, self._phrasebook = choice, seen, phrasebook

    def _large(self) -> LargeModel | None:
        try:
            return LargeModel.load(self.large_base.folder)
        except OwnwordError as error:
            self.problem = f"the large model is not in use: {worded(error, without_options)}"
            return None

    def _base(self, path: Path | None) -> LanguageModel:
        """Whatever has happened to their model, the person must still be able to write."""
        self.problem = ""
        try:
            return LanguageModel.load(path) if path else self.standard
        except OwnwordError:
            self.problem = "your model of words will not open, so it is not in use; train again"
            return self.standard
