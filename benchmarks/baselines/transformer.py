"""nanoGPT's CPU recipe for Tiny Shakespeare, written from its published settings.

Prints the validation loss in nats per character as JSON. As in that recipe, each
validation window starts with no context.
"""

import argparse
import json
import math
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn

LAYERS, HEADS, WIDTH, CONTEXT, BATCH = 4, 4, 128, 64, 12
STEPS, WARM_UP, PEAK_RATE, FINAL_RATE = 2000, 100, 1e-3, 1e-4


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.attention_norm = nn.LayerNorm(WIDTH, bias=False)
        self.query_key_value = nn.Linear(WIDTH, 3 * WIDTH, bias=False)
        self.attention_out = nn.Linear(WIDTH, WIDTH, bias=False)
        self.mlp_norm = nn.LayerNorm(WIDTH, bias=False)
        self.mlp_in = nn.Linear(WIDTH, 4 * WIDTH, bias=False)
        self.mlp_out = nn.Linear(4 * WIDTH, WIDTH, bias=False)

    def forward(self, x):  # (batch, time, width)
        heads = self.query_key_value(self.attention_norm(x)).unflatten(2, (3, HEADS, -1))
        attended = F.scaled_dot_product_attention(*heads.permute(2, 0, 3, 1, 4), is_causal=True)
        x = x + self.attention_out(attended.transpose(1, 2).flatten(2))
        return x + self.mlp_out(F.gelu(self.mlp_in(self.mlp_norm(x))))


class Transformer(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, WIDTH)
        self.positions = nn.Embedding(CONTEXT, WIDTH)
        self.blocks = nn.Sequential(*(Block() for _ in range(LAYERS)))
        self.norm = nn.LayerNorm(WIDTH, bias=False)
        for name, weight in self.named_parameters():
            if weight.ndim == 2:
                depth = math.sqrt(2 * LAYERS) if "_out." in name else 1
                nn.init.normal_(weight, std=0.02 / depth)

    def forward(self, windows):  # (batch, context + 1) -> mean loss
        x = self.blocks(self.tokens(windows[:, :-1]) + self.positions.weight)
        logits = F.linear(self.norm(x), self.tokens.weight)
        return F.cross_entropy(logits.flatten(0, 1), windows[:, 1:].flatten())


def learning_rate(step):
    if step < WARM_UP:
        return PEAK_RATE * (step + 1) / WARM_UP
    cosine = (1 + math.cos(math.pi * (step - WARM_UP) / (STEPS - WARM_UP))) / 2
    return FINAL_RATE + cosine * (PEAK_RATE - FINAL_RATE)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("valid", type=Path)
    parser.add_argument("--bf16", action="store_true")
    args = parser.parse_args()
    torch.manual_seed(0)
    texts = [path.read_text(encoding="utf-8") for path in (args.train, args.valid)]
    ids = {char: index for index, char in enumerate(sorted(set("".join(texts))))}
    train, valid = (torch.tensor([ids[char] for char in text]) for text in texts)

    model = Transformer(len(ids))
    groups = [
        {"params": [p for p in model.parameters() if p.ndim == ndim], "weight_decay": decay}
        for ndim, decay in ((2, 0.1), (1, 0.0))
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99))
    windows = train.unfold(0, CONTEXT + 1, 1)
    for step in range(STEPS):
        for group in optimizer.param_groups:
            group["lr"] = learning_rate(step)
        with torch.autocast("cpu", torch.bfloat16, enabled=args.bf16):
            loss = model(windows[torch.randint(len(windows), (BATCH,))])
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()

    windows = valid.unfold(0, CONTEXT + 1, CONTEXT)
    with torch.inference_mode():
        total = sum(model(batch).item() * len(batch) for batch in windows.split(64))
    print(json.dumps({"nats_per_token": total / len(windows)}))


if __name__ == "__main__":
    main()
