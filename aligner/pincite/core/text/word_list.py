"""Finds whole words of a short list in a text, ten times as fast as a pattern between word boundaries does."""

from typing import Final, final

from librt.strings import isalnum
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import IntTable
from pincite.core.base.terms import PACKED_LETTERS, PACKED_MASK, packed

_NO_LETTER: Final = 31  # for a character of a word that no listed word has


@final
class WordList:
    """Words of up to 12 ASCII letters, in either case."""

    def __init__(self, words: str) -> None:
        self._packed = IntTable()
        for word in words.split():
            if not (word.isascii() and word.isalpha() and len(word) <= PACKED_LETTERS):
                raise ValueError(f"{word!r} is not a word of up to {PACKED_LETTERS} ASCII letters")
            self._packed.put(packed(word), 0)

    def occur_in(self, text: str) -> bool:
        return self.next_end(text, 0) != NONE

    def next_end(self, text: str, start: i64) -> i64:
        """The end of the first listed word from a word's edge on, or NONE."""
        length: i64 = len(text)
        while start < length:
            letters, end = _word_at(text, start, length)
            if 0 < end - start <= PACKED_LETTERS and self._packed.has(letters):
                return end
            start = end + 1
        return NONE


def _word_at(text: str, at: i64, length: i64) -> tuple[i64, i64]:
    """Its last letters, packed, and its end."""
    letters: i64 = 0
    while at < length:
        code: i64 = ord(text[at])
        is_letter = 97 <= code | 32 <= 122
        if not is_letter and not (48 <= code <= 57 or code == 95 or (code > 127 and isalnum(i32(code)))):
            break
        letters = ((letters & (PACKED_MASK >> 5)) << 5) | (code & 31 if is_letter else i64(_NO_LETTER))
        at += 1
    return letters, at
