"""The text of a run, split and tokenised, with the options that apply to it.

A large text is never held whole. Its vocabulary, its words and its validation text come from an
even sample, and its tokens go to a file.
"""

import logging
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, Self

from ownword.inputs.corpus import HeldOut, Layout, arrange, excerpt, guess_layout
from ownword.inputs.spool import Spool
from ownword.inputs.tokenfile import TokenFile, Tokens
from ownword.inputs.tokenizers import TOKENIZERS, Ids, Tokenizer, vocabulary_size
from ownword.language.options import TrainOptions
from ownword.language.prediction.lexicon import Lexicon
from ownword.training.job import Job, fingerprint

_LISTED_A_MINUTE = 4_000_000  # characters to list the words of, in a few percent of the time
_TOKENISING_SHARE = 0.15  # of the time, at most; it is still far more than can be learnt from

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    options: TrainOptions  # with the defaults filled in
    layout: Layout
    tokenizer: Tokenizer
    ids: Tokens
    lexicon: Lexicon
    checked_on: str  # held-out text or, if none could be spared, the training text
    has_held_out: bool
    notes: dict[str, Any]  # what resuming needs

    @classmethod
    def prepare(
        cls,
        text: Spool,
        valid: str | None,
        words: str | None,
        options: TrainOptions,
        job: Job,
        token_path: Path,
    ) -> Self:
        """`words` are the only ones to suggest."""
        notes = job.notes_on(fingerprint((text.fingerprint, valid), []), "another text")
        layout = options.layout or _choose_layout(text)
        kind, cell = options.tokens or "subword", options.cell or "lstm"
        options = replace(
            options, cell=cell, tokens=kind, layout=layout, seed=job.seed, minutes=job.minutes
        )
        blocks = [arrange(block, layout) for block in text.sample()]
        held = HeldOut(arrange(valid, layout), layout) if valid else HeldOut.among(blocks, layout)
        sample = "".join(map(held.rest_of, blocks))
        if job.earlier:
            tokenizer = Tokenizer.from_json(job.earlier["tokenizer"])
        else:
            size = options.vocabulary or vocabulary_size(kind, sample)
            tokenizer = TOKENIZERS[kind].learn(sample, size)
        notes |= {"options": asdict(options), "tokenizer": tokenizer.as_json()}
        ids: Tokens
        if text.is_large:
            ids, notes["token_file"] = _on_disk(text, held, tokenizer, job, token_path)
        else:
            ids = tokenizer.encode(sample)
        log.info(
            f"{len(ids):,} {kind} tokens to learn from, {len(tokenizer):,} in the vocabulary; "
            f"{len(held.text):,} characters to validate on."
        )
        listed = "".join(blocks)
        if job.minutes:
            listed = excerpt(listed, layout, round(_LISTED_A_MINUTE * job.minutes))
        lexicon = Lexicon.learn(listed, tokenizer, only=words)
        has_held_out = bool(held.text.strip())
        checked_on = held.text if has_held_out else sample
        return cls(options, layout, tokenizer, ids, lexicon, checked_on, has_held_out, notes)

    def validation(self, tokens: int) -> str:
        """About so many tokens of `checked_on`."""
        some = self.checked_on[:100_000]
        length = tokens * len(some) // max(len(self.tokenizer.encode(some)), 1)
        return excerpt(self.checked_on, self.layout, length)


def _choose_layout(text: Spool) -> Layout:
    layout, reason = guess_layout("".join(text[block] for block in range(min(len(text), 16))))
    if layout == "lines":
        log.info("Reading one example a line (--lines), since %s.", reason)
    else:
        log.info("Reading the text as one stream (--stream), since %s.", reason)
    return layout


def _on_disk(
    text: Spool, held: HeldOut, tokenizer: Tokenizer, job: Job, path: Path
) -> tuple[TokenFile, dict[str, int]]:
    """With the notes by which a resumed run knows the file, or can make it again."""
    earlier = job.earlier.get("token_file")
    if earlier and path.is_file():
        tokens = TokenFile(path, len(tokenizer))
        if tokens.checksum() == earlier["checksum"]:
            return tokens, earlier
    log.info(f"Tokenising {text.characters:,} characters.")
    # In no order, so that the first blocks are a fair sample if time runs short.
    order = Random(0).sample(range(len(text)), len(text))[: earlier and earlier["blocks"]]
    seconds = 60 * job.minutes * _TOKENISING_SHARE if job.minutes and not earlier else None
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
    return tokens, {"blocks": done, "checksum": tokens.checksum()}
