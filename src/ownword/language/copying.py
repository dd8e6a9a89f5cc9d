"""How much of what a model writes is lifted from its training text."""

from collections.abc import Iterable

from ownword.inputs.tokenizers import Ids
from ownword.language.model import LanguageModel

STRETCH = 40  # characters: about seven words, which seldom recur by chance
SECONDS_A_TOKEN = 2e-7  # of the text to search
_PIECES = 100


def copied_share(model: LanguageModel, seen: Iterable[Ids]) -> float:
    """The share of sampled text that was seen: in stretches, or whole lines if shorter."""
    count = _PIECES if model.layout == "lines" else _PIECES // 5
    pieces: list[str] = []
    for sample in model.generate(n=count, max_tokens=5 * STRETCH, seed=0):
        ends = range(STRETCH, min(len(sample), 5 * STRETCH) + 1, STRETCH)
        pieces += [sample[end - STRETCH : end] for end in ends] or [f"\n{sample}\n"]
    new = pieces = pieces[:_PIECES]
    for ids in seen:
        text = "\n" + model.tokenizer.decode(ids.tolist())
        new = [piece for piece in new if piece not in text]
    return 1 - len(new) / len(pieces)
