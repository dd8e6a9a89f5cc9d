"""Teach the recurrent model to follow a conversation, and what the large model has written.

    python recipes/english/distil.py DATA WORK

It starts from WORK/first.ownword and WORK/written.txt, and makes WORK/english.ownword.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from cleaning import cleaned
from conversations import Conversation, as_typed, excerpts, other_dialogues, turk_dialogues
from mixing import mixed, word_leanings
from torch import Tensor, nn
from train import read_sources

from ownword import LanguageModel
from ownword.language.finetune import FineTuning, FineTuningSet
from ownword.language.prediction.network import TURN
from ownword.networks.config import Dropout
from ownword.text.files import as_lines, lines_of, read_text
from ownword.text.tokenizers import END
from ownword.text.words import fold, words_of
from ownword.training.options import Options
from ownword.training.run import Run
from ownword.training.trainer import fit

_GENERAL_SHARE = 0.35  # of the lines that the first model was trained on
# Rate over decay is as in the first training, so the weights keep the size that `personalize` and
# `train-classifier` have their learning rates for.
_BROAD = {
    "rate": 0.005,
    "embedding_share": 0.3,
    "weight_decay": 0.031,
    "largest_batch": 128,
    "dropout": Dropout(0.05, 0, 0.05),
}
_NARROW = {"rate": 0.0015, "embedding_share": 0.05}
_IN_ORDER = ("selfdialogue", "chitchat")  # sources whose lines follow one another


class Following(FineTuning):
    """The network reads TURN between turns, but still expects each to end in a newline."""

    def __init__(self, base: LanguageModel, data: FineTuningSet) -> None:
        super().__init__(replace(base, reads_turns=True), data, seed=1)
        (turn,) = base.tokenizer.encode(TURN).tolist()

        def ends_for_turns(_: nn.Module, inputs: tuple[Tensor, nn.Module, Tensor]) -> tuple:
            return *inputs[:2], inputs[2].masked_fill(inputs[2] == turn, END)

        self.softmax.register_forward_pre_hook(ends_for_turns)


def general_text(data: Path, model: LanguageModel) -> list[str]:
    """Lines of many kinds, and runs of conversation."""
    rng = random.Random(1)
    sources = cleaned(read_sources(data), rng)
    dialogues = [sources[name] for name in _IN_ORDER]
    dialogues += other_dialogues(data, "topical_chat") + other_dialogues(data, "synthetic_persona")
    lines = [line for line in mixed(sources, rng) if rng.random() < _GENERAL_SHARE]
    return lines + joined(excerpts(dialogues, longest=30), model)


def most_alike(lines: list[str], examples: list[str], count: int) -> list[str]:
    leanings = word_leanings(fold(as_lines(examples)), fold(as_lines(lines)))

    def likeness(line: str) -> float:
        words = words_of(fold(line))
        return sum(map(leanings.__getitem__, words)) / (len(words) + 2)

    return sorted(lines, key=likeness)[-count:]


def written_text(path: Path, model: LanguageModel) -> list[str]:
    """Less each turn from the first that has an unknown word or other junk."""
    known, kept = model.known_words().forms_of, []

    def is_sound(turn: str) -> bool:
        words = words_of(fold(turn))
        is_prose = turn[:1].isalpha() and turn.isascii() and not set(turn) & set("[]{}<>*_|#=")
        return (
            is_prose
            and turn[-1] in ".?!"
            and len(words) <= 30
            and all(word in known for word in words)
        )

    for line in lines_of(read_text(path)):
        turns = [turn.strip() for turn in line.split("\t")[1:]]
        kept.append(turns[: [*map(is_sound, turns), False].index(False)])
    return joined(kept, model)


def joined(conversations: list[Conversation], model: LanguageModel) -> list[str]:
    casing, rng = model.known_words().casing, random.Random(1)
    return [TURN.join(turns) for each in conversations if (turns := as_typed(each, casing, rng))]


def tuned(model: LanguageModel, lines: list[str], valid: str, **settings) -> LanguageModel:
    random.Random(1).shuffle(lines)
    data = FineTuningSet(as_lines(lines), valid, model.tokenizer, **settings)
    return fit(Run(Options, seed=1), lambda _: Following(model, data))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    data, work = vars(parser.parse_args()).values()
    model, valid = LanguageModel.load(work / "first.ownword"), read_text(data / "aac/dev.txt")
    alone = [[line] for line in lines_of(read_text(data / "aac/train.txt"))]
    everyday = joined((turk_dialogues(data, "train") + alone) * 3, model)
    wanted = everyday + joined(alone * 3, model) + written_text(work / "written.txt", model) * 2

    general = general_text(data, model)
    model = tuned(model, general + wanted * 2, valid, **_BROAD)
    general = random.Random(1).sample(general, 400_000)
    lines = wanted + most_alike(general, wanted, 20_000) + general[:20_000]
    model = tuned(model, lines, valid, **_NARROW)
    training = model.training and replace(model.training, validation=model.evaluate(text=valid))
    replace(model, training=training).save(work / "english.ownword", force=True)
