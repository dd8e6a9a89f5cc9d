"""The words that a person has had forgotten."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache

_ENDINGS = ("s", "ll", "d")  # after an apostrophe, as in a possessive


@dataclass(frozen=True)
class Bans:
    """A container of folded words. One that was erased is known only by its digest."""

    words: frozenset[str] = frozenset()
    digests: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.words or self.digests)

    def __contains__(self, word: object) -> bool:
        stem, _, ending = str(word).rpartition("'")
        return self._has(str(word)) or (ending in _ENDINGS and self._has(stem))

    def __or__(self, other: Bans) -> Bans:
        return Bans(self.words | other.words, self.digests | other.digests)

    def _has(self, word: str) -> bool:
        return word in self.words or (bool(self.digests) and digest_of(word) in self.digests)


@lru_cache(1 << 17)  # a whole list of words is asked about at each change
def digest_of(word: str) -> str:
    return hashlib.blake2b(word.encode(), digest_size=8, person=b"ownword").hexdigest()
