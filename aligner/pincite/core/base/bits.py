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
    """Adds up neighbouring bits, then pairs and so on, since a loop's end would be mispredicted."""
    mask -= (mask >> 1) & 0x5555555555555555
    mask = (mask & 0x3333333333333333) + ((mask >> 2) & 0x3333333333333333)
    mask = (mask + (mask >> 4)) & 0x0F0F0F0F0F0F0F0F
    mask += mask >> 8
    mask += mask >> 16
    return (mask + (mask >> 32)) & 127


def longest_run(mask: i64) -> i64:
    """The most words in a row."""
    length: i64 = 0
    while mask:
        mask &= mask >> 1
        length += 1
    return length
