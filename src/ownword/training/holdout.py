"""Holding data out, and keeping only a model that is no worse on it."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Protocol


class _Comparable(Protocol):
    def is_no_worse_than(self, other: Any) -> bool: ...


def in_hash_order[Key: (str, bytes)](keys: Iterable[Key]) -> list[Key]:
    """Each once, in an order that looks random and needs no seed, so every run splits alike."""
    return sorted(set(keys), key=lambda k: (zlib.crc32(k.encode() if isinstance(k, str) else k), k))


def split[Item](
    items: Sequence[Item], held: Iterable[Hashable], key: Callable[[Item], Hashable] = lambda x: x
) -> tuple[list[Item], list[Item]]:
    """Those to train on, and those whose key is `held`. So copies never leak across."""
    keys, sides = set(held), (list[Item](), list[Item]())
    for item in items:
        sides[key(item) in keys].append(item)
    return sides


def first_no_worse[Item, Score: _Comparable](
    candidates: Iterable[Item], judge: Callable[[Item], Score], before: Score
) -> tuple[Item, Score] | None:
    """Give the boldest first. Those after the one that passes are never made."""
    judged = ((candidate, judge(candidate)) for candidate in candidates)
    return next((pair for pair in judged if pair[1].is_no_worse_than(before)), None)
