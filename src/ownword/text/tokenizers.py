"""Text to token ids and back, by characters, words or subwords.

In every vocabulary token 0 is the newline, which is also the end token, and no other token
holds a newline. So a line has the same tokens alone as within a text.
"""

import json
import math
import re
import sys
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Literal, Self

import numpy as np
import tokenizers
from numpy.typing import NDArray

from ownword.text.files import blocks_of

TokenKind = Literal["subword", "word", "char"]
Ids = NDArray[np.int32]

END = 0
_UNKNOWN = "<unk>"  # the spelling that word-level corpora use for words they left out
_BYTES = [f"<0x{byte:02X}>" for byte in range(256)]
_MOST_ADDED, _MOST_MERGES_ADDED = 10_000, 2000  # to a vocabulary, for one person's text
_FEWEST_USES = 20  # in that text, for a merge to be added
_DISGUISE = 0x10000  # past the surrogates and all white space
_BLOCK = 1 << 16  # characters at a time, so that their chunks stay in the cache
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 500_000, 64  # chunks, and bytes in one


@dataclass(frozen=True)
class Tokenizer:
    tokens: list[str]

    kind: ClassVar[TokenKind]
    unit: ClassVar[str]  # a pattern for the smallest parts that a vocabulary lists
    unknown: ClassVar[int | None] = 1
    # These follow the end token. They stand in for unseen text and are never generated.
    stand_ins: ClassVar[list[str]] = [_UNKNOWN]

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def banned(self) -> slice:
        """The ids of the stand-ins."""
        return slice(1, 1 + len(self.stand_ins))

    @classmethod
    def learn(cls, text: str, size: int) -> Self:
        """A vocabulary of at most `size` tokens, the commonest first."""
        counts = Counter(chain.from_iterable(map(cls._units, blocks_of(text, _BLOCK))))
        tokens = dict.fromkeys(["\n", *cls.stand_ins, *(unit for unit, _ in counts.most_common())])
        return cls(list(tokens)[:size])

    def extended(self, text: str, most: int = _MOST_ADDED) -> Self:
        """With any of the `most` commonest in `text` that are new. The old ones keep their ids."""
        found = self.learn(text, most).tokens
        return replace(self, tokens=list(dict.fromkeys([*self.tokens, *found])))

    def encode(self, text: str) -> Ids:
        blocks, known = blocks_of(unicodedata.normalize("NFC", text), _BLOCK), self._known
        parts = ["".join(map(known.__getitem__, _chunks(block))) for block in blocks]
        return np.frombuffer("".join(parts).encode("utf-32-le", "surrogatepass"), np.int32).copy()

    def decode(self, ids: Iterable[int]) -> str:
        return "".join(map(self.tokens.__getitem__, ids))

    def spelling(self, token: int, after: str) -> str:
        """What a token adds to text that ends with `after`."""
        return self.tokens[token]

    def open_ends(self, text: str) -> Sequence[int]:
        """Where a token might begin that reaches past the end of `text`, in order."""
        return []

    def starting_with(self, prefix: str) -> list[int]:
        """The tokens that begin with `prefix`, stand-ins aside."""
        start = bisect_left(self._alphabetical, prefix)
        stop = bisect_left(self._alphabetical, prefix + chr(sys.maxunicode))
        return [self._ids[token] for token in self._alphabetical[start:stop]]

    def as_json(self) -> dict[str, Any]:
        return {"kind": self.kind} | {part.name: getattr(self, part.name) for part in fields(self)}

    def starts_in(self, text: str) -> list[int]:
        """Where each of a text's tokens begins."""
        return [start for start, _ in self.standalone.encode(text).offsets]

    @cached_property
    def standalone(self) -> tokenizers.Tokenizer:
        """One that gives the same ids, in the form that other programs read."""
        whole = self._for_whole_texts()
        whole.normalizer = tokenizers.normalizers.NFC()
        return whole

    def __getstate__(self) -> dict[str, Any]:
        """Without what it has looked up, which is someone's words."""
        return {part.name: getattr(self, part.name) for part in fields(self)}

    @staticmethod
    def from_json(saved: dict[str, Any]) -> Tokenizer:
        return TOKENIZERS[saved["kind"]](**{key: saved[key] for key in saved.keys() - {"kind"}})

    @classmethod
    def _units(cls, text: str) -> Sequence[str]:
        return re.findall(cls.unit, text)

    def _for_whole_texts(self) -> tokenizers.Tokenizer:
        whole = tokenizers.Tokenizer(tokenizers.models.WordLevel(self._ids, _UNKNOWN))
        unit = tokenizers.Regex(self.unit)
        whole.pre_tokenizer = tokenizers.pre_tokenizers.Split(unit, "removed", invert=True)
        if self.kind == "char":  # words are joined with spaces
            whole.decoder = tokenizers.decoders.Fuse()
        return whole

    def _look_up(self, chunk: str) -> list[int]:
        return [self._ids.get(unit, 1) for unit in self._units(chunk)]

    @cached_property
    def _known(self) -> _Known:
        return _Known(self._look_up)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.tokens)}

    @cached_property
    def _alphabetical(self) -> list[str]:
        return sorted(self.tokens[1 + len(self.stand_ins) :])


class CharTokenizer(Tokenizer):
    kind: ClassVar[TokenKind] = "char"
    unit = r"[\s\S]"

    @classmethod
    def _units(cls, text: str) -> Sequence[str]:
        return text


class WordTokenizer(Tokenizer):
    """Words are what white space separates. The spacing itself is not kept."""

    kind = "word"
    unit = r"\S+|\n"

    def decode(self, ids: Iterable[int]) -> str:
        spaced = " ".join(map(self.tokens.__getitem__, ids))
        return spaced.replace(" \n", "\n").replace("\n ", "\n")

    def spelling(self, token: int, after: str) -> str:
        needs_space = token != END and after[-1:].strip()
        return " " + self.tokens[token] if needs_space else self.tokens[token]

    def open_ends(self, text: str) -> Sequence[int]:
        return [len(text) - len(text.rsplit(maxsplit=1)[-1])] if text[-1:].strip() else []


@dataclass(frozen=True)
class SubwordTokenizer(CharTokenizer):
    """Byte-pair encoding over characters. An unseen character is spelt in UTF-8 bytes."""

    merges: list[list[str]] = field(default_factory=list)

    kind = "subword"
    unknown = None
    stand_ins = _BYTES

    @classmethod
    def learn(cls, text: str, size: int) -> Self:
        room = size - 1 - len(_BYTES)
        trainer = tokenizers.trainers.BpeTrainer(
            vocab_size=room, min_frequency=2, show_progress=False
        )
        # An even sample will do, if it is long enough to show the rarest merges a few times.
        sample = list(blocks_of(text, 1 << 14))[:: 1 + len(text) // max(4_000_000, size**2 // 10)]
        characters = set(CharTokenizer.learn(text, room + 2).tokens[2:])
        trainer.initial_alphabet = sorted(characters)
        trainer.limit_alphabet = len(characters)
        learnt = _learn_merges(sample, trainer, _byte_pair_encoder({}, []).pre_tokenizer)
        tokens = sorted(learnt["vocab"], key=learnt["vocab"].get)
        return cls(["\n", *_BYTES, *tokens], learnt["merges"])

    def extended(self, text: str, most: int = _MOST_ADDED) -> Self:
        """New characters become tokens, and merging goes on from where it stopped."""
        characters = CharTokenizer.learn(text, most).tokens[2:]
        spelt = replace(self, tokens=list(dict.fromkeys([*self.tokens, *characters])))
        # The trainer can start only from characters, so each token poses as one.
        runs = self._encoder.pre_tokenizer.pre_tokenize_str(text[-1_000_000:])
        counts = Counter(run for run, _ in runs)
        disguised = [
            ("".join(chr(_DISGUISE + token) for token in ids) + "\n") * count
            for ids, count in zip(map(spelt._look_up, counts), counts.values(), strict=True)
            if len(ids) > 1 and min(ids) > len(_BYTES)
        ]
        trainer = tokenizers.trainers.BpeTrainer(
            vocab_size=len(set("".join(disguised))) + _MOST_MERGES_ADDED,
            min_frequency=_FEWEST_USES,
            show_progress=False,
        )
        merges = [
            [spelt.decode(ord(token) - _DISGUISE for token in part) for part in pair]
            for pair in _learn_merges(
                disguised, trainer, tokenizers.pre_tokenizers.WhitespaceSplit()
            )["merges"]
        ]
        tokens = dict.fromkeys([*spelt.tokens, *map("".join, merges)])
        return replace(self, tokens=list(tokens), merges=self.merges + merges)

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(map(self._in_bytes.__getitem__, ids)).decode(errors="ignore")

    def open_ends(self, text: str) -> Sequence[int]:
        last_chunk = re.findall(r" *[^ \n]*\Z", text[-(_LONGEST_RUN + 1) :])[0]
        return range(len(text) - len(last_chunk), len(text))

    def _for_whole_texts(self) -> tokenizers.Tokenizer:
        whole, decoders = _byte_pair_encoder(self._ids, self.merges), tokenizers.decoders
        whole.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(
            [
                tokenizers.pre_tokenizers.Split(tokenizers.Regex(pattern), "isolated")
                for pattern in (_CHUNKS, _RUNS)
            ]
        )
        whole.decoder = decoders.Sequence([decoders.ByteFallback(), decoders.Fuse()])
        return whole

    def _look_up(self, chunk: str) -> list[int]:
        return [END] if chunk == "\n" else self._encoder.encode(chunk).ids

    @cached_property
    def _in_bytes(self) -> list[bytes]:
        spellings = [token.encode() for token in self.tokens]
        spellings[self.banned] = (bytes([byte]) for byte in range(256))
        return spellings

    @cached_property
    def _encoder(self) -> tokenizers.Tokenizer:
        return _byte_pair_encoder(self._ids, self.merges)


TOKENIZERS: dict[TokenKind, type[Tokenizer]] = {
    cls.kind: cls for cls in (SubwordTokenizer, WordTokenizer, CharTokenizer)
}


def vocabulary_size(kind: TokenKind, text: str) -> int:
    """The most tokens to learn. Subwords pay off with more text, and where words recur."""
    if kind != "subword":
        return 50_000
    words = text[:1_000_000].split() or [""]
    recurring = 1 - len(set(words)) / len(words)  # near 0 for names, molecules or Chinese
    merges = min(round(3 * recurring * math.sqrt(len(text))), 8000)
    return 257 + min(len(set(text)), 20_000) + merges


# Merges stay within a run of letters, of digits, of symbols or of spaces, with one space in
# front. Keeping digits from symbols also stops a merge from spelling a byte token's name.
_LONGEST_RUN = 24
_RUNS = (
    rf" ?(?:[\p{{L}}\p{{M}}]|(?<=\p{{L}})['\u2019](?=\p{{L}})){{1,{_LONGEST_RUN}}}"
    rf"| ?\p{{N}}{{1,2}}| ?[^\s\p{{L}}\p{{M}}\p{{N}}]{{1,{_LONGEST_RUN}}}"
    rf"|\s{{1,{_LONGEST_RUN}}}(?!\S)|\s"
)
_CHUNKS = r"\n| *[^ \n]+| +"  # what `_chunks` finds


def _byte_pair_encoder(ids: dict[str, int], merges: list[list[str]]) -> tokenizers.Tokenizer:
    pairs = [(left, right) for left, right in merges]
    encoder = tokenizers.Tokenizer(tokenizers.models.BPE(ids, pairs, byte_fallback=True))
    split = tokenizers.pre_tokenizers.Split
    encoder.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(
        [split("\n", "removed"), split(tokenizers.Regex(_RUNS), "isolated")]
    )
    return encoder


def _learn_merges(texts: list[str], trainer: Any, splitter: Any) -> dict[str, Any]:
    """The "vocab" and the "merges"."""
    learner = tokenizers.Tokenizer(tokenizers.models.BPE())
    learner.pre_tokenizer = splitter
    learner.train_from_iterator(texts, trainer)
    learnt: dict[str, Any] = json.loads(learner.to_str())["model"]
    return learnt


def _chunks(text: str) -> list[bytes]:
    """Newlines, and words with the spaces before them: no token crosses these.

    Marking the cuts with a byte that UTF-8 never uses is several times as fast as a pattern.
    """
    marked = text.encode().replace(b" ", b"\xff ").replace(b" \xff", b" ")
    return marked.replace(b"\n", b"\xff\n\xff").split(b"\xff")


class _Known(dict[bytes, str]):
    """Text repeats itself, so chunks are looked up once. Ids join fastest as characters."""

    def __init__(self, look_up: Callable[[str], list[int]]) -> None:
        self._look_up = look_up

    def __missing__(self, chunk: bytes) -> str:
        ids = "".join(map(chr, self._look_up(chunk.decode())))
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        if len(chunk) <= _LONGEST_REMEMBERED:
            self[chunk] = ids
        return ids
