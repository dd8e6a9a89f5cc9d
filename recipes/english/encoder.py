"""Distil all-MiniLM-L6-v2 into the sentence encoder.

    python recipes/english/encoder.py DATA WORK [--texts N] [--minutes M]

It makes WORK/encoder.ownword. The student learns the direction of the teacher's vector for each
text. No text has a label, and none comes from a test of similarity or of intents.
"""

import argparse
import gzip
import hashlib
import logging
import random
import re
import sys
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from ownword.classifier.train import encoder_graphs
from ownword.language.encoder import SentenceEncoder
from ownword.language.prediction.dictionary import DICTIONARY
from ownword.networks.config import EncoderShape
from ownword.networks.encoder import Encoder
from ownword.text.files import as_lines, lines_of, read_text
from ownword.text.sentences import SentenceTokenizer
from ownword.text.tokenizers import SubwordTokenizer
from ownword.training.batches import BucketSampler, padded
from ownword.training.options import Options
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, fit

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
from baselines.minilm import REPOSITORY, minilm

_VOCABULARY, _WIDTH, _HIDDEN = 28_000, 256, 128
_LONGEST, _HELD_OUT = 64, 2000  # tokens; texts
_FOR_THE_VOCABULARY = 400_000  # texts
_HALF_WEIGHT = 5e-4  # for a token that is this share of the text
# How often each source is drawn from. The encyclopaedia has the names and the formal words.
_SOURCES = {
    "base/tatoeba_wide.txt.gz": 4,
    "base/tatoeba.txt.gz": 2,
    "base/goemotions.txt.gz": 1,
    "base/chitchat.txt.gz": 1,
    "wikitext2/wiki.train.tokens.gz": 3,
}


def sentences_in(path: Path) -> list[str]:
    text = read_text(path)
    if ".tokens" in path.name:  # it has a paragraph on a line, with spaces around each mark
        text = re.sub(r" @(.)@ ", r"\1", text).replace(" <unk>", "").replace(" . ", ".\n")
        text = re.sub(r" (?=[,;:.)%]|'s)|(?<=\() ", "", text)
    lines = map(str.strip, lines_of(text))
    return [line for line in lines if 0 < len(line) < 140 and "=" not in line]


def varied_texts(data: Path, words: list[str], count: int) -> list[str]:
    """Most are altered, so that every word is met and few texts recur. The teacher reads any."""
    rng, sources = random.Random(1), [sentences_in(data / name) for name in _SOURCES]
    rare = gzip.decompress(DICTIONARY.read_bytes()).decode().split()

    def drawn() -> list[str]:
        return rng.choice(rng.choices(sources, _SOURCES.values())[0]).split()

    def varied() -> str:
        text, way = drawn(), rng.random()
        if way < 0.1:
            text += drawn()
        elif way < 0.25:
            start = rng.randrange(len(text))
            text = text[start : start + rng.randint(1, 8)]
        if rng.random() < 0.55:
            for place in rng.choices(range(len(text)), k=1 + len(text) // 8):
                text[place] = rng.choice(rng.choices([words, rare, drawn()], [12, 3, 5])[0])
        return " ".join(text).lower().rstrip(".?!" if rng.random() < 0.3 else "")

    return [varied() or "." for _ in range(count)]


def teacher_words() -> list[str]:
    vocabulary = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).get_vocab()
    return sorted(word for word in vocabulary if word.isalnum() and word.isascii())


def taught(texts: list[str], folder: Path) -> np.ndarray:
    """The teacher's unit vectors. Each batch is kept, as they are most of the work."""
    teacher, parts = minilm("int8"), []
    for some in batched(texts, 5000, strict=False):
        path = folder / f"{hashlib.sha256(as_lines(some).encode()).hexdigest()[:16]}.npy"
        if not path.exists():
            np.save(path, teacher(list(some)).astype(np.float32))
            logging.info(f"The teacher has read {sum(map(len, parts)) + len(some):,} texts.")
        parts.append(np.load(path))
    vectors = np.concatenate(parts)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def learnt_tokenizer(texts: list[str], words: list[str]) -> SentenceTokenizer:
    sample = as_lines(f" {text}" for text in texts + words * 10)
    return SentenceTokenizer(SubwordTokenizer.learn(sample, _VOCABULARY), folds_case=True)


class Distillation(Task[SentenceEncoder]):
    def __init__(self, tokenizer: SentenceTokenizer, texts: list[str], work: Path) -> None:
        super().__init__()
        alone, vectors = taught(tokenizer.tokenizer.tokens, work), taught(texts, work)
        shape = EncoderShape(
            "lstm", True, len(tokenizer), _WIDTH, _HIDDEN, True, "mean", 0, residual=True
        )
        self.network, self.title, self.divergence_loss = Encoder(shape), str(shape), 2.0
        graph = encoder_graphs(self.network)["float32"]
        self.untrained = SentenceEncoder(shape, tokenizer, {}, graph)
        axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -_WIDTH:]  # they keep most of each angle
        self.targets, self.held_out = vectors @ axes, texts[-_HELD_OUT:]
        self.sequences = [ids[-_LONGEST:] for ids in tokenizer.encode(texts[:-_HELD_OUT])]
        self.batches = BucketSampler(list(map(len, self.sequences)), 256, seed=1)
        self.config = TrainerConfig(20 * self.batches.per_epoch, 10, 4e-3, weight_decay=0.003)
        # A token starts as what the teacher makes of it alone, weighted as in Arora et al. (2017).
        uses = np.bincount(np.concatenate(self.sequences), minlength=len(tokenizer))
        worth = 3 / (1 + uses / (_HALF_WEIGHT * uses.sum()))
        start = (alone - alone.mean(axis=0)) @ axes * worth[:, None]
        self.network.embedding.weight.data = torch.tensor(start, dtype=torch.float32)
        self.network.projection.weight.data *= 0.1
        self.network.projection.bias.data.zero_()

    def hidden_layers(self) -> list[torch.nn.Module]:
        return [self.network.reader, self.network.projection]

    def forward(self, step: int) -> torch.Tensor:
        rows = self.batches[step]
        (vectors,) = self.network(*padded([self.sequences[row] for row in rows]))
        return 1 - F.cosine_similarity(vectors.float(), torch.as_tensor(self.targets[rows])).mean()

    def validate(self, weights: dict) -> tuple[float, str]:
        vectors = replace(self.untrained, weights=weights)(self.held_out)
        targets = self.targets[-_HELD_OUT:]
        targets = targets / np.linalg.norm(targets, axis=1, keepdims=True)
        return 1 - float((vectors * targets).sum(axis=1).mean()), ""

    def finish(self, report: object, best: dict) -> SentenceEncoder:
        return replace(self.untrained, weights=best)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--texts", type=int, default=130_000)
    parser.add_argument("--minutes", type=float, default=13, help="after the teacher has read them")
    given = parser.parse_args()
    logging.basicConfig(level="INFO", format="%(asctime)s %(message)s")
    given.work.mkdir(exist_ok=True)
    words = teacher_words()
    texts = varied_texts(given.data, words, max(given.texts, _FOR_THE_VOCABULARY))
    task = Distillation(learnt_tokenizer(texts, words), texts[: given.texts], given.work)
    output = given.work / "encoder.ownword"
    show = {"on_progress": lambda progress: progress.check and logging.info(progress.check)}
    fit(Run(Options, output, minutes=given.minutes, seed=1, force=True, **show), lambda _: task)
