"""Recurrent neural networks that learn one person's words on their own computer."""

import time

STARTED = time.monotonic()  # before the slow imports, for commands that keep to a time limit

from ownword.api import load, personalize
from ownword.errors import OwnwordError
from ownword.language.evaluation import Evaluation
from ownword.language.model import LanguageModel
from ownword.language.prediction.cursor import Suggestion
from ownword.language.prediction.keystrokes import Keystrokes
from ownword.language.prediction.session import Session
from ownword.language.report import PersonalReport, TrainingReport
from ownword.language.train import train
from ownword.profile.model import LearningModel
from ownword.training.settings import Progress

__version__ = "0.2.0"
__all__ = [
    "Evaluation",
    "Keystrokes",
    "LanguageModel",
    "LearningModel",
    "OwnwordError",
    "PersonalReport",
    "Progress",
    "Session",
    "Suggestion",
    "TrainingReport",
    "load",
    "personalize",
    "train",
]
