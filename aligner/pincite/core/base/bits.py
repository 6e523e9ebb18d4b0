"""Sets of a claim's content words, one bit a word."""

from typing import Final

from mypy_extensions import i64

MAX_WORDS: Final = 62


def bit(number: i64) -> i64:
    one: i64 = 1
    return one << number


def has(mask: i64, number: i64) -> bool:
    return (mask >> number) & 1 != 0


def count(mask: i64) -> i64:
    total: i64 = 0
    while mask:
        mask &= mask - 1
        total += 1
    return total


def longest_run(mask: i64) -> i64:
    """The most words in a row."""
    length: i64 = 0
    while mask:
        mask &= mask >> 1
        length += 1
    return length
