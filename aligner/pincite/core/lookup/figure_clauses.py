"""The part of a source's sentence that says what one of its figures is for."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.text import traits
from pincite.core.text.language import term_of

_OTHER: Final[i64] = term_of("other")
_EDGE: Final = traits.AFTER_BREAK | traits.CONJUNCTION | traits.COORDINATOR


def clause_words(claim: Claim, index: SourceIndex, sentence: i64, token: i64) -> tuple[i64, i64]:
    """The claim's words in the clause of a token, and how many other words, figures aside, that clause has."""
    first, end = clause_of(index, sentence, token)
    words, foreign = _words_among(claim, index, first, end, token)
    opening = i64(index.firsts[sentence])
    if first > opening and traits.count_content(index.traits, first, token) <= i64(
        index.traits[token - 1] & traits.CURRENCY != 0
    ):
        # In "staff get 22 days of leave and 8 of sick leave" the second figure shares the start of the sentence.
        shared = opening
        while shared < first and not index.traits[shared] & traits.NUMBER:
            shared += 1
        words |= _words_among(claim, index, opening, shared, token)[0]
    return words, foreign


def _words_among(claim: Claim, index: SourceIndex, first: i64, end: i64, token: i64) -> tuple[i64, i64]:
    words = foreign = i64(0)
    for there in range(first, end):
        kind = i64(index.traits[there])
        if traits.is_content(kind) and there != token and not kind & (traits.UNIT | traits.CURRENCY):
            same: i64 = 0
            for word in range(claim.word_count()):
                same |= bits.bit(word) if claim.slots[claim.words[word]] == index.slots[there] else i64(0)
            words |= same
            foreign += same == 0 and not kind & (traits.COMMON | traits.FIGURE)
        foreign += index.terms[there] == _OTHER and _OTHER not in claim.terms
    return words, foreign


def clause_of(index: SourceIndex, sentence: i64, token: i64) -> tuple[i64, i64]:
    """A clause ends at an "and" or the like only where another figure lies beyond it."""
    low, high = i64(index.firsts[sentence]), i64(index.firsts[sentence + 1])
    first, edge = low, i64(NONE)
    for at in range(token, low, -1):
        edge = at if index.traits[at] & _EDGE else edge
        if edge != NONE and index.traits[at - 1] & traits.NUMBER:
            first = edge
            break
    edge = NONE
    for at in range(token + 1, high):
        edge = at if index.traits[at] & _EDGE and edge == NONE else edge
        if edge != NONE and index.traits[at] & traits.NUMBER:
            return first, edge
    return first, high
