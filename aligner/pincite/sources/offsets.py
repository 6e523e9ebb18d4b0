"""Offsets in code points, UTF-16 code units and UTF-8 bytes."""

from bisect import bisect_left
from itertools import accumulate

from pincite_schemas import OffsetUnit

_BLOCK = 256


def length_in(text: str, unit: OffsetUnit) -> int:
    """The length of the text in the given unit."""
    if unit == "codepoint" or text.isascii():
        return len(text)
    if unit == "utf8":
        return len(text.encode("utf-8", "surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def to_codepoints(text: str, offset: int, unit: OffsetUnit) -> int | None:
    """The code point at an offset in the given unit; None inside a character or past the end."""
    if unit == "codepoint" or text.isascii():
        return offset if offset <= len(text) else None
    encoding, width = ("utf-8", 1) if unit == "utf8" else ("utf-16-le", 2)
    try:
        head = text.encode(encoding, "surrogatepass")[: offset * width].decode(encoding)
    except UnicodeDecodeError:
        return None
    return len(head) if length_in(head, unit) == offset else None


class Ruler:
    """Converts many code-point offsets of one text, each in constant time."""

    def __init__(self, text: str, unit: OffsetUnit, base: int = 0) -> None:
        self._text = text
        self._unit = unit
        self._base = base
        self._marks: list[int] | None = None
        if unit != "codepoint" and not text.isascii():
            blocks = (length_in(text[at : at + _BLOCK], unit) for at in range(0, len(text), _BLOCK))
            self._marks = list(accumulate(blocks, initial=base))

    def measure(self, offset: int) -> int:
        if self._marks is None:
            return self._base + offset
        block = offset // _BLOCK
        return self._marks[block] + length_in(self._text[block * _BLOCK : offset], self._unit)

    def place(self, measured: int) -> int:
        """The inverse of `measure`: the first code point at or after an offset, or else the text's end."""
        if self._marks is None:
            return max(0, min(measured - self._base, len(self._text)))
        return bisect_left(range(len(self._text)), measured, key=self.measure)
