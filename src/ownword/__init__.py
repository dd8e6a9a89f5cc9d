"""Recurrent neural networks that learn one person's words on their own computer."""

import time

STARTED = time.monotonic()  # before the slow imports, for commands that keep to a time limit

from ownword.errors import OwnwordError
from ownword.language.evaluation import Evaluation
from ownword.language.model import LanguageModel
from ownword.language.report import TrainingReport
from ownword.language.train import train
from ownword.training.settings import Progress

__version__ = "0.1.0"
__all__ = [
    "Evaluation",
    "LanguageModel",
    "OwnwordError",
    "Progress",
    "TrainingReport",
    "load",
    "train",
]

load = LanguageModel.load
