"""The person's word prediction, kept up to date without ever making a key wait."""

from pathlib import Path
from threading import RLock

from ownword.errors import OwnwordError
from ownword.language.model import LanguageModel
from ownword.profile.model import LearningModel
from ownword.profile.person import Person
from ownword.server.errors import Refusal


class Typist:
    """Each change is prepared on the side, and keys are answered as before until it is ready."""

    def __init__(self, person: Person, standard: LanguageModel) -> None:
        self._person, self.standard, self._lock = person, standard, RLock()
        self.problem = ""
        self._path: Path | None = None
        self._revision: object = None
        self.model = LearningModel(standard, person.profile)
        self.catch_up()

    def learn(self, text: str, earlier: str = "") -> None:
        if not self._person.settings.read().get("learning", True):
            raise Refusal(409, "learning is paused, so that was not learnt")
        self._person.profile.learn(text, earlier)
        self.catch_up()

    def catch_up(self) -> None:
        """With the profile, and with the model that is in use."""
        with self._lock:
            model, revision = self.model, self._person.profile.revision()
            if (path := self._person.models.current("words")) != self._path:
                model = LearningModel(self._base(path), self._person.profile)
            elif revision == self._revision:
                return
            self.session, self.model = model.fixed_session(), model
            self._path, self._revision = path, revision

    def _base(self, path: Path | None) -> LanguageModel:
        """Whatever has happened to their model, the person must still be able to write."""
        self.problem = ""
        try:
            return LanguageModel.load(path) if path else self.standard
        except OwnwordError:
            self.problem = "your model of words will not open, so it is not in use; train again"
            return self.standard
