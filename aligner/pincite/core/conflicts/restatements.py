"""Knows when another figure may give the same fact: for the rest of a whole, a longer period or another time zone."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.conflicts.firmness import FLIPS, breaks
from pincite.core.lookup.figures import QUANTITY, TIME, Figure, figure_at
from pincite.core.lookup.periods import periods_a_year
from pincite.core.pairing.expressions import CONVERSION_TOLERANCE
from pincite.core.pairing.match import Conflict, Match
from pincite.core.text.language import term_of, terms_of

_PERCENT: Final[i64] = term_of("percent")
_ZONES: Final = terms_of("utc gmt bst cet cest eet et est edt ct cst cdt mt mst mdt pt pst pdt ist jst aest")
_REACH: Final = 4  # tokens


def may_restate(match: Match, conflict: Conflict) -> bool:
    """Whether this conflict, or one in its clause, is between two figures that may mean the same."""
    for other in [conflict, *match.conflicts]:
        is_beside = other.first - _REACH <= conflict.first <= other.last + _REACH
        if (is_beside or match.claim.is_one_clause()) and _may_mean_the_same(match, other):
            return True
    return False


def _may_mean_the_same(match: Match, conflict: Conflict) -> bool:
    claim = match.claim
    ours = figure_at(match.language, claim.terms, claim.traits, conflict.last)
    theirs = figure_at(match.language, match.terms, match.traits, conflict.source_last)
    if ours is None or theirs is None or ours.sort != theirs.sort or ours.unit != theirs.unit:
        return False
    if ours.sort == TIME:
        one, other = _zone(claim.terms, ours), _zone(match.terms, theirs)
        return one != other and one != 0 and other != 0 and ours.place != theirs.place
    if ours.sort != QUANTITY or ours.place == theirs.place:
        return False
    is_a_loss = ours.place == -theirs.place and _has_other_words(match, ours)
    is_the_rest = ours.unit == _PERCENT and abs(ours.place + theirs.place - 100.0) < 1e-6
    return is_a_loss or (is_the_rest and _has_other_words(match, ours)) or _is_same_rate(match, ours, theirs)


def _zone(terms: vec[i64], time: Figure) -> i64:
    after = time.last + 1
    return terms[after] if after < len(terms) and terms[after] in _ZONES else i64(0)


def _has_other_words(match: Match, figure: Figure) -> bool:
    """Whether the claim says something else of its figure: "40% disagreed" for "60% agreed"."""
    claim = match.claim
    own = claim.words_between(figure.first, figure.last + 1)
    is_turned = any(conflict.code in FLIPS for conflict in match.conflicts)
    return is_turned or claim.all & ~match.exact & ~match.context & ~own != 0 or breaks(match) > 0


def _is_same_rate(match: Match, ours: Figure, theirs: Figure) -> bool:
    """18% a year is 1.5% a month."""
    one, other = _periods_after(match.claim.terms, ours), _periods_after(match.terms, theirs)
    yearly = ours.place * one
    return one != other and abs(yearly - theirs.place * other) < CONVERSION_TOLERANCE * abs(yearly)


def _periods_after(terms: vec[i64], figure: Figure) -> float:
    return periods_a_year(terms, figure.last + 1, min(len(terms), figure.last + _REACH))
