"""The second, short stage: leaning the general model towards everyday messages."""

import random
import time
from dataclasses import replace

from offensive import OFFENSIVE

from ownword import LanguageModel
from ownword.language.further import Lesson, trained_further

_PASSES = 3
_GENERAL_LINES = 10_000  # mixed in, so that other kinds of text lose little
_STRENGTH = 0.3  # of the messages' counts, beside a network that has learnt them


def leaning_to_messages(
    model: LanguageModel, messages: list[str], general: list[str], valid: str
) -> LanguageModel:
    chance, known = random.Random(1), model.known_words()
    messages = [line for line in messages if not OFFENSIVE.search(line)]
    text = known.casing.as_typed(messages * _PASSES, chance)
    text += "".join(line + "\n" for line in chance.sample(general, _GENERAL_LINES))
    lesson = Lesson(text, valid, model.tokenizer, rate=0.002, embedding_share=0.05, seed=1)
    model = trained_further(model, lesson, time.monotonic(), None, lambda _: None)

    counted = known.with_writing("\n".join(messages), model.tokenizer, _STRENGTH)
    lexicon = counted.without(counted.forms_of.keys() - known.forms_of.keys())
    training = model.training and replace(model.training, validation=model.evaluate(text=valid))
    return replace(model, lexicon=lexicon, training=training)
