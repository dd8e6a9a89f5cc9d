"""Distil all-MiniLM-L6-v2 into the sentence encoder.

    python recipes/english/encoder.py DATA WORK [--texts N] [--minutes M]

It makes WORK/encoder.ownword. The student learns the direction of the teacher's vector for each
text. No text has a label, and none comes from a test of similarity or of intents.
"""

import argparse
import gzip
import logging
import random
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from transformers import AutoModel, AutoTokenizer

from ownword.classifier.train import encoder_graphs
from ownword.language.encoder import SentenceEncoder
from ownword.language.prediction.dictionary import DICTIONARY
from ownword.networks.config import EncoderShape
from ownword.networks.encoder import Encoder, pooled
from ownword.text.files import as_lines, lines_of, read_text
from ownword.text.sentences import SentenceTokenizer
from ownword.text.tokenizers import SubwordTokenizer
from ownword.training.batches import BucketSampler, padded
from ownword.training.device import device_named, making_tensors_on, mixed_precision
from ownword.training.options import Options
from ownword.training.run import Run
from ownword.training.schedule import TrainerConfig
from ownword.training.trainer import Task, fit

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
_VOCABULARY, _WIDTH, _HIDDEN = 28_000, 256, 128
_LONGEST, _HELD_OUT = 64, 2000  # tokens; texts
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
    return [line for line in lines if 0 < len(line) < 250 and "=" not in line]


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


class Teacher:
    def __init__(self, name: str) -> None:
        self.device, self.tokenizer = device_named(None), AutoTokenizer.from_pretrained(name)
        self.network = AutoModel.from_pretrained(name).to(self.device)

    def words(self) -> list[str]:
        return sorted(word for word in self.tokenizer.vocab if word.isalnum() and word.isascii())

    @torch.no_grad()
    def __call__(self, texts: list[str], batch: int = 1024) -> torch.Tensor:
        splitter = self.tokenizer.backend_tokenizer
        splitter.enable_truncation(_LONGEST)
        splitter.enable_padding()
        vectors = torch.empty(len(texts), self.network.config.hidden_size, dtype=torch.half)
        vectors, order = vectors.to(self.device), np.argsort(list(map(len, texts)))
        for rows in np.array_split(order, -(-len(texts) // batch)):
            encoded = splitter.encode_batch_fast([texts[row] for row in rows])
            with making_tensors_on(self.device), mixed_precision(self.device):
                ids = torch.as_tensor(np.array([each.ids for each in encoded]))
                states = self.network(ids, ids > 0).last_hidden_state.transpose(0, 1)
                vectors[rows] = F.normalize(pooled(states, (ids > 0).sum(1), "mean")).half()
        return vectors


class Distillation(Task[SentenceEncoder]):
    def __init__(self, teacher: Teacher, texts: list[str], batch: int) -> None:
        super().__init__()
        sample = as_lines(f" {text}" for text in texts[:1_500_000] + teacher.words() * 10)
        tokenizer = SentenceTokenizer(SubwordTokenizer.learn(sample, _VOCABULARY), folds_case=True)
        shape = EncoderShape(
            "lstm", True, len(tokenizer), _WIDTH, _HIDDEN, True, "mean", 0, residual=True
        )
        self.network, self.title, self.divergence_loss = Encoder(shape), str(shape), 2.0
        self.untrained = SentenceEncoder(
            shape, tokenizer, {}, encoder_graphs(self.network)["float32"]
        )
        vectors = teacher(texts)
        some = vectors[:200_000].float()  # whose principal axes keep nearly all of every angle
        axes = torch.linalg.eigh((some.T @ some).cpu())[1][:, -_WIDTH:].to(vectors)
        self.targets, self.held_out = vectors @ axes, texts[-_HELD_OUT:]
        self.sequences = [ids[-_LONGEST:] for ids in tokenizer.encode(texts[:-_HELD_OUT])]
        self.batches = BucketSampler(list(map(len, self.sequences)), batch, seed=1)
        self.config = TrainerConfig(20 * self.batches.per_epoch, 10, 4e-3, weight_decay=0.003)
        self.network.embedding.weight.data = (
            teacher(tokenizer.tokenizer.tokens) @ axes
        ).float() * 3

    def hidden_layers(self) -> list[torch.nn.Module]:
        return [self.network.reader, self.network.projection]

    def forward(self, step: int) -> torch.Tensor:
        rows = self.batches[step]
        (vectors,) = self.network(*padded([self.sequences[row] for row in rows]))
        return 1 - F.cosine_similarity(vectors.float(), self.targets[rows].float()).mean()

    def validate(self, weights: dict) -> tuple[float, str]:
        vectors = replace(self.untrained, weights=weights)(self.held_out)
        targets = F.normalize(self.targets[-_HELD_OUT:].float()).numpy(force=True)
        return 1 - float((vectors * targets).sum(axis=1).mean()), ""

    def finish(self, report: object, best: dict) -> SentenceEncoder:
        return replace(self.untrained, weights=best)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--texts", type=int, default=4_000_000)
    parser.add_argument("--minutes", type=float, default=7)
    parser.add_argument("--batch", type=int, default=1024)
    parser.add_argument("--teacher", default=TEACHER, help="its name on the hub, or a folder")
    given = parser.parse_args()
    logging.basicConfig(level="INFO", format="%(asctime)s %(message)s")
    run = Run(
        Options,
        given.work / "encoder.ownword",
        minutes=given.minutes,
        seed=1,
        force=True,
        on_progress=lambda progress: progress.check and logging.info(progress.check),
    )
    teacher = Teacher(given.teacher)
    texts = varied_texts(given.data, teacher.words(), given.texts)
    fit(run, lambda _: Distillation(teacher, texts, given.batch))
