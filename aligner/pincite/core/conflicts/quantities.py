"""Compares the figures of a claim with those of its passage: numbers, units, currencies, dates and times."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_time
from pincite.core.pairing.equivalents import MEASURE, are_equivalent, unit_of
from pincite.core.pairing.frames import is_foreign_word, rivals
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.series import is_meant, shares_link
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.comparators import comparator_of, direction_of
from pincite.core.text.language import term_of

_BY: Final[i64] = term_of("by")
_PER: Final[i64] = term_of("per")
_PERCENT: Final[i64] = term_of("percent")
_POINT: Final[i64] = term_of("point")
_GREATER: Final[i64] = term_of("greater")
_THAN: Final[i64] = term_of("than")
_TO: Final[i64] = term_of("to")


def figure_conflicts(match: Match, survey: Survey) -> list[Conflict]:
    conflicts: list[Conflict] = []
    for token in match.claim.words:
        if match.claim.traits[token] & (traits.NUMBER | traits.DATE):
            conflict = _figure_conflict(match, token)
            if conflict is not None:
                conflicts.append(conflict)
    return conflicts


def _figure_conflict(match: Match, token: i64) -> Conflict | None:
    """A number or date of the claim that the passage gives differently, or in another unit."""
    kind = i64(match.claim.traits[token])
    if match.pairs[token] != UNPAIRED:
        if not kind & traits.NUMBER:
            return None
        return (
            _unit_conflict(match, token, match.pairs[token])
            or _rate_conflict(match, token, match.pairs[token])
            or _series_conflict(match, token)
            or _bound_conflict(match, token)
        )
    there = _rival_figure(match, token, kind & (traits.NUMBER | traits.DATE))
    return None if there == NONE else _conflict(_code_of(match, token), match, token, there)


def differing_figures(match: Match, token: i64, there: i64) -> Conflict | None:
    """The conflict of two tokens that stand in the same place, if both are figures and mean something else."""
    ours, theirs = i64(match.claim.traits[token]), i64(match.traits[there])
    if not ours & theirs & (traits.NUMBER | traits.DATE) or (ours | theirs) & traits.VAGUE:
        return None
    if are_equivalent(match, token, there):
        return None
    return _conflict(_code_of(match, token), match, token, there)


def _unit_conflict(match: Match, token: i64, there: i64) -> Conflict | None:
    claim = match.claim
    unit, other = unit_of(claim.traits, token), unit_of(match.traits, there)
    if unit == NONE or other == NONE:
        return None
    if claim.terms[unit] == match.terms[other]:
        ours, theirs = _in_points(claim.terms, unit), _in_points(match.terms, other)
        return (
            None if ours == theirs else Conflict("unit_mismatch", token, unit + ours, there, other + theirs)
        )
    if claim.terms[token] != match.terms[there]:  # paired as a conversion
        return None
    both = i64(claim.traits[unit] & match.traits[other])
    has_currency = (claim.traits[unit] | match.traits[other]) & traits.CURRENCY != 0
    if not both & MEASURE and not (has_currency and _PERCENT in (claim.terms[unit], match.terms[other])):
        return None
    return _conflict("currency_mismatch" if both & traits.CURRENCY else "unit_mismatch", match, token, there)


def _rate_conflict(match: Match, token: i64, there: i64) -> Conflict | None:
    """ "Per year" for "per claim". Two words that are no units, such as "seat" and "user", may well be synonyms."""
    claim = match.claim
    ours, theirs = _after_per(claim.terms, claim.traits, token), _after_per(match.terms, match.traits, there)
    if ours == NONE or theirs == NONE or match.pairs[ours] != UNPAIRED or not is_foreign_word(match, theirs):
        return None
    has_a_unit = match.language.units.has(claim.terms[ours]) or match.language.units.has(match.terms[theirs])
    differ = has_a_unit and claim.terms[ours] not in match.terms[theirs:]  # "per calendar year"
    return Conflict("unit_mismatch", token, ours, there, theirs) if differ else None


def _after_per(terms: vec[i64], kinds: vec[i32], number: i64) -> i64:
    """The "minute" of "600 requests per minute", or NONE."""
    last = extent(kinds, number)[1]
    for token in range(last + 1, min(last + 3, len(terms) - 1)):
        if terms[token] == _PER:
            return token + 1
    return NONE


def _in_points(terms: vec[i64], unit: i64) -> i64:
    """1 for the "percentage" of "percentage points", else 0."""
    return i64(terms[unit] == _PERCENT and unit + 1 < len(terms) and terms[unit + 1] == _POINT)


def _series_conflict(match: Match, token: i64) -> Conflict | None:
    """The sentence has the claim's figure, but gives another for what the claim is about."""
    paired = match.pairs[token]
    start, end = match.tokens_of(match.sentence_of(paired))
    for there in range(start, end):
        is_free = match.traits[there] & traits.NUMBER != 0 and match.partners[there] == UNPAIRED
        if not is_free or _measure(match, there) != _measure(match, paired):
            continue
        if (
            is_meant(match, there, paired)
            and shares_link(match, there)
            and match.terms[there] not in match.claim.terms
        ):
            return differing_figures(match, token, there)
    return None


def _bound_conflict(match: Match, token: i64) -> Conflict | None:
    """The same figure, as a floor and as a ceiling, or as where something rose to and what it rose by."""
    claim, there = match.claim, match.pairs[token]
    ours, theirs = (
        comparator_of(match.language, claim.terms, claim.traits, token),
        comparator_of(match.language, match.terms, match.traits, there),
    )
    if ours == NONE or theirs == NONE or _chooses(claim.terms, ours):
        return _change_conflict(match, token, there)
    if direction_of(match.language, claim.terms, claim.traits, ours) == direction_of(
        match.language, match.terms, match.traits, theirs
    ):
        return None
    # "Those under 18 cannot apply" is the other side of "must be at least 18".
    denying = traits.NEGATION | traits.IMPLIES_NOT
    if traits.count(claim.traits[token:], denying) or traits.count(match.traits[there:], denying):
        return None
    return Conflict("opposite_word", ours, token, theirs, there)


def _chooses(terms: vec[i64], comparator: i64) -> bool:
    """ "The greater of 500 and" is no floor."""
    return terms[comparator] == _GREATER and terms[comparator + 1] != _THAN


def _change_conflict(match: Match, token: i64, there: i64) -> Conflict | None:
    claim = match.claim
    ours, theirs = extent(claim.traits, token)[0] - 1, extent(match.traits, there)[0] - 1
    if (
        ours < 1
        or theirs < 1
        or match.pairs[ours - 1] != theirs - 1
        or not match.language.has_opposite(claim.terms[ours - 1])
    ):
        return None
    one, other = claim.terms[ours], match.terms[theirs]
    differ = (one == _TO and other == _BY) or (one == _BY and other == _TO)
    return Conflict("number_mismatch", ours, token, theirs, there) if differ else None


def _measure(match: Match, there: i64) -> i64:
    unit = unit_of(match.traits, there)
    return i64(is_time(match.terms[there])) if unit == NONE else match.terms[unit]


def _rival_figure(match: Match, token: i64, kind: i64) -> i64:
    """The source figure in the token's place, or else a free one with the same unit."""
    claim = match.claim
    unit = unit_of(claim.traits, token)
    for there in rivals(match, token):
        vague = (claim.traits[token] | match.traits[there]) & traits.VAGUE
        if (
            i64(match.traits[there]) & kind
            and match.terms[there] != claim.terms[token]
            and (not vague or _is_in_step(match, token, there))
        ):
            return there
    if unit == NONE:
        return NONE
    for there in range(len(match.terms)):
        if match.traits[there] & traits.NUMBER and match.partners[there] == UNPAIRED:
            other = unit_of(match.traits, there)
            if (
                other != NONE
                and match.terms[other] == claim.terms[unit]
                and match.terms[there] != claim.terms[token]
            ):
                return there
    return NONE


def _is_in_step(match: Match, token: i64, there: i64) -> bool:
    """Whether both figures count the same next word."""
    return token + 1 < len(match.pairs) and match.pairs[token + 1] == there + 1


def _code_of(match: Match, token: i64) -> str:
    claim = match.claim
    if is_time(claim.terms[token]):
        return "time_mismatch"
    for other in range(max(0, token - 2), min(claim.length(), token + 2)):
        if claim.traits[other] & traits.DATE and unit_of(claim.traits, token) == NONE:
            return "date_mismatch"
    return "code_mismatch" if _is_code(claim.traits, token) else "number_mismatch"


def _is_code(kinds: vec[i32], token: i64) -> bool:
    return token > 0 and kinds[token] & traits.ATTACHED != 0 and not kinds[token - 1] & traits.FIGURE


def _conflict(code: str, match: Match, token: i64, there: i64) -> Conflict:
    first, last = extent(match.claim.traits, token)
    source_first, source_last = extent(match.traits, there)
    return Conflict(code, first, last, source_first, source_last)


def extent(kinds: vec[i32], token: i64) -> tuple[i64, i64]:
    """A figure with its unit, or with the letters of its code."""
    unit = unit_of(kinds, token) if kinds[token] & traits.NUMBER else NONE
    if unit == NONE:
        return (token - 1 if _is_code(kinds, token) else token), token
    return min(token, unit), max(token, unit)
