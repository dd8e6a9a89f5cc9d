"""PyTorch's word language model example, written from its published settings.

Trains for one epoch and prints the test perplexity as JSON.
"""

import argparse
import json
import math
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn

WIDTH, LAYERS, DROPOUT = 200, 2, 0.2
BATCH, UNROLL, RATE, CLIP = 20, 35, 20.0, 0.25
EVALUATION_BATCH = 10


class WordModel(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, LAYERS, dropout=DROPOUT)
        self.output = nn.Linear(WIDTH, vocabulary)
        self.dropout = nn.Dropout(DROPOUT)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        nn.init.uniform_(self.output.weight, -0.1, 0.1)
        nn.init.zeros_(self.output.bias)

    def losses(self, ids, batch):
        """The mean loss and token count of each stretch of text, with the state carried over."""
        columns = ids[: len(ids) // batch * batch].view(batch, -1).T  # (time, batch)
        state = None
        for start in range(0, len(columns) - 1, UNROLL):
            window = columns[start : start + UNROLL + 1]
            hidden, state = self.lstm(self.dropout(self.embedding(window[:-1])), state)
            state = tuple(part.detach() for part in state)
            logits = self.output(self.dropout(hidden))
            yield F.cross_entropy(logits.flatten(0, 1), window[1:].flatten()), window[1:].numel()

    @torch.no_grad()
    def perplexity(self, ids):
        results = list(self.eval().losses(ids, EVALUATION_BATCH))
        total = sum(loss.item() * count for loss, count in results)
        return math.exp(total / sum(count for _, count in results))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3, help="training, validation and test text")
    torch.manual_seed(0)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    ids = {}

    def encode(path):
        lines = path.read_text(encoding="utf-8").splitlines()
        words = [word for line in lines for word in [*line.split(), "<eos>"]]
        return torch.tensor([ids.setdefault(word, len(ids)) for word in words])

    train, valid, test = map(encode, parser.parse_args().files)
    model = WordModel(len(ids))
    for loss, _ in model.losses(train, BATCH):
        model.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), CLIP)
        for weight in model.parameters():
            weight.data.add_(weight.grad, alpha=-RATE)
    print(json.dumps({"valid": model.perplexity(valid), "test": model.perplexity(test)}))


if __name__ == "__main__":
    main()
