"""Knows when opposite words say the same: "A is lower than B" and "B is higher than A"."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of

_THAN: Final[i64] = term_of("than")
_RELATIONS: Final = terms_of(
    "buy purchase acquire sell lend borrow send give receive win lose import export before after precede follow"
)


def is_converse(match: Match, token: i64, there: i64) -> bool:
    """Whether two opposites relate the same two things, which have changed sides."""
    claim = match.claim
    if claim.terms[token] not in _RELATIONS and _THAN not in claim.terms[token : token + 4]:
        return False
    return _has_crossed(match, 0, token, there, 1) and _has_crossed(
        match, token + 1, claim.length(), there, -1
    )


def _has_crossed(match: Match, first: i64, end: i64, there: i64, side: i64) -> bool:
    """Whether one of these words of the claim stands only on the given side in the passage's sentence."""
    start, stop = match.tokens_of(match.sentence_of(there))
    for token in range(first, end):
        if match.claim.word_at[token] != NONE and not match.claim.traits[token] & traits.FIGURE:
            slot = match.claim.slots[token]
            before, after = slot in match.slots[start:there], slot in match.slots[there + 1 : stop]
            if before != after and after == (side > 0):
                return True
    return False
