"""A term is a token's normal form as one integer, so texts need no shared vocabulary to be compared.

Bits 60 to 62 say what kind of term it is. A word of up to 12 letters is spelled out in the rest,
5 bits a letter from the top; a number holds its sign, exponent and digits; anything else is hashed.
"""

import math
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.term_set import TermSet

PACKED_LETTERS: Final = 12
PACKED_MASK: Final = (1 << 60) - 1
MAX_MANTISSA: Final = 10**15

_LONG: Final = 1 << 60  # six letters, then a hash of the others
_FOREIGN: Final = 2 << 60  # a hash of the first letters, then a hash of all
_NUMBER: Final = 3 << 60
_OPAQUE: Final = 4 << 60  # matches only itself
_FUNCTION: Final = 5 << 60
_TIME: Final = 6 << 60
_TAG_MASK: Final = 7 << 60
_ROOT_MASK: Final = ((1 << 30) - 1) << 30
_NEGATIVE: Final = 1 << 59
_MANTISSA_MASK: Final = (1 << 50) - 1
_EXPONENT_BIAS: Final = 128
_POWERS: Final = vec[float]([math.pow(10.0, float(at - _EXPONENT_BIAS)) for at in range(256)])
_PRIME: Final = 1_073_741_789


def pack(text: str, start: i64, end: i64) -> i64:
    """Up to 12 ASCII letters of either case, the last one lowest."""
    packed: i64 = 0
    for at in range(start, end):
        packed = (packed << 5) | (i64(ord(text[at])) & 31)
    return packed


def packed(word: str) -> i64:
    return pack(word, 0, len(word))


# As the stemmer leaves them, with a few of the neighbouring languages.
_SUFFIX_LIST: Final = """ation ship less ment hood ness ward wis ful ant ent anc enc abl ibl bil ous ori ari eri
iti ist ism ifi ish ion ing est al at it iv ic er or ar is ur an ag ed ee
ti ri li ci if es ad ado ada ido ida cao ung lich en"""
_SUFFIXES: Final = TermSet(vec[i64]([packed(suffix) for suffix in _SUFFIX_LIST.split()]))
_LONGEST_SUFFIX: Final = 5


def word_term(letters: i64, length: i64) -> i64:
    return letters << (5 * (PACKED_LETTERS - length))


def long_word_term(first_six: i64, rest: i64) -> i64:
    return _LONG | (first_six << 30) | (rest % _PRIME)


def hash_text(text: str, end: i64, factor: i64) -> i64:
    """A 30-bit hash of the text's start that, unlike `hash`, is the same in every process."""
    value: i64 = 1
    for at in range(end):
        value = (value * factor + i64(ord(text[at]))) % _PRIME
    return value


def foreign_term(word: str) -> i64:
    """Words that start alike share a root, which stands in for stemming outside English."""
    hangul = 0xAC00 <= ord(word[0]) <= 0xD7A3
    root = hash_text(word, min(len(word), 2 if hangul else 5), 16_777_619)
    return _FOREIGN | (root << 30) | hash_text(word, len(word), 805_306_457)


def opaque_term(text: str) -> i64:
    return _OPAQUE | (hash_text(text, len(text), 16_777_619) << 30) | hash_text(text, len(text), 805_306_457)


def pair_term(first: i64, second: i64) -> i64:
    """Two code points of a script without spaces."""
    return _OPAQUE | (first << 21) | second


def function_term(word: str) -> i64:
    return _FUNCTION | packed(word) if word.isascii() and len(word) <= PACKED_LETTERS else opaque_term(word)


def number_term(mantissa: i64, exponent: i64, negative: bool = False) -> i64:
    """The number mantissa x 10^exponent. Equal values give equal terms."""
    if mantissa == 0:
        return _NUMBER | (_EXPONENT_BIAS << 50)
    while mantissa % 10 == 0:
        mantissa //= 10
        exponent += 1
    term = _NUMBER | ((max(-100, min(exponent, 100)) + _EXPONENT_BIAS) << 50) | mantissa
    return term | _NEGATIVE if negative else term


def time_term(minutes: i64) -> i64:
    return _TIME | minutes


def is_number(term: i64) -> bool:
    return term & _TAG_MASK == _NUMBER


def is_time(term: i64) -> bool:
    return term & _TAG_MASK == _TIME


def minutes_of(term: i64) -> i64:
    return term & PACKED_MASK


def mantissa_of(term: i64) -> i64:
    return term & _MANTISSA_MASK


def exponent_of(term: i64) -> i64:
    return ((term >> 50) & 255) - _EXPONENT_BIAS


def scaled(term: i64, power: i64) -> i64:
    return number_term(mantissa_of(term), exponent_of(term) + power, term & _NEGATIVE != 0)


def negated(term: i64) -> i64:
    return term | _NEGATIVE


def power_of_ten(exponent: i64) -> float:
    return _POWERS[exponent + _EXPONENT_BIAS]


def value_of(term: i64) -> float:
    value = float(mantissa_of(term)) * power_of_ten(exponent_of(term))
    return -value if term & _NEGATIVE else value


def root_of(term: i64) -> i64:
    """What related words share: their first six letters."""
    kept: i64 = -1  # assigned rather than returned, so that the compiler needs no branch
    if term < _NUMBER:
        kept = _TAG_MASK | _ROOT_MASK
    if term < _FOREIGN:
        kept = _ROOT_MASK
    return term & kept


def letter_count(term: i64) -> i64:
    """The length of a word's stem, counted up to 12."""
    count: i64 = PACKED_LETTERS
    while term < _LONG and count > 0 and term & 31 == 0:
        term >>= 5
        count -= 1
    return count


def are_akin(first: i64, second: i64) -> bool:
    """Whether two words of one root differ only by suffixes: `confident` and `confidential`."""
    if first >= _LONG or second >= _LONG:
        return first >= _FOREIGN
    if letter_count(first) > letter_count(second):
        first, second = second, first
    short, long = letter_count(first), letter_count(second)
    if (first ^ second) >> (5 * (PACKED_LETTERS - short + 1)):
        return False
    letters = second >> (5 * (PACKED_LETTERS - long))
    if (first ^ second) >> (5 * (PACKED_LETTERS - short)) == 0 and are_suffixes(letters, long - short):
        return True
    return are_suffixes(letters, long - short + 1) or are_suffixes(letters, long - short + 2)


def is_suffix(letters: i64, length: i64) -> bool:
    return letters & ((1 << (5 * length)) - 1) in _SUFFIXES


def are_suffixes(letters: i64, count: i64) -> bool:
    """Whether the last `count` letters are a chain of suffixes, perhaps after one linking letter."""
    if count <= 1:
        return True
    for length in range(2, min(count, _LONGEST_SUFFIX) + 1):
        if is_suffix(letters, length) and are_suffixes(letters >> (5 * length), count - length):
            return True
    return False


def spell(term: i64) -> str | None:
    """The term as text, unless it is hashed."""
    if is_number(term):
        return f"{value_of(term):.15g}"
    if is_time(term):
        return f"{minutes_of(term) // 60:02}:{minutes_of(term) % 60:02}"
    if term >= _LONG and term & _TAG_MASK != _FUNCTION:
        return None
    letters = [(term >> shift) & 31 for shift in range(55, -5, -5)]
    return "".join(chr(96 + letter) for letter in letters if letter)


REST_OF_WORD: Final[i64] = opaque_term("-")  # stands for the later pieces of a word that was mended
