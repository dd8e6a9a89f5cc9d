"""Personalising a language model: fine-tuning with rehearsal, beside an n-gram cache."""

import logging
from dataclasses import replace
from random import Random

from ownword.errors import OwnwordError, Template
from ownword.language.evaluation import Figures, PersonalReport
from ownword.language.finetune import FineTuning, FineTuningSet
from ownword.language.model import LanguageModel
from ownword.language.personal.data import Writing
from ownword.modelfile import Arrays
from ownword.text.words import Casing, between_gaps, words_of
from ownword.training.holdout import first_no_worse
from ownword.training.options import Options
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.trainer import fit

_WORDS_A_MINUTE = 200_000  # by default, more text is given more time
_RATE, _FULL_RATE_WORDS = 0.004, 30_000  # less text is learnt more gently
_REHEARSAL, _MOST_REHEARSALS = 0.45, 3  # its length beside the person's text, and its passes
_ADAPTED_STRENGTH = 0.35  # of the cache, beside a network that has learnt the same text
_WEAKER_STRENGTHS = (0.6, 0.2, 0.02, 0.0001)

log = logging.getLogger(__name__)


def train(run: Run[Options], base: LanguageModel, writing: Writing) -> LanguageModel:
    run.fill_in(minutes=max(writing.words / _WORDS_A_MINUTE, 1))
    weights = (base.weights[name] for name in sorted(base.weights))
    run.require_same(
        "other writing, or another base", (writing, base.known_words().forms), *weights
    )
    return fit(run, lambda _: Personalisation(run, base, writing))


class Personalisation(FineTuning):
    def __init__(self, run: Run[Options], base: LanguageModel, writing: Writing) -> None:
        # At the end the words are spelt again, listed without the held-out lines, and with them.
        with run.reserving("word lists", 3):
            casing = _with_cache(base, writing.earlier, 1).known_words().casing
        with run.reserving("judging"):
            before = _figures(base, writing.latest)
        super().__init__(base, _fine_tuning_set(base, writing, casing, Random(run.seed)), run.seed)
        self.run, self.base, self.writing, self.before = run, base, writing, before

    def finish(self, report: Report, best: Arrays) -> LanguageModel:
        """Back off towards the base until the held-out lines cost no more keys than they did."""
        base, writing = self.base, self.writing
        found = first_no_worse(
            [
                (super().finish(report, best), _ADAPTED_STRENGTH),
                *((base, s) for s in _WEAKER_STRENGTHS),
            ],
            lambda each: _figures(_with_cache(each[0], writing.earlier, each[1]), writing.latest),
            self.before,
        )
        if not found:
            destination, remedy = self.run.destination, "give more of it"
            if destination and report.finished:
                destination.discard_checkpoint()
            elif destination:
                remedy = Template("finish the run with {resume=True}")
            raise OwnwordError(
                "the base predicts this writing better than any personal model did, so nothing was "
                "saved",
                remedy,
            )
        (network, strength), after = found
        if network is base:
            log.info("Training did not help on the held-out lines, so only words are added.")
        model = _with_cache(network, writing.earlier + writing.latest, strength)
        new_words = len(model.known_words().forms_of) - len(base.known_words().forms_of)
        held_out = len(words_of("\n".join(writing.latest)))
        personal = PersonalReport(writing.words, new_words, held_out, self.before, after)
        return replace(model, personal=personal)


def _fine_tuning_set(
    base: LanguageModel, writing: Writing, casing: Casing, rng: Random
) -> FineTuningSet:
    lines = between_gaps(writing.earlier)
    text = casing.as_typed(lines, rng)
    tokenizer = base.tokenizer.extended(text)
    # Near 0 in the base's own language, and near 1 in a new script, where all is still to learn.
    novelty = float((tokenizer.encode(text) >= len(base.tokenizer)).mean())
    text += casing.as_typed(lines * (1 + int(6 * novelty)), rng)

    # Rehearsing the base's own messages prevents catastrophic forgetting of everyday requests.
    remembered = base.known_words().remembered_lines()
    rng.shuffle(remembered)
    plenty = (remembered * _MOST_REHEARSALS)[: len(text) // 16]  # lines of 8 characters would do
    rehearsal = casing.as_typed(plenty, rng)
    text += rehearsal[: rehearsal.rfind("\n", 0, round(_REHEARSAL * len(text))) + 1]

    gentleness = min(writing.words / _FULL_RATE_WORDS, 1) ** (1 / 3)
    return FineTuningSet(
        text=text,
        valid=casing.as_typed(between_gaps(writing.latest), rng),
        tokenizer=tokenizer,
        rate=_RATE * (gentleness + 2 * novelty),
        embedding_share=0.1 + novelty,  # training the embeddings is what forgets most
    )


def _with_cache(model: LanguageModel, lines: list[str], strength: float) -> LanguageModel:
    lexicon = model.known_words().with_writing("\n".join(lines), model.tokenizer, strength)
    return replace(model, lexicon=lexicon)


def _figures(model: LanguageModel, lines: list[str]) -> Figures:
    return Figures(model.keystrokes(text=lines).savings, model.evaluate(text=lines).bits_per_char)
