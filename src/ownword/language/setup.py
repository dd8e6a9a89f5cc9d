"""The text of a run, split and tokenised, with the options that apply to it."""

import hashlib
import logging
import secrets
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from ownword.errors import require
from ownword.inputs.corpus import Corpus, Layout, arrange, excerpt, guess_layout, hold_out
from ownword.inputs.tokenizers import TOKENIZERS, Ids, Tokenizer, vocabulary_size
from ownword.language.options import DEFAULT_MINUTES, TrainOptions
from ownword.language.prediction.lexicon import Lexicon

_LISTED_A_MINUTE = 4_000_000  # characters to list the words of, in a few percent of the time

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    options: TrainOptions  # with the defaults filled in
    layout: Layout
    seed: int
    corpus: Corpus
    fingerprint: str  # of the text, to refuse resuming with another
    tokenizer: Tokenizer
    ids: Ids
    lexicon: Lexicon

    @classmethod
    def prepare(
        cls,
        text: str,
        valid: str | None,
        words: str | None,
        options: TrainOptions,
        saved: dict[str, Any] | None,
    ) -> Self:
        """`words` are the only ones to suggest; `saved` is `as_json` of a run to resume."""
        fingerprint = hashlib.sha256(f"{text}\0{valid}".encode()).hexdigest()
        if saved:
            require(
                saved["fingerprint"] == fingerprint,
                "the text differs from the unfinished run's; give the same files, "
                "or start again with --force in place of --resume",
            )
            options = options.resuming(TrainOptions(**saved["options"]))
        layout = options.layout or _choose_layout(text)
        kind = options.tokens or "subword"
        seed = secrets.randbelow(2**31) if options.seed is None else options.seed
        minutes = None if options.epochs else options.minutes or DEFAULT_MINUTES
        cell = options.cell or "lstm"
        options = replace(
            options, cell=cell, tokens=kind, layout=layout, seed=seed, minutes=minutes
        )

        text = arrange(text, layout)
        corpus = Corpus(text, arrange(valid, layout)) if valid else hold_out(text, layout)
        if saved:
            tokenizer = Tokenizer.from_json(saved["tokenizer"])
        else:
            size = options.vocabulary or vocabulary_size(kind, corpus.train)
            tokenizer = TOKENIZERS[kind].learn(corpus.train, size)
        ids = tokenizer.encode(corpus.train)
        log.info(
            f"{len(ids):,} {kind} tokens to learn from, {len(tokenizer):,} in the vocabulary; "
            f"{len(corpus.valid):,} characters to validate on."
        )
        listed = excerpt(text, layout, round(_LISTED_A_MINUTE * minutes)) if minutes else text
        lexicon = Lexicon.learn(listed, tokenizer, only=words)
        return cls(options, layout, seed, corpus, fingerprint, tokenizer, ids, lexicon)

    def validation(self, tokens: int) -> str:
        """About so many tokens of held-out text, or of training text if there is none."""
        corpus = self.corpus
        text = corpus.valid if corpus.valid.strip() else corpus.train
        return excerpt(text, self.layout, tokens * len(corpus.train) // len(self.ids))

    def as_json(self) -> dict[str, Any]:
        return {
            "fingerprint": self.fingerprint,
            "options": asdict(self.options),
            "tokenizer": self.tokenizer.as_json(),
        }


def _choose_layout(text: str) -> Layout:
    layout, reason = guess_layout(text)
    if layout == "lines":
        log.info("Reading one example a line (--lines), since %s.", reason)
    else:
        log.info("Reading the text as one stream (--stream), since %s.", reason)
    return layout
