"""Tells a text's language by its frequent words, or by its script. A set of languages is a bit mask."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.base.terms import PACKED_LETTERS, PACKED_MASK
from pincite.core.text import chars
from pincite.core.text.chars import class_of
from pincite.core.text.language import read_lists

_LISTS: Final = read_lists("languages")
NAMES: Final[list[str]] = [*_LISTS["words"], *_LISTS["scripts"]]
_SPELLED_IN_LATIN: Final[i64] = len(_LISTS["words"])
UNKNOWN: Final = 0
IN_ENGLISH: Final = 1

_WINDOW: Final = 400
_WINDOW_EVERY: Final = 1500
_MAX_WINDOWS: Final = 16
_SURELY_ENGLISH: Final = 3  # words in a row of the table that only English has
_MIN_SHARE: Final = 8  # one word in so many must be a frequent one
_FIRST_SCRIPT: Final = 0x370
_NOT_ASCII: Final = 127


def _key(text: str, start: i64, end: i64) -> i64:
    letters: i64 = 0
    for at in range(start, min(end, start + PACKED_LETTERS)):
        code: i64 = ord(text[at])
        letters = ((letters & (PACKED_MASK >> 5)) << 5) | (min(code, _NOT_ASCII) & 31)
    return letters


def _word_table() -> IntTable:
    table = IntTable(600)
    for name, words in _LISTS["words"].items():
        for word in words.split():
            key = _key(word, 0, len(word))
            table.put(key, max(0, table.get(key)) | (1 << NAMES.index(name)))
    return table


_WORDS: Final = _word_table()
_SCRIPTS: Final[list[tuple[int, int, int]]] = [
    (low, high, NAMES.index(name)) for name, ranges in _LISTS["scripts"].items() for low, high in ranges
]


def languages_in(text: str) -> tuple[int, int]:
    """The main language, and all that were found, from samples across the text."""
    found: list[int] = []
    spoken = start = i64(0)
    while start < len(text):
        language = language_of(text, start, len(text), 1)
        if language != UNKNOWN:
            found.append(language)
        spoken |= language
        start += max(_WINDOW_EVERY, len(text) // _MAX_WINDOWS)
    return (max(found, key=found.count) if bits.count(spoken) > 1 else int(spoken)), int(spoken)


def language_of(text: str, start: i64, limit: i64, english_votes: i64) -> i64:
    """The language of a sentence or a sample; UNKNOWN without so many English words, or two more of another."""
    votes = vec[i64]([0] * len(NAMES))
    limit = min(limit, start + _WINDOW)
    words: i64 = 0
    english_run: i64 = 0
    at = start
    while at < limit and english_run < _SURELY_ENGLISH:
        end = _letters_end(text, at, limit)
        if end == at:
            at += 1
            continue
        words += 1
        code: i64 = ord(text[at])
        if code >= _FIRST_SCRIPT:
            _vote_by_script(code, end - at, votes)
        elif words == 1 or not 65 <= code <= 90:  # names are in any language: Los Angeles
            voters = _WORDS.get(_key(text, at, end))
            if voters != ABSENT:
                english_run = english_run + (voters == IN_ENGLISH) if voters & IN_ENGLISH else i64(0)
                for number in range(len(votes)):
                    votes[number] += (voters >> number) & 1
        at = end
    return (
        IN_ENGLISH
        if english_run == _SURELY_ENGLISH and not _has_script(votes)
        else _winner(votes, words, english_votes)
    )


def _letters_end(text: str, at: i64, limit: i64) -> i64:
    while at < limit:
        code: i64 = ord(text[at])
        if not (97 <= code | 32 <= 122 or (code > 127 and class_of(code) <= chars.UNSPACED)):
            break
        at += 1
    return at


def _vote_by_script(code: int, letters: i64, votes: vec[i64]) -> None:
    for low, high, number in _SCRIPTS:
        if low <= code <= high:  # a lone Greek letter is a symbol
            votes[number] += letters // 2 if class_of(code) == chars.UNSPACED else i64(letters > 1)


def _has_script(votes: vec[i64]) -> bool:
    for number in range(_SPELLED_IN_LATIN, len(votes)):
        if votes[number]:
            return True
    return False


def _winner(votes: vec[i64], words: i64, english_votes: i64) -> i64:
    best: i64 = 0
    is_tied = False
    for number in range(1, len(votes)):
        is_tied = votes[number] == votes[best] or (is_tied and votes[number] < votes[best])
        best = number if votes[number] > votes[best] else best
    needed = english_votes if best == 0 else votes[0] + 2
    return i64(UNKNOWN) if is_tied or votes[best] < needed or _MIN_SHARE * votes[best] < words else 1 << best
