"""The person's word prediction, kept up to date without making a key wait for learning."""

from pathlib import Path
from threading import Lock

from ownword.errors import OwnwordError
from ownword.language.model import LanguageModel
from ownword.profile.learning import learn_message
from ownword.profile.model import LearningModel
from ownword.profile.person import Person
from ownword.server.errors import Refusal
from ownword.text.authorship import Learnt


class Typist:
    """Each change is prepared on the side, and keys are answered as before until it is ready."""

    def __init__(self, person: Person, standard: LanguageModel) -> None:
        self._person, self.standard, self._lock = person, standard, Lock()
        self.problem = ""
        self._choice: tuple[Path | None, bool] = None, False  # a model, and whether it swears
        self._seen: str | None = None  # a revision of the whole folder
        self._revision: object = None  # and of the words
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
        seen, revision = person.revision(), person.profile.revision()
        choice = person.models.current("words"), person.settings.read().get("swearing") is True
        if choice != self._choice:
            base = self._base(choice[0])
            model = LearningModel(base.with_swearing() if choice[1] else base, person.profile)
        if (model, revision) != (self.model, self._revision):
            self.session, self.model = model.fixed_session(), model
        self._choice, self._seen, self._revision = choice, seen, revision

    def _base(self, path: Path | None) -> LanguageModel:
        """Whatever has happened to their model, the person must still be able to write."""
        self.problem = ""
        try:
            return LanguageModel.load(path) if path else self.standard
        except OwnwordError:
            self.problem = "your model of words will not open, so it is not in use; train again"
            return self.standard
