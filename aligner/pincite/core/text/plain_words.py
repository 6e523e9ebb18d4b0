"""Reads runs of plain English words, eight bytes at a time. `Scanner._read_word` does the same letter by letter."""

from typing import Final

from librt.strings import read_u16_le, read_u64_be, read_u64_le
from mypy_extensions import i64, u64

from pincite.core.base.terms import PACKED_LETTERS, packed
from pincite.core.text import traits
from pincite.core.text.compounds import add_listed
from pincite.core.text.language import ENGLISH
from pincite.core.text.tokens import Tokens

_BLOCK: Final = 8
_LANES: Final[u64] = 0x0101010101010101
_SPACE: Final = 32
_HYPHEN: Final = 45
_DOT: Final = 46
_ENDS_ANY_WORD: Final = bytes([chr(code) in '\n\r\t!"*,/:;]_|' for code in range(128)])
CANNOT: Final[i64] = packed("cannot")  # two tokens


def read_plain_words(text: str, narrow: bytes, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Returns the end of the last word that was added, or `start` if the first one needs a closer look."""
    done = start
    last_start = min(limit - 1, len(narrow) - 2 * _BLOCK)
    while start <= last_start:
        letters, length, case = _word_at(narrow, start)
        end = start + length
        if not 0 < length <= PACKED_LETTERS or end > limit or letters == CANNOT:
            break
        following = i64(read_u16_le(narrow, end))
        if not _ends_a_word(following, length):
            break
        term, bits = ENGLISH.look_up_packed(letters, length)
        add_listed(text, term, bits | case | placement, start, end, tokens)
        if following & 255 != _SPACE:
            return end
        done, start, placement = end, end + 1, 0
    return done


def _ends_a_word(two_bytes: i64, length: i64) -> bool:
    """A space with no hyphen after it, a dot that follows no initial, or a mark that is never part of a word."""
    code = two_bytes & 255
    if code == _SPACE:
        return two_bytes >> 8 != _HYPHEN
    return _ENDS_ANY_WORD[code] == 1 or (code == _DOT and length > 1)


def _word_at(narrow: bytes, start: i64) -> tuple[i64, i64, i64]:
    """Its packed letters, its length, and the traits of its case."""
    block = read_u64_le(narrow, start)
    lanes = _leading_letters(block)
    length, small = _count(lanes), (block >> 5) & lanes
    letters = _packed(read_u64_be(narrow, start)) >> (5 * (_BLOCK - length))
    if length == _BLOCK:
        rest = read_u64_le(narrow, start + _BLOCK)
        more = min(_count(_leading_letters(rest)), PACKED_LETTERS + 1 - _BLOCK)
        length, small = length + more, small | ((rest >> 5) & _leading_letters(rest))
        if length <= PACKED_LETTERS:
            letters = (letters << (5 * more)) | (
                _packed(read_u64_be(narrow, start + _BLOCK)) >> (5 * (_BLOCK - more))
            )
    is_capital = i64(block & 32 == 0)
    return letters, length, is_capital * (traits.CAPITAL | traits.ALL_CAPS * i64(small == 0 and length > 1))


def _leading_letters(block: u64) -> u64:
    """The lowest bit of each lane before the first that is no letter. Narrowed text has seven bits a byte."""
    small = block | (32 * _LANES)
    # A lane's top bit is set by adding 31 from "a" on, and by adding 5 after "z".
    others = ((((small + 31 * _LANES) ^ (small + 5 * _LANES)) >> 7) & _LANES) ^ _LANES
    if others == 0:
        return _LANES
    return ((others ^ (others - 1)) >> 1) & _LANES


def _count(lanes: u64) -> i64:
    """How many lanes have their lowest bit set."""
    lanes += lanes >> 32
    lanes += lanes >> 16
    return i64((lanes + (lanes >> 8)) & 15)


def _packed(block: u64) -> i64:
    """Five bits of each lane, side by side."""
    block = ((block & 0x1F001F001F001F00) >> 3) | (block & 0x001F001F001F001F)
    block = ((block & 0x03FF000003FF0000) >> 6) | (block & 0x000003FF000003FF)
    return i64(((block >> 32) << 20) | (block & 0xFFFFF))
