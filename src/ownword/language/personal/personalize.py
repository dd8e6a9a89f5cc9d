"""Personalising a model. The quick refusals come first, before PyTorch is imported."""

import logging
import time
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from pathlib import Path

from ownword.errors import OwnwordError, require_extra
from ownword.inputs.authorship import Authorship, Learnt, Unclear
from ownword.inputs.text import Files, PathLike, as_paths, gather
from ownword.inputs.words import words_of
from ownword.inputs.writing import Repeats, read_writing
from ownword.language.model import LanguageModel
from ownword.language.personal.writing import Writing
from ownword.language.prediction.lexicon import Lexicon
from ownword.language.report import Figures, PersonalReport
from ownword.output import check_not_an_input, check_writable
from ownword.training.job import random_seed
from ownword.training.options import Options
from ownword.training.settings import Progress

_WORDS_A_MINUTE = 200_000  # by default, more text is given more time
_ADAPTED_STRENGTH = 0.35  # of the count model, beside a network that has learnt the same text
_WEAKER_STRENGTHS = (0.6, 0.2, 0.02, 0.0001)

log = logging.getLogger(__name__)


def personalize(
    files: Files | None = None,
    output: PathLike | None = None,
    *,
    text: str | Iterable[str] | None = None,
    base: PathLike | LanguageModel | None = None,
    author: str | None = None,
    unclear: Unclear = "ask",
    leave_out: Container[str] = (),
    minutes: float | None = None,
    seed: int | None = None,
    device: str | None = None,
    encoding: str | None = None,
    force: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    started: float | None = None,
) -> LanguageModel:
    """Adapt `base`, or the English model, to a person's writing, and return the result.

    The words in `leave_out` are neither learnt nor suggested. With `output` the model is saved.
    """
    started = started or time.monotonic()
    options = Options(minutes=minutes, seed=seed, device=device)
    authorship = Authorship(author, unclear)
    require_extra("train", "torch")
    sources = None if files is None else as_paths(files)
    written = [] if output is None else [Path(output)]
    for path in written:
        check_not_an_input(path, sources or [])
        check_writable(path, replace=force)
    start = base if isinstance(base, LanguageModel) else LanguageModel.load(base)
    start = replace(start, lexicon=start.known_words().without(leave_out))

    whole = _own_words(sources, text, encoding, written, authorship)
    writing = Writing.prepare(whole, start.known_words(), leave_out, authorship.left_out)
    learnt = Learnt(writing.words, dict(+authorship.left_out))
    log.log(logging.WARNING if learnt.left_out else logging.INFO, learnt)

    judging = time.monotonic()
    before = _figures(start, writing.latest)
    # Still to come after training: the same again, and making the word list twice.
    closing = 1.2 * (time.monotonic() - judging) + 2.5 + writing.words * 6e-6
    deadline = started + 60 * (minutes or max(writing.words / _WORDS_A_MINUTE, 1)) - closing

    from ownword.language.personal.adapt import adapt

    seed = random_seed() if options.seed is None else options.seed
    report = on_progress or (lambda _: None)
    adapted = adapt(start, writing, seed, options.device, started, deadline, report)
    model = _first_no_worse(start, adapted, writing, before)
    for path in written:
        model.save(path, force=force)
    return model


def _own_words(
    files: list[Path] | None,
    text: str | Iterable[str] | None,
    encoding: str | None,
    excluding: list[Path],
    authorship: Authorship,
) -> str:
    repeats = Repeats()

    def read(path: Path, encoding: str | None) -> list[str]:
        return [repeats.new_in(read_writing(path, encoding, authorship), authorship.left_out)]

    whole = gather(files, text, encoding, excluding=excluding, read=read)
    return whole if files else authorship.own_words(whole, "the text")


def _first_no_worse(
    base: LanguageModel, adapted: LanguageModel, writing: Writing, before: Figures
) -> LanguageModel:
    """Back off towards the base until the held-out lines cost no more keys than they did."""
    fallbacks = [(base, strength) for strength in _WEAKER_STRENGTHS]
    for network, strength in [(adapted, _ADAPTED_STRENGTH), *fallbacks]:
        trial = replace(network, lexicon=_with_lines(network, writing.earlier, strength))
        after = _figures(trial, writing.latest)
        if (
            after.keystroke_savings >= before.keystroke_savings
            and after.bits_per_char <= before.bits_per_char
        ):
            if network is base:
                log.info("Training did not help on the held-out lines, so only words are added.")
            lexicon = _with_lines(network, writing.earlier + writing.latest, strength)
            new_words = len(lexicon.forms_of) - len(base.known_words().forms_of)
            held_out = len(words_of("\n".join(writing.latest)))
            report = PersonalReport(writing.words, new_words, held_out, before, after)
            return replace(network, lexicon=lexicon, personal=report)
    raise OwnwordError(
        "the base predicts this writing better than any personal model did, so nothing was "
        "saved; give more of it"
    )


def _with_lines(model: LanguageModel, lines: list[str], strength: float) -> Lexicon:
    return model.known_words().with_writing("\n".join(lines), model.tokenizer, strength)


def _figures(model: LanguageModel, lines: list[str]) -> Figures:
    return Figures(model.keystrokes(text=lines).savings, model.evaluate(text=lines).bits_per_char)
