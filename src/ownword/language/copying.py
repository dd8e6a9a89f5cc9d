"""How much of what a model writes is lifted from its training text."""

from ownword.inputs.text import lines_of
from ownword.language.model import LanguageModel

STRETCH = 40  # characters: about seven words, which seldom recur by chance
_PIECES = 100


def copied_share(model: LanguageModel, corpus: str) -> float:
    """The share of sampled text found in `corpus`: in stretches, or whole lines if shorter."""
    if model.tokenizer.kind == "word":  # it has its own spacing
        corpus = "".join(" ".join(line.split()) + "\n" for line in lines_of(corpus))
    corpus = "\n" + corpus
    count = _PIECES if model.layout == "lines" else _PIECES // 5
    pieces: list[str] = []
    for sample in model.generate(n=count, max_tokens=5 * STRETCH, seed=0):
        ends = range(STRETCH, min(len(sample), 5 * STRETCH) + 1, STRETCH)
        pieces += [sample[end - STRETCH : end] for end in ends] or [f"\n{sample}\n"]
    pieces = pieces[:_PIECES]
    return sum(piece in corpus for piece in pieces) / len(pieces)
