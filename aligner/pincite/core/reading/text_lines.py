"""The lines of a text, each with the signs that it holds, so that most need no closer look."""

from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.text.chars import is_blank, trim_blanks

BAR: Final = 1 << 0  # or any character outside ASCII, which may be a drawn one
TAB: Final = 1 << 1
COMMA: Final = 1 << 2
SEMICOLON: Final = 1 << 3
COLON: Final = 1 << 4
_SPACE: Final = 1 << 5
_DASH: Final = 1 << 6
LETTER: Final = 1 << 7
_TWICE: Final = 8  # the shift of a sign that stands beside itself
TWO_SPACES: Final = _SPACE << _TWICE
TWO_DASHES: Final = _DASH << _TWICE
DELIMITER: Final = BAR | TAB | COMMA | SEMICOLON | TWO_SPACES

_NAMED: Final = {
    "|": BAR,
    "?": BAR,
    "\t": TAB,
    ",": COMMA,
    ";": SEMICOLON,
    ":": COLON,
    " ": _SPACE,
    "-": _DASH,
}
_SIGNS: Final = bytes([LETTER if chr(code).isalpha() else _NAMED.get(chr(code), 0) for code in range(128)])


@final
class TextLines:
    """Line `n` is `starts[n]:ends[n]`, without its blanks. A tab may stand for an empty first cell, and stays."""

    def __init__(self, text: str, narrow: bytes, start: i64, end: i64) -> None:
        self.starts = vec[i64]()
        self.ends = vec[i64]()
        self._signs = vec[i64]()
        while start < end:
            stop: i64 = text.find("\n", start, end)
            stop = end if stop < 0 else stop
            self._add(text, narrow, start, stop)
            start = stop + 1

    def count(self) -> i64:
        return len(self.starts)

    def has(self, line: i64, sign: i64) -> bool:
        return self._signs[line] & sign != 0

    def _add(self, text: str, narrow: bytes, start: i64, stop: i64) -> None:
        while start < stop and is_blank(ord(text[start])) and narrow[start] != 9:
            start += 1
        end = stop if stop > start and narrow[stop - 1] == 9 else trim_blanks(text, start, stop)
        self.starts = append(self.starts, start)
        self.ends = append(self.ends, end)
        self._signs = append(self._signs, _signs_in(narrow, start, end))


def _signs_in(narrow: bytes, start: i64, end: i64) -> i64:
    table = _SIGNS
    once = twice = before = i64(0)
    for at in range(start, end):
        sign: i64 = table[i64(narrow[at])]
        once |= sign
        twice |= sign & before
        before = sign
    return once | (twice << _TWICE)
