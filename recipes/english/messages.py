"""The second, short stage: leaning the general model towards everyday messages."""

import random
from dataclasses import replace

from offensive import OFFENSIVE

from ownword import LanguageModel
from ownword.language.finetune import FineTuning, FineTuningSet
from ownword.training.options import Options
from ownword.training.run import Run
from ownword.training.trainer import fit

_PASSES = 3
_GENERAL_LINES = 10_000  # mixed in, so that other kinds of text lose little
_STRENGTH = 0.3  # of the messages' counts, beside a network that has learnt them


def leaning_to_messages(
    model: LanguageModel, messages: list[str], general: list[str], valid: str
) -> LanguageModel:
    rng, known = random.Random(1), model.known_words()
    messages = [line for line in messages if not OFFENSIVE.search(line)]
    text = known.casing.as_typed(messages * _PASSES, rng)
    text += "".join(line + "\n" for line in rng.sample(general, _GENERAL_LINES))
    data = FineTuningSet(text, valid, model.tokenizer, rate=0.002, embedding_share=0.05)
    base = model
    model = fit(Run(Options, seed=1), lambda _: FineTuning(base, data, seed=1))

    counted = known.with_writing("\n".join(messages), model.tokenizer, _STRENGTH)
    lexicon = counted.without(counted.forms_of.keys() - known.forms_of.keys())
    training = model.training and replace(model.training, validation=model.evaluate(text=valid))
    return replace(model, lexicon=lexicon, training=training)
