"""How much of what a model writes is lifted from its training text."""

from ownword.inputs.text import lines_of
from ownword.language.model import LanguageModel

STRETCH = 40  # characters: about seven words, which seldom recur by chance


def copied_share(model: LanguageModel, corpus: str) -> float:
    """The share of sampled lines, or of a stream's 40-character stretches, found in `corpus`."""
    if model.tokenizer.kind == "word":  # it has its own spacing
        corpus = "".join(" ".join(line.split()) + "\n" for line in lines_of(corpus))
    if model.layout == "lines":
        samples = model.generate(n=100, seed=0)
        known = set(samples).intersection(lines_of(corpus))
        return sum(sample in known for sample in samples) / len(samples)
    stretches = [
        sample[start : start + STRETCH]
        for sample in model.generate(n=20, max_tokens=5 * STRETCH, seed=0)
        for start in range(0, 5 * STRETCH, STRETCH)
    ]
    return sum(stretch in corpus for stretch in stretches) / len(stretches)
