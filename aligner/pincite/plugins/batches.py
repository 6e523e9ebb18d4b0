"""Asks a model only about what it has not seen lately."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from cachetools import LRUCache

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def through_cache(
    cache: LRUCache[Key, Value], keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]
) -> list[Value]:
    """A value for each key, with the missing ones computed in one batch. It may be larger than the cache."""
    known = {key: cache[key] for key in keys if key in cache}
    if missing := [key for key in dict.fromkeys(keys) if key not in known]:
        computed = dict(zip(missing, compute(missing), strict=True))
        if cache.maxsize:
            cache.update(computed)
        known |= computed
    return [known[key] for key in keys]
