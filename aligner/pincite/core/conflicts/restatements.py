"""Knows when another figure may give the same fact: as the rest, a total or a rate, or in another time zone."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_number, value_of
from pincite.core.conflicts.firmness import FLIPS, breaks
from pincite.core.lookup.figures import QUANTITY, TIME, Figure, figure_at
from pincite.core.lookup.periods import periods_a_year
from pincite.core.pairing.expressions import CONVERSION_TOLERANCE
from pincite.core.pairing.match import Conflict, Match
from pincite.core.text.comparators import comparator_of, direction_of
from pincite.core.text.language import term_of, terms_of

_PERCENT: Final[i64] = term_of("percent")
_ZONES: Final = terms_of("utc gmt bst cet cest eet et est edt ct cst cdt mt mst mdt pt pst pdt ist jst aest")
_EACH: Final = terms_of("each per apiece")
_STRICT: Final = terms_of("more over above less fewer under below")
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
    return ours.sort == QUANTITY and ours.place != theirs.place and _follows_from(match, ours, theirs)


def _follows_from(match: Match, ours: Figure, theirs: Figure) -> bool:
    is_a_loss = ours.place == -theirs.place
    is_the_rest = ours.unit == _PERCENT and abs(ours.place + theirs.place - 100.0) < 1e-6
    if is_a_loss or is_the_rest:
        return _has_other_words(match, ours)
    return (
        _is_same_rate(match, ours, theirs)
        or _is_for_several(match, ours, theirs)
        or _is_same_bound(match, ours, theirs)
    )


def _is_for_several(match: Match, ours: Figure, theirs: Figure) -> bool:
    """ "$60 for two" is "$30 each"."""
    claim = match.claim
    is_each = _EACH.occur_in(claim.terms)
    if is_each == _EACH.occur_in(match.terms):
        return False
    terms, total, each = (match.terms, theirs, ours) if is_each else (claim.terms, ours, theirs)
    return any(is_number(term) and value_of(term) * each.place == total.place for term in terms)


def _is_same_bound(match: Match, ours: Figure, theirs: Figure) -> bool:
    """Of whole things, "at least 4" is "more than 3"."""
    claim, language = match.claim, match.language
    one = comparator_of(language, claim.terms, claim.traits, ours.token)
    other = comparator_of(language, match.terms, match.traits, theirs.token)
    if one == NONE or other == NONE or ours.place % 1.0 != 0.0:
        return False
    direction = direction_of(language, claim.terms, claim.traits, one)
    step = int(match.terms[other] in _STRICT) - int(claim.terms[one] in _STRICT)
    is_alike = direction == direction_of(language, match.terms, match.traits, other)
    return is_alike and not claim.has_negation and ours.place - theirs.place == float(step * int(direction))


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
