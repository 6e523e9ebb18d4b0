"""Tokens for scripts without spaces: Chinese, Japanese, Thai and their neighbours."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.terms import number_term, pair_term
from pincite.core.text import chars, traits
from pincite.core.text.chars import class_at, code_at, fold
from pincite.core.text.language import ENGLISH
from pincite.core.text.tokens import Tokens

_NEGATIONS: Final = frozenset(
    [ord(word) for word in ENGLISH.negations if class_at(word, 0) == chars.UNSPACED]
)
_NUMERALS: Final = {
    **{ord(numeral): value for value, numeral in enumerate("零一二三四五六七八九十")},
    **{ord("两"): 2, ord("百"): 100, ord("千"): 1000, ord("万"): 10_000},
}
_COUNTERS: Final = "天日年月周元円岁歳个"
_MAX_NUMERALS: Final = 14


def read_unspaced(text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Add a run of a script without spaces as overlapping pairs of characters."""
    previous: i64 = 0
    previous_start = start
    paired = False
    at = start
    while at < limit and class_at(text, at) == chars.UNSPACED:
        end = at + 1
        while end < min(limit, at + chars.MAX_TOKEN_CHARS) and class_at(text, end) == chars.MARK:
            end += 1
        code = _cluster_code(text, at, end)
        if code in _NEGATIONS or (code in _NUMERALS and _is_figure(text, at)):
            if at > start:
                break
            return _read_word(text, at, limit, placement, tokens)
        if previous:
            tokens.add(pair_term(previous, code), traits.FRAGMENT | placement, previous_start, end)
            placement, paired = traits.ATTACHED, True
        previous, previous_start = code, at
        # Lines of these scripts wrap anywhere.
        at = end + 1 if code_at(text, end) == 10 and class_at(text, end + 1) == chars.UNSPACED else end
    if not paired:
        tokens.add(pair_term(previous, 0), traits.FRAGMENT | placement, start, min(at, limit))
    return at


def _cluster_code(text: str, start: i64, end: i64) -> i64:
    """One 21-bit code for a character and its marks."""
    code: i64 = ord(text[start])
    if end == start + 1 and code < 0xF900:
        return code
    code = 0
    for char in fold(text[start:end], False):
        code = (code * 131 + ord(char)) & 0x1FFFFF
    return code or 1


def _is_figure(text: str, at: i64) -> bool:
    """A lone numeral is mostly part of a word, unless it counts something."""
    following = code_at(text, at + 1)
    return following in _NUMERALS or chr(following) in _COUNTERS


def _read_word(text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Add a negation, or a figure such as 三百二十."""
    if ord(text[start]) in _NEGATIONS:
        term, bits = tokens.language.look_up(text[start])
        tokens.add(term, bits | placement, start, start + 1)
        return start + 1
    total: i64 = 0
    digits: i64 = 0
    end = start
    while end < min(limit, start + _MAX_NUMERALS) and ord(text[end]) in _NUMERALS:
        value: i64 = _NUMERALS[ord(text[end])]
        if value < 10:
            digits = (digits * 10 + value) % 100_000
        elif value == 10_000:
            total, digits = max(1, (total + digits) % 100_000_000) * value, 0
        else:
            total, digits = total + max(1, digits) * value, 0
        end += 1
    tokens.add(number_term(total + digits, 0), traits.NUMBER | placement, start, end)
    return end
