"""Tokenising texts that each stand alone, such as requests and replies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

from ownword.errors import require
from ownword.text.files import one_line
from ownword.text.tokenizers import END, TOKENIZERS, Ids, Tokenizer, TokenKind, vocabulary_size

_MOST_CHARACTERS = 100_000  # in a text, as a state is kept for each token


def require_short(texts: Sequence[str]) -> None:
    require(
        max(map(len, texts), default=0) <= _MOST_CHARACTERS,
        f"a text has over {_MOST_CHARACTERS:,} characters",
        "split it into paragraphs",
    )


def each_line(tokenizer: Tokenizer, texts: Sequence[str], lead: str = "") -> list[Ids]:
    """Each text's tokens, after those of `lead`, and then the end token. So none is empty."""
    lines = [one_line(text) for text in texts]
    require_short(lines)
    ids = tokenizer.encode("".join(f"{lead}{line}\n" if line else "\n" for line in lines))
    ends = (ids == END).nonzero()[0] + 1
    return [ids[start:end] for start, end in pairwise([0, *ends.tolist()])]


@dataclass(frozen=True)
class SentenceTokenizer:
    tokenizer: Tokenizer
    folds_case: bool

    def __len__(self) -> int:
        return len(self.tokenizer)

    @classmethod
    def learn(cls, texts: Sequence[str], kind: TokenKind, *, folds_case: bool) -> Self:
        text = "".join(f"{_lead(kind)}{one_line(text)}\n" for text in texts)
        text = text.lower() if folds_case else text
        return cls(TOKENIZERS[kind].learn(text, vocabulary_size(kind, text)), folds_case)

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        if self.folds_case:
            texts = [one_line(text).lower() for text in texts]
        return each_line(self.tokenizer, texts, _lead(self.tokenizer.kind))

    def decode(self, ids: Sequence[int]) -> str:
        return self.tokenizer.decode(ids).strip()

    def as_json(self) -> dict[str, Any]:
        return {"tokenizer": self.tokenizer.as_json(), "folds_case": self.folds_case}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        return cls(Tokenizer.from_json(saved["tokenizer"]), saved["folds_case"])


def _lead(kind: TokenKind) -> str:
    """A space, so that a word has the same subwords when it comes first."""
    return " " if kind == "subword" else ""
