"""Teach the recurrent model to follow a conversation, and what the large model has written.

    python recipes/english/distil.py DATA WORK [--epochs N]

It starts from WORK/first.ownword and WORK/written.txt, and makes WORK/english.ownword.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

from cleaning import cleaned
from conversations import Conversation, as_typed, excerpts, other_dialogues, turk_dialogues
from mixing import MESSAGES, mixed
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
_IN_ORDER = ("selfdialogue", "chitchat")  # sources whose lines follow one another


class Following(FineTuning):
    """The network reads TURN between turns, but still expects each to end in a newline."""

    def __init__(self, base: LanguageModel, data: FineTuningSet) -> None:
        super().__init__(replace(base, reads_turns=True), data, seed=1)
        (turn,) = base.tokenizer.encode(TURN).tolist()

        def ends_for_turns(_: nn.Module, inputs: tuple[Tensor, nn.Module, Tensor]) -> tuple:
            return *inputs[:2], inputs[2].masked_fill(inputs[2] == turn, END)

        self.softmax.register_forward_pre_hook(ends_for_turns)


def public_text(data: Path, model: LanguageModel) -> tuple[list[str], list[str]]:
    """Lines of many kinds, and then a few of the everyday ones that matter most."""
    rng = random.Random(1)
    sources = cleaned(read_sources(data), rng)
    dialogues = [sources[name] for name in _IN_ORDER]
    dialogues += other_dialogues(data, "topical_chat") + other_dialogues(data, "synthetic_persona")
    general = [line for line in mixed(sources, rng) if rng.random() < _GENERAL_SHARE]
    general += joined(excerpts(dialogues, longest=30), model)
    everyday = turk_dialogues(data, "train") + [[line] for line in sources[MESSAGES]]
    return general, joined(everyday * 3, model)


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


def broadened(model: LanguageModel, lines: list[str], valid: str) -> LanguageModel:
    dropout = Dropout(inputs=0.05, outputs=0.05)
    settings = {"rate": 0.004, "embedding_share": 1.0, "largest_batch": 128, "dropout": dropout}
    return tuned(model, lines, valid, **settings)


def leaning(
    model: LanguageModel, everyday: list[str], others: list[str], valid: str
) -> LanguageModel:
    lines = everyday + random.Random(1).sample(others, 20_000)
    model = tuned(model, lines, valid, rate=0.001, embedding_share=0.05)
    training = model.training and replace(model.training, validation=model.evaluate(text=valid))
    return replace(model, training=training)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--epochs", type=int, default=2)
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    first, valid = LanguageModel.load(work / "first.ownword"), read_text(data / "aac/dev.txt")
    if not (work / "public.txt").exists():
        for name, lines in zip(("public", "everyday"), public_text(data, first), strict=True):
            (work / f"{name}.txt").write_text(as_lines(lines), encoding="utf-8")
    public, everyday = (
        (work / f"{name}.txt").read_text("utf-8").split("\n")[:-1]
        for name in ("public", "everyday")
    )
    if not (broad := work / "broad.ownword").exists():
        broadened(first, public + everyday, valid).save(broad)
