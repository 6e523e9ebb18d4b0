"""Finds two opposites that have changed places: "exports fell and imports rose", where it was the reverse."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits

_EDGE: Final = traits.CLAUSE_START | traits.COORDINATOR | traits.CONJUNCTION


def crossed_opposites(survey: Survey) -> Dispute | None:
    match = survey.closest()
    claim = match.claim
    if claim.has_negation:
        return None
    sided = [
        one
        for one in claim.words
        if match.pairs[one] != UNPAIRED and match.language.has_opposite(claim.terms[one])
    ]
    for one in sided:
        for other in sided:
            are_opposite = one < other and match.language.are_opposite(claim.terms[one], claim.terms[other])
            if are_opposite and (_are_crossed(match, one, other, 1) or _are_crossed(match, one, other, -1)):
                there = match.pairs[other]
                return Dispute(match, [Conflict("opposite_word", one, one, there, there)], [])
    return None


def _are_crossed(match: Match, one: i64, other: i64, step: i64) -> bool:
    """Whether each has, on this side, the word that the other has in the passage."""
    claim = match.claim
    if not traits.count(claim.traits[one + 1 : other + 1], _EDGE):
        return False  # in one clause they may be the parties of a passive
    first = _slot_beside(claim.slots, claim.traits, one, step)
    second = _slot_beside(claim.slots, claim.traits, other, step)
    return (
        NONE != first != second != NONE
        and first == _slot_beside(match.slots, match.traits, match.pairs[other], step)
        and second == _slot_beside(match.slots, match.traits, match.pairs[one], step)
    )


def _slot_beside(slots: vec[i32], kinds: vec[i32], token: i64, step: i64) -> i64:
    """Of the nearest content word of the same clause."""
    other = token + step
    while 0 <= other < len(kinds):
        if kinds[max(other, other - step)] & _EDGE:
            break
        if traits.is_content(i64(kinds[other])):
            return i64(slots[other])
        other += step
    return NONE
