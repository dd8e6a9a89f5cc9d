"""The text of a run, split and tokenised.

A large text is never held whole. Its vocabulary, its words and its validation text come from an
even sample, and its tokens go to a file.
"""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Self

from ownword.errors import Template
from ownword.language.config import TrainOptions
from ownword.language.holdout import HeldOut
from ownword.language.model import LanguageModel
from ownword.language.prediction.lexicon import Lexicon
from ownword.text.corpus import Layout, arrange, excerpt, guess_layout
from ownword.text.files import PathLike, as_paths, gather, parts_of
from ownword.text.spool import Spool, spooled
from ownword.text.tokenfile import TokenFile, Tokens
from ownword.text.tokenizers import TOKENIZERS, Ids, Tokenizer, vocabulary_size
from ownword.training.destination import token_path
from ownword.training.run import Run

_LISTED_A_MINUTE = 4_000_000  # characters to list the words of, in a few percent of the time
_TOKENISING_SHARE = 0.15  # of the time, at most; it is still far more than can be learnt from

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    layout: Layout
    tokenizer: Tokenizer
    ids: Tokens
    lexicon: Lexicon
    checked_on: str  # held-out text or, if none could be spared, the training text
    has_held_out: bool
    base: LanguageModel | None  # to fine-tune

    @classmethod
    def prepare(
        cls,
        run: Run[TrainOptions],
        text: Spool,
        valid: str | None,
        words: str | None,
        token_path: Path,
        base: LanguageModel | None,
    ) -> Self:
        """`words` are the only ones to suggest."""
        start = [base.weights[name] for name in sorted(base.weights)] if base else []
        run.require_same("another text or base", (text.fingerprint, valid), *start)
        options = run.options
        kind = base.tokenizer.kind if base else options.tokens
        layout = options.layout or _choose_layout(text)
        run.fill_in(layout=layout)
        blocks = [arrange(block, layout) for block in text.sample()]
        held = HeldOut(arrange(valid, layout), layout) if valid else HeldOut.among(blocks, layout)
        sample = "".join(map(held.rest_of, blocks))

        def learn() -> dict[str, Any]:
            if base:
                return base.tokenizer.extended(sample, vocabulary_size("word", sample)).as_json()
            size = options.vocabulary or vocabulary_size(kind, sample)
            return TOKENIZERS[kind].learn(sample, size).as_json()

        tokenizer = Tokenizer.from_json(run.remember("tokenizer", dict, learn))
        ids = (
            _on_disk(run, text, held, tokenizer, token_path)
            if text.is_large
            else tokenizer.encode(sample)
        )
        log.info(
            f"{len(ids):,} {kind} tokens to learn from, {len(tokenizer):,} in the vocabulary; "
            f"{len(held.text):,} characters to validate on."
        )
        listed = "".join(blocks)
        if options.minutes:
            listed = excerpt(listed, layout, round(_LISTED_A_MINUTE * options.minutes))
        if base and base.lexicon and words is None:
            lexicon = base.lexicon.with_text(listed, tokenizer)
        else:
            lexicon = Lexicon.learn(listed, tokenizer, only=words)
        has_held_out = bool(held.text.strip())
        checked_on = held.text if has_held_out else sample
        return cls(layout, tokenizer, ids, lexicon, checked_on, has_held_out, base)

    def validation(self, tokens: int) -> str:
        """About so many tokens of `checked_on`."""
        some = self.checked_on[:100_000]
        length = tokens * len(some) // max(len(self.tokenizer.encode(some)), 1)
        return excerpt(self.checked_on, self.layout, length)


@contextmanager
def read_corpus(
    run: Run[TrainOptions],
    files: list[Path] | None,
    text: str | Iterable[str] | None,
    valid: PathLike | None,
    valid_text: str | Iterable[str] | None,
    words: PathLike | None,
    encoding: str | None,
    base: LanguageModel | None,
) -> Iterator[Corpus]:
    validation = (
        None if valid is None and valid_text is None else gather(valid, valid_text, encoding)
    )
    allowed = None if words is None else gather(words, None, encoding)
    apart = as_paths(path for path in (valid, words) if path is not None)
    parts = parts_of(files, text, encoding, excluding=[*apart, *run.files])
    with token_path(run.destination) as path:
        with spooled(parts, path.parent) as whole:
            corpus = Corpus.prepare(run, whole, validation, allowed, path, base)
        yield corpus


def _choose_layout(text: Spool) -> Layout:
    layout, reason = guess_layout("".join(text[block] for block in range(min(len(text), 16))))
    if layout == "lines":
        log.info(Template("Reading one example a line ({layout=lines}), since %s."), reason)
    else:
        log.info(Template("Reading the text as one stream ({layout=stream}), since %s."), reason)
    return layout


def _on_disk(
    run: Run[TrainOptions], text: Spool, held: HeldOut, tokenizer: Tokenizer, path: Path
) -> TokenFile:
    """A resumed run uses the same file, or makes it again from the same blocks."""
    earlier, minutes = run.notes.get("token_file"), run.options.minutes
    if earlier and path.is_file():
        tokens = TokenFile(path, len(tokenizer))
        if tokens.checksum() == earlier["checksum"]:
            return tokens
    log.info(f"Tokenising {text.characters:,} characters.")
    # In no order, so that the first blocks are a fair sample if time runs short.
    order = Random(0).sample(range(len(text)), len(text))[: earlier and earlier["blocks"]]
    seconds = 60 * minutes * _TOKENISING_SHARE if minutes and not earlier else None
    deadline, done = seconds and time.monotonic() + seconds, 0

    def encoded() -> Iterator[Ids]:
        nonlocal done
        total = 0
        for block in order:
            yield (ids := tokenizer.encode(held.rest_of(arrange(text[block], held.layout))))
            done, total = done + 1, total + len(ids)
            if deadline and total and time.monotonic() > deadline:
                break

    tokens = TokenFile.write(path, len(tokenizer), encoded())
    if done < len(text):
        log.info(f"There is time for {done / len(text):.0%} of the text, taken from all over it.")
    run.notes["token_file"] = {"blocks": done, "checksum": tokens.checksum()}
    return tokens
