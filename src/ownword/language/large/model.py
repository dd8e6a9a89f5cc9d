"""The large model as word prediction uses it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import Tokenizer

from ownword.language.forecast import Endings, Forecast
from ownword.language.large.base import LargeBase
from ownword.modelfile import ModelFile
from ownword.runtime.prefixes import PrefixTree
from ownword.runtime.stepper import Floats, Indices
from ownword.text.files import PathLike

ADAPTERS = Path(__file__).with_name("adapters.ownword")  # made by recipes/english/large.py
_CHUNK = 1024  # words; a lexicon that has grown needs only its last chunk to be spelt again


class LargeModel:
    """Threads can share one."""

    def __init__(
        self, base: ModelFile, adapters: ModelFile, folder: PathLike | None = None
    ) -> None:
        self._folder = folder
        self._tree = PrefixTree(adapters.graphs["int8"], base.weights | adapters.weights)
        self._tokenizer = Tokenizer.from_str(base.description["tokenizer"])
        self._tokenizer.encode_special_tokens = True  # "<|endoftext|>" in a text is only text
        self._start: int = base.description["start"]
        every_token = [[token] for token in range(base.description["shape"]["vocabulary"])]
        self._endings = Endings.among(self._tokenizer.decode_batch(every_token))
        self._first_in_chunk = lru_cache(256)(self._first_in_lines)

    @classmethod
    def load(cls, folder: PathLike | None = None) -> Self:
        """The base is fetched if it is not here yet, unless `folder` has a copy."""
        return cls(LargeBase.published(folder).read(), ModelFile.read(ADAPTERS, "adapters"), folder)

    def __reduce__(self) -> tuple[object, tuple[PathLike | None]]:
        """Another process opens its own from the cache."""
        return type(self).load, (self._folder,)

    def next_tokens(self, texts: Sequence[str]) -> Floats:
        """(texts, vocabulary). Each is a conversation, whose last line is being written."""
        encode = self._tokenizer.encode
        return self._tree.next_tokens([[self._start, *encode(text).ids] for text in texts])

    def first_tokens(self, words: list[str]) -> Indices:
        chunks = ("\n".join(words[at : at + _CHUNK]) for at in range(0, len(words), _CHUNK))
        return np.concatenate([np.empty(0, np.int64), *map(self._first_in_chunk, chunks)])

    def forecast(self, next_token: Floats, first_tokens: Indices, guide: Floats) -> Forecast:
        """Words that begin with the same token share its probability as `guide` shares it.

        So one pass serves a word of any length.
        """
        totals = np.bincount(first_tokens, guide, len(next_token)).astype(np.float32)
        words = guide * (next_token / (totals + np.float32(1e-30))).take(first_tokens)
        return self._endings.forecast(words, next_token)

    def _first_in_lines(self, lines: str) -> Indices:
        encodings = self._tokenizer.encode_batch_fast(lines.split("\n"))
        return np.array([each.ids[0] for each in encodings], np.int64)
