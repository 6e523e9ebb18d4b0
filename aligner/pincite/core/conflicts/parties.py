"""Finds parties that have changed places: who pays whom, from where to where."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of

_BY: Final[i64] = term_of("by")
_BE: Final = terms_of("be is are was were been being")
_MUTUAL: Final = terms_of("with between vs versus v of as")
_DIRECTED: Final = terms_of("to than before after into")
_REACH: Final = 4


def swap_conflicts(match: Match, survey: Survey) -> list[Conflict]:
    """A phrase that both sides share, with the parties on the wrong sides of it for its voice."""
    length = match.claim.length()
    first: i64 = 1
    while first < length - 1:
        last = first
        while (
            match.pairs[last] != UNPAIRED
            and last + 1 < length
            and match.pairs[last + 1] == match.pairs[last] + 1
        ):
            last += 1
        conflict = None if match.pairs[first] == UNPAIRED else _swapped_around(match, first, last)
        if conflict is not None:
            return [conflict]
        first = last + 1
    return []


def _swapped_around(match: Match, first: i64, last: i64) -> Conflict | None:
    claim = match.claim
    left, right = _party(claim.traits, first, -1), _party(claim.traits, last, 1)
    if left == NONE or right == NONE or match.pairs[left] == UNPAIRED or match.pairs[right] == UNPAIRED:
        return None
    if (
        claim.terms[left] != match.terms[match.pairs[left]]
        or claim.terms[right] != match.terms[match.pairs[right]]
    ):
        return None
    start, end = match.pairs[first], match.pairs[last]
    one, other = match.pairs[left], match.pairs[right]
    crossed = end < one <= end + _REACH and start - _REACH <= other < start
    straight = start - _REACH <= one < start and end < other <= end + _REACH
    if not (crossed or straight) or not _relates(match, left, first, last, right):
        return None
    low, high = min(one, other), max(one, other)
    if not _is_one_clause(match.traits, low, high) or not _is_one_clause(claim.traits, left, right):
        return None
    if not _has_same_links(claim.terms, claim.traits, match.pairs, left, right) or not _has_same_links(
        match.terms, match.traits, match.partners, low, high
    ):
        return None
    voices_differ = _is_passive(claim.terms, claim.traits, left, right) != _is_passive(
        match.terms, match.traits, low, high
    )
    is_swapped = crossed != voices_differ and not _has_a_converse(match)
    return Conflict("swapped_parties", left, right, low, high) if is_swapped else None


def _has_a_converse(match: Match) -> bool:
    """Whether a word such as "lower" was accepted for "higher", just because the parties have changed sides."""
    claim = match.claim
    return any(
        bits.has(match.context & ~match.covered, word)
        and match.language.has_opposite(claim.terms[claim.words[word]])
        for word in range(claim.word_count())
    )


def _party(kinds: vec[i32], edge: i64, step: i64) -> i64:
    """The nearest content word on one side of a phrase."""
    for distance in range(1, _REACH + 1):
        token = edge + step * distance
        if 0 <= token < len(kinds) and traits.is_content(i64(kinds[token])):
            return token
    return NONE


def _relates(match: Match, left: i64, first: i64, last: i64, right: i64) -> bool:
    """Whether the phrase says what one party does to the other, so that their order matters."""
    claim = match.claim
    if (claim.traits[left] ^ claim.traits[right]) & traits.NUMBER:
        return False
    directed = False
    for token in range(left + 1, right):
        kind = i64(claim.traits[token])
        if kind & (traits.SYMMETRIC | traits.COORDINATOR) or (
            token == right - 1 and claim.terms[token] in _MUTUAL
        ):
            return False
        if first <= token <= last:
            directed = (
                directed
                or (traits.is_content(kind) and not kind & traits.CAPITAL)
                or claim.terms[token] in _DIRECTED
            )
    # Three plain words in a row may be a reordered noun phrase.
    named = claim.traits[right] & (traits.CAPITAL | traits.NUMBER) != 0
    return directed and (
        named or claim.traits[right - 1] & traits.FUNCTION != 0 or _has_modal(claim.traits, left, right)
    )


def _has_same_links(terms: vec[i64], kinds: vec[i32], partners: vec[i64], first: i64, last: i64) -> bool:
    """Whether only what a change of voice needs lies unpaired between the parties."""
    has_be = has_by = False
    for token in range(first + 1, last):
        if partners[token] != UNPAIRED or kinds[token] & (traits.DETERMINER | traits.MODAL | traits.CAPITAL):
            continue
        if terms[token] == _BY:
            has_by = True
        elif kinds[token] & traits.AUXILIARY:
            has_be = has_be or terms[token] in _BE
        else:
            return False
    return has_be == has_by


def _has_modal(kinds: vec[i32], first: i64, last: i64) -> bool:
    for token in range(first, last):
        if kinds[token] & traits.MODAL:
            return True
    return False


def _is_one_clause(kinds: vec[i32], first: i64, last: i64) -> bool:
    for token in range(first + 1, last + 1):
        if kinds[token] & (traits.CLAUSE_START | traits.CONJUNCTION):
            return False
    return True


def _is_passive(terms: vec[i64], kinds: vec[i32], first: i64, last: i64) -> bool:
    """Whether a "by" names an agent between two parties. "Rose by 5" is no passive."""
    for token in range(first + 1, last):
        if terms[token] == _BY and not kinds[last] & traits.FIGURE:
            return True
    return False
