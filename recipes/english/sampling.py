"""Having the large model write what the public text lacks: conversations, mail and care."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from adapters import FrozenTransformer
from conversations import Conversation

from ownword.modelfile import Arrays
from ownword.text.files import as_lines, lines_of, read_text
from ownword.text.words import sentences_of
from ownword.training.device import mixed_precision

_EXAMPLES = Path(__file__).with_name("examples")
_TEMPERATURE, _TOP_K = 0.95, 200
_LENGTH, _COPIES = 48, 16  # tokens; continuations of each prompt
_HEADINGS = {
    "mail": "Short emails that people at a company sent to their colleagues, one on each line:",
    "care": "Things that a patient says to family, carers and nurses, one on each line:",
}
_KINDS = ["mail", "mail", "conversation", "mail", "mail", "care"]


def written(
    model: FrozenTransformer, adapters: Arrays, openings: list[str], batch: int
) -> Iterator[tuple[str, list[Conversation]]]:
    """Batch after batch, each of one kind. Only conversations are written with the adapters."""
    rng = random.Random(1)
    examples = {kind: lines_of(read_text(_EXAMPLES / f"{kind}.txt")) for kind in _HEADINGS}

    def listing(kind: str) -> Callable[[], str]:
        return lambda: as_lines([_HEADINGS[kind], *rng.sample(examples[kind], 3)])

    prompts = {
        "conversation": lambda: rng.choice([rng.choice(openings) + "\n", ""]),
        **{kind: listing(kind) for kind in _HEADINGS},
    }
    while True:
        for kind in _KINDS:
            model.set_adapters(adapters, strength=kind == "conversation")
            starts = [prompts[kind]() for _ in range(batch // _COPIES)]
            texts = _continuations(model, starts)
            if kind == "conversation":  # each one's last line is unfinished
                yield (
                    kind,
                    [
                        (a + b).split("\n")[:-1]
                        for a, b in zip(np.repeat(starts, _COPIES), texts, strict=True)
                    ],
                )
            else:  # a blank line ends the list, and what follows is anything
                parts = (text.partition("\n\n") for text in texts)
                found = (_sentences(first)[: None if ended else -1] for first, ended, _ in parts)
                yield kind, [[sentence] for sentences in found for sentence in sentences]


def _sentences(text: str) -> list[str]:
    return [sentence for line in text.split("\n") for sentence in sentences_of(line)]


@torch.no_grad()
def _continuations(model: FrozenTransformer, prompts: list[str]) -> list[str]:
    encoded, device = model.encode(prompts), model.table.device
    longest = max(map(len, encoded))
    with device, mixed_precision(device):
        tokens = torch.tensor([[-1] * (longest - len(ids)) + ids for ids in encoded])
        is_text = tokens >= 0  # (batch, time)
        positions = is_text.cumsum(1) - 1
        mask = is_text[:, None].expand(-1, longest, -1).tril() | torch.eye(
            longest, dtype=torch.bool
        )
        features, past = model.features(tokens.clamp(min=0), positions, mask)
        features, position = features.view(len(prompts), longest, -1)[:, -1], positions[:, -1:]
        features, position, is_text = (
            each.repeat_interleave(_COPIES, 0) for each in (features, position, is_text)
        )
        past, drawn = past.repeat_interleave(_COPIES, 1), []
        for _ in range(_LENGTH):
            logits, choices = F.linear(features.to(model.output.dtype), model.output).topk(_TOP_K)
            odds = (logits.float() / _TEMPERATURE).softmax(1)
            drawn.append(choices.gather(1, torch.multinomial(odds, 1)))
            is_text, position = F.pad(is_text, (0, 1), value=True), position + 1
            features, new = model.features(drawn[-1], position, is_text[:, None], past)
            past = torch.cat([past, new], dim=3)
    texts = model.tokenizer.decode_batch(torch.cat(drawn, 1).tolist(), skip_special_tokens=False)
    return [text.replace("<|", "\n\n").replace("\u2019", "'").replace("\t", " ") for text in texts]
