"""Knows when opposite words say the same: "A is lower than B" and "B is higher than A"."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.lookup.amounts import Amount
from pincite.core.pairing.match import Match
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of

_REACH: Final = 6  # tokens
_THAN: Final[i64] = term_of("than")
_RELATIONS: Final = terms_of(
    "buy purchase acquire sell lend borrow send give receive win lose import export before after precede follow"
)


def is_converse(match: Match, token: i64, there: i64) -> bool:
    """Whether two opposites relate the same two things, which have changed sides."""
    claim = match.claim
    if _THAN in claim.terms[token : token + _REACH] and _THAN in match.terms[there : there + _REACH]:
        return _changes_sides(match, _than_after(claim.terms, token), _than_after(match.terms, there))
    is_a_relation = claim.terms[token] in _RELATIONS or _THAN in claim.terms[token : token + 4]
    return is_a_relation and _changes_sides(match, token, there)


def _than_after(terms: vec[i64], token: i64) -> i64:
    while terms[token] != _THAN:
        token += 1
    return token


def _changes_sides(match: Match, token: i64, there: i64) -> bool:
    return _has_crossed(match, 0, token, there, 1) and _has_crossed(
        match, token + 1, match.claim.length(), there, -1
    )


def _has_crossed(match: Match, first: i64, end: i64, there: i64, side: i64) -> bool:
    """Whether one of these words of the claim stands only on the given side in the passage's sentence."""
    start, stop = match.tokens_of(match.sentence_of(there))
    for token in range(first, end):
        if match.claim.word_at[token] != NONE and not _is_a_measure(match.claim, token):
            slot = match.claim.slots[token]
            before, after = slot in match.slots[start:there], slot in match.slots[there + 1 : stop]
            if before != after and after == (side > 0):
                return True
    return False


def _is_a_measure(claim: Claim, token: i64) -> bool:
    """A year or a month is a thing that is compared, where any other figure says by how much."""
    if claim.traits[token] & traits.NUMBER:
        return not Amount(claim.terms, claim.traits, token).is_year()
    return claim.traits[token] & (traits.UNIT | traits.CURRENCY) != 0
