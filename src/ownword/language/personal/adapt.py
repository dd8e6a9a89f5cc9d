"""What the network is taught about one person. docs/architecture.md has the evidence."""

from collections.abc import Callable
from random import Random

from ownword.inputs.words import between_gaps
from ownword.language.further import Lesson, trained_further
from ownword.language.model import LanguageModel
from ownword.language.personal.writing import Writing
from ownword.training.settings import Progress

_RATE, _FULL_RATE_WORDS = 0.004, 30_000  # less text is learnt more gently
_REHEARSAL, _MOST_REHEARSALS = 0.45, 3  # its length beside the person's text, and its passes


def adapt(
    base: LanguageModel,
    writing: Writing,
    seed: int,
    device: str | None,
    started: float,
    deadline: float,
    report: Callable[[Progress], None],
) -> LanguageModel:
    known, chance = base.known_words(), Random(seed)
    casing = known.with_writing("\n".join(writing.earlier), base.tokenizer, 1).casing
    lines = between_gaps(writing.earlier)
    text = casing.as_typed(lines, chance)
    tokenizer = base.tokenizer.extended(text)
    # Near 0 in the base's own language, and near 1 in a new script, where all is still to learn.
    novelty = float((tokenizer.encode(text) >= len(base.tokenizer)).mean())
    text += casing.as_typed(lines * (1 + int(6 * novelty)), chance)

    # Going over what the base remembers keeps everyday requests from being forgotten.
    remembered = known.remembered_lines()
    chance.shuffle(remembered)
    plenty = (remembered * _MOST_REHEARSALS)[: len(text) // 16]  # lines of 8 characters would do
    rehearsal = casing.as_typed(plenty, chance)
    text += rehearsal[: rehearsal.rfind("\n", 0, round(_REHEARSAL * len(text))) + 1]

    gentleness = min(writing.words / _FULL_RATE_WORDS, 1) ** (1 / 3)
    lesson = Lesson(
        text=text,
        valid=casing.as_typed(between_gaps(writing.latest), chance),
        tokenizer=tokenizer,
        rate=_RATE * (gentleness + 2 * novelty),
        embedding_share=0.1 + novelty,
        seed=seed,
        device=device,
    )
    return trained_further(base, lesson, started, deadline, report)
