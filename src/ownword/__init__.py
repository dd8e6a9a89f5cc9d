"""Recurrent neural networks that learn one person's words and voice on their own computer."""

import time

STARTED = time.monotonic()  # before the slow imports, for commands that keep to a time limit

from ownword.api import (
    enroll,
    load,
    personalize,
    train,
    train_classifier,
    train_responder,
    train_wake,
)
from ownword.assistant.events import AssistantEvent
from ownword.assisting import assist, load_assistant
from ownword.classifier.evaluation import Accuracy, Classification
from ownword.classifier.model import Classifier
from ownword.classifier.slots.markup import Slot
from ownword.errors import OwnwordError
from ownword.language.evaluation import Evaluation, PersonalReport, TrainingReport
from ownword.language.model import LanguageModel
from ownword.language.prediction.cursor import Suggestion
from ownword.language.prediction.keystrokes import Keystrokes
from ownword.language.prediction.session import Session
from ownword.language.scanning.simulator import ScanCost
from ownword.profile.model import LearningModel
from ownword.responder.evaluation import ReplyScores
from ownword.responder.model import Responder
from ownword.speech import bank, listen, load_synthesiser, phrases
from ownword.training.report import ExampleReport, Progress
from ownword.voice.evaluation import EnrolmentReport, WordErrors
from ownword.voice.model import Transcript, Voice, load_voice
from ownword.voice.streaming import Event
from ownword.wake.model import WakeErrors, WakeWord

__version__ = "0.9.0"
__all__ = [
    "Accuracy",
    "AssistantEvent",
    "Classification",
    "Classifier",
    "EnrolmentReport",
    "Evaluation",
    "Event",
    "ExampleReport",
    "Keystrokes",
    "LanguageModel",
    "LearningModel",
    "OwnwordError",
    "PersonalReport",
    "Progress",
    "ReplyScores",
    "Responder",
    "ScanCost",
    "Session",
    "Slot",
    "Suggestion",
    "TrainingReport",
    "Transcript",
    "Voice",
    "WakeErrors",
    "WakeWord",
    "WordErrors",
    "assist",
    "bank",
    "enroll",
    "listen",
    "load",
    "load_assistant",
    "load_synthesiser",
    "load_voice",
    "personalize",
    "phrases",
    "train",
    "train_classifier",
    "train_responder",
    "train_wake",
]
