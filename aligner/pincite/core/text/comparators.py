"""Reads the words that make a figure a floor ("at least 12") or a ceiling ("shall not exceed 12")."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.text import traits
from pincite.core.text.language import Language, term_of, terms_of

RISES: Final = terms_of("increase rise grow growth gain climb jump up raise expand")
FALLS: Final = terms_of("decrease fall drop decline down shrink reduce reduction cut")
EXACT: Final = 0
FLOOR: Final = 1
CEILING: Final = -1

_REACH: Final = 3
_UP: Final[i64] = term_of("up")
_TO: Final[i64] = term_of("to")
_AT: Final[i64] = term_of("at")
_LINKS: Final = terms_of("than of to at")
_FIXED: Final = terms_of("up maximum minimum cap capped")  # no negation turns these round
_SUPERLATIVES: Final = terms_of("least most")


def comparator_of(language: Language, terms: vec[i64], kinds: vec[i32], number: i64) -> i64:
    """The token of the word before a number that bounds it, or NONE."""
    token = number - 1
    while token >= max(0, number - _REACH) and not kinds[token + 1] & traits.CLAUSE_START:
        term = terms[token]
        if term in _SUPERLATIVES and (token == 0 or terms[token - 1] != _AT):
            return NONE
        if language.floors.has(term) or language.ceilings.has(term):
            return token if term != _UP or terms[token + 1] == _TO else i64(NONE)
        if term not in _LINKS and not kinds[token] & traits.CURRENCY:
            return NONE
        token -= 1
    return NONE


def direction_of(language: Language, terms: vec[i64], kinds: vec[i32], comparator: i64) -> i64:
    """FLOOR or CEILING, or EXACT for NONE. A negation earlier in the clause turns a bound round."""
    if comparator == NONE:
        return EXACT
    direction = i64(FLOOR) if language.floors.has(terms[comparator]) else i64(CEILING)
    token = i64(0) if terms[comparator] in _FIXED else comparator
    while token > 0 and not kinds[token] & (traits.AFTER_BREAK | traits.CONJUNCTION | traits.COORDINATOR):
        token -= 1
        if kinds[token] & traits.NEGATION and (not kinds[token] & traits.LOCAL or token + 1 == comparator):
            return -direction
    return direction
