"""Native integers cannot be None, so a missing token, word or sentence has a number of its own."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

NONE: Final = -1


def first_distinct(numbers: list[int], most: i64) -> list[int]:
    """For a few numbers this is quicker than `dict.fromkeys`."""
    kept: list[int] = []
    for number in numbers:
        if len(kept) < most and not any(each == number for each in kept):
            kept.append(number)
    return kept


def count_below(offsets: vec[i32], limit: i64) -> i64:
    """How many of the ascending offsets lie below the limit."""
    low: i64 = 0
    high = len(offsets)
    while low < high:
        middle = (low + high) >> 1
        if i64(offsets[middle]) < limit:
            low = middle + 1
        else:
            high = middle
    return low
