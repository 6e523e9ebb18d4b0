"""Knows when two figures in the same place count different things, so that neither rules out the other."""

import re
from typing import Final

from pincite.core.lookup.figures import DATE, QUANTITY, TIME, YEAR, Figure, figure_at
from pincite.core.pairing.match import Conflict, Match
from pincite.core.text import traits

_ORDINAL: Final = re.compile(r"(?:first|second|third|th|[0-9](?:st|nd|rd))$", re.IGNORECASE)
_LEAST_LIKE_A_YEAR: Final = 100.0


def are_unlike(match: Match, conflict: Conflict) -> bool:
    ours = figure_at(match.language, match.claim.terms, match.claim.traits, conflict.last)
    theirs = figure_at(match.language, match.terms, match.traits, conflict.source_last)
    if ours is None or theirs is None:
        return False
    if ours.sort != theirs.sort:
        return _are_of_different_sorts(ours, theirs)
    return ours.sort == QUANTITY and _count_different_things(match, ours, theirs)


def _are_of_different_sorts(ours: Figure, theirs: Figure) -> bool:
    """As "two hours" and "11:00" are, or "in 2013" and "three people"."""
    if ours.sort == YEAR:
        return theirs.sort == QUANTITY and theirs.place < _LEAST_LIKE_A_YEAR
    return ours.sort == QUANTITY and (theirs.sort == DATE or theirs.sort == TIME)


def _count_different_things(match: Match, ours: Figure, theirs: Figure) -> bool:
    """As "the first" and "two" do, or kilometres and litres."""
    one, other = match.claim.spelling(ours.token, ours.token), match.spelling(theirs.token, theirs.token)
    if _is_ordinal(one, ours) != _is_ordinal(other, theirs):
        return True
    are_measures = ours.unit != 0 and theirs.unit != 0 and ours.unit != theirs.unit
    is_money = (match.claim.traits[ours.first] | match.traits[theirs.first]) & traits.CURRENCY != 0
    return are_measures and not is_money and match.language.unit_ratio(ours.unit, theirs.unit) == 0.0


def _is_ordinal(written: str, figure: Figure) -> bool:
    return figure.place >= 1.0 and _ORDINAL.search(written) is not None
