"""Skips through narrowed text eight bytes at a time, to the next of a few characters."""

from typing import Final, final

from librt.strings import read_u64_le
from mypy_extensions import i64, u64

_BLOCK: Final = 8
_LANES: Final[u64] = 0x0101010101010101
_MOST_CHARACTERS: Final = 5


@final
class ByteSearch:
    def __init__(self, characters: str) -> None:
        self._is_wanted = bytes([chr(code) in characters for code in range(128)])
        padded = characters.ljust(_MOST_CHARACTERS, characters[0])
        first, second, third, fourth, fifth = [u64(ord(character)) * _LANES for character in padded]
        self._blocks: tuple[u64, u64, u64, u64, u64] = (first, second, third, fourth, fifth)

    def next_in(self, narrow: bytes, at: i64, end: i64) -> i64:
        """The position of the next wanted character, or `end`."""
        a, b, c, d, e = self._blocks
        while at + _BLOCK <= end:
            block = read_u64_le(narrow, at)
            if not _in_every_lane(
                _other(block, a) & _other(block, b) & _other(block, c) & _other(block, d) & _other(block, e)
            ):
                break
            at += _BLOCK
        return self.next_plainly(narrow, at, end)

    def next_plainly(self, narrow: bytes, at: i64, end: i64) -> i64:
        """The same, a byte at a time."""
        is_wanted = self._is_wanted
        while at < end and not is_wanted[i64(narrow[at])]:
            at += 1
        return at


def next_digit(narrow: bytes, at: i64, end: i64) -> i64:
    """The position of the next ASCII digit, or `end`."""
    while at + _BLOCK <= end:
        # Only a digit is now below 10, and so too small to carry into its lane's top bit.
        if not _in_every_lane((read_u64_le(narrow, at) ^ (48 * _LANES)) + 118 * _LANES):
            break
        at += _BLOCK
    while at < end and not 48 <= i64(narrow[at]) <= 57:
        at += 1
    return at


def _other(block: u64, wanted: u64) -> u64:
    """Sets the top bit of each lane that differs. No lane overflows, as narrowed text has seven bits a byte."""
    return (block ^ wanted) + 127 * _LANES


def _in_every_lane(top_bits: u64) -> bool:
    return (top_bits >> 7) & _LANES == _LANES
