"""Measuring memorisation: how much of what a model writes is copied from its training text."""

from collections.abc import Iterable

from ownword.language.model import LanguageModel
from ownword.text.tokenizers import Ids, Tokenizer

STRETCH = 40  # characters: about seven words, which seldom recur by chance
_PIECES = 100


def copied_share(model: LanguageModel, seen: Iterable[Ids]) -> float:
    """The share of sampled text that was seen: in stretches, or whole lines if shorter."""
    count = _PIECES if model.layout == "lines" else _PIECES // 5
    pieces: list[str] = []
    for sample in model.generate(n=count, max_tokens=5 * STRETCH, seed=0):
        ends = range(STRETCH, min(len(sample), 5 * STRETCH) + 1, STRETCH)
        pieces += [sample[end - STRETCH : end] for end in ends] or [f"\n{sample}\n"]
    pieces = pieces[:_PIECES]
    return 1 - len(_absent(pieces, model.tokenizer, seen)) / len(pieces)


def rehearse_search(tokenizer: Tokenizer, ids: Ids) -> None:
    """As much work as `copied_share` may spend on these tokens."""
    _absent([tokenizer.decode(ids[:STRETCH].tolist())[:STRETCH][::-1]] * _PIECES, tokenizer, [ids])


def _absent(pieces: list[str], tokenizer: Tokenizer, seen: Iterable[Ids]) -> list[str]:
    for ids in seen:
        text = "\n" + tokenizer.decode(ids.tolist())
        pieces = [piece for piece in pieces if piece not in text]
    return pieces
