"""Compares the figures of a claim with those of its passage: numbers, units, currencies, dates and times."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core import traits
from pincite.core.alignment import UNPAIRED
from pincite.core.frames import rivals
from pincite.core.haystack import NONE
from pincite.core.lexicon import LEXICON
from pincite.core.match import Conflict, Match
from pincite.core.series import is_meant
from pincite.core.terms import exponent_of, is_number, is_time, minutes_of, number_term, value_of

_MEASURE: Final = traits.UNIT | traits.CURRENCY
_HEDGED_TOLERANCE: Final = 0.1
_CONVERSION_TOLERANCE: Final = 0.01
_HALF_DAY: Final = 720


def pair_equivalents(match: Match) -> None:
    """Pair figures that differ only in form: "2 weeks" and "14 days", "about 500" and "497"."""
    claim = match.claim
    for token in claim.words:
        if match.pairs[token] != UNPAIRED or not claim.traits[token] & traits.NUMBER:
            continue
        for there in range(len(match.terms)):
            free = match.traits[there] & traits.NUMBER and match.partners[there] == UNPAIRED
            # The same figure is still free only because it stands in the wrong place.
            if free and match.terms[there] != claim.terms[token] and _are_equivalent(match, token, there):
                match.pair(token, there)
                unit, other = unit_of(claim.traits, token), unit_of(match.traits, there)
                if unit != NONE and other != NONE and match.pairs[unit] == match.partners[other] == UNPAIRED:
                    match.pair(unit, other)
                break


def unit_of(kinds: vec[i32], number: i64) -> i64:
    """The token of a number's unit or currency, or NONE."""
    if number > 0 and kinds[number - 1] & traits.CURRENCY and not kinds[number] & traits.CLAUSE_START:
        return number - 1
    if number + 1 < len(kinds) and kinds[number + 1] & _MEASURE:
        return number + 1
    return (
        number + 2
        if number + 2 < len(kinds)
        and kinds[number + 2] & traits.UNIT
        and not kinds[number + 1] & traits.NUMBER
        else NONE
    )


def _are_equivalent(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    ours, theirs = claim.terms[token], match.terms[there]
    if is_time(ours) or is_time(theirs):
        both_say_which_half = (
            claim.spelling(token, token)[-1] in "mM" and match.spelling(there, there)[-1] in "mM"
        )
        return not both_say_which_half and _are_same_hour(ours, theirs)
    if not (is_number(ours) and is_number(theirs)):
        return False
    value, other = value_of(ours), value_of(theirs)
    unit, other_unit = unit_of(claim.traits, token), unit_of(match.traits, there)
    if (
        token > 0
        and claim.traits[token - 1] & traits.NUMBER
        and 1900.0 < other < 2100.0
        and value == other % 100.0
    ):
        return True  # 2018-19
    if unit != NONE and other_unit != NONE and claim.terms[unit] != match.terms[other_unit]:
        ratio = LEXICON.unit_ratio(claim.terms[unit], match.terms[other_unit])
        return ratio > 0.0 and abs(value * ratio - other) <= _CONVERSION_TOLERANCE * abs(other)
    return _is_rounding(match, token, value, other)


def _are_same_hour(one: i64, other: i64) -> bool:
    if is_time(one) and is_time(other):
        return (
            minutes_of(one) % _HALF_DAY == minutes_of(other) % _HALF_DAY
            and min(minutes_of(one), minutes_of(other)) >= 60
        )
    minutes, number = (minutes_of(one), other) if is_time(one) else (minutes_of(other), one)
    return minutes % 60 == 0 and number == number_term(minutes // 60 % 12, 0)


def _is_rounding(match: Match, token: i64, value: float, other: float) -> bool:
    """A hedge allows a rounder figure than the source's. Years are never rounded."""
    claim = match.claim
    hedged = False
    for before in range(max(0, token - 2), token):
        hedged = hedged or claim.traits[before] & traits.HEDGE != 0
    step = value_of(number_term(1, exponent_of(claim.terms[token])))
    if not hedged or (1900.0 <= other <= 2100.0 and step < 100.0):
        return False
    return abs(value - other) < step and abs(value - other) <= _HEDGED_TOLERANCE * abs(other)


def figure_conflict(match: Match, token: i64) -> Conflict | None:
    """A number or date of the claim that the passage gives differently, or in another unit."""
    kind = i64(match.claim.traits[token])
    if match.pairs[token] != UNPAIRED:
        if not kind & traits.NUMBER:
            return None
        return _unit_conflict(match, token, match.pairs[token]) or _series_conflict(match, token)
    there = _rival_figure(match, token, kind & (traits.NUMBER | traits.DATE))
    return None if there == NONE else _conflict(_code_of(match, token), match, token, there)


def differing_figures(match: Match, token: i64, there: i64) -> Conflict | None:
    """The conflict of two tokens that stand in the same place, if both are figures and mean something else."""
    ours, theirs = i64(match.claim.traits[token]), i64(match.traits[there])
    if not ours & theirs & (traits.NUMBER | traits.DATE) or (ours | theirs) & traits.VAGUE:
        return None
    if _are_equivalent(match, token, there):
        return None
    return _conflict(_code_of(match, token), match, token, there)


def _unit_conflict(match: Match, token: i64, there: i64) -> Conflict | None:
    claim = match.claim
    unit, other = unit_of(claim.traits, token), unit_of(match.traits, there)
    if unit == NONE or other == NONE or claim.terms[unit] == match.terms[other]:
        return None
    if claim.terms[token] != match.terms[there]:  # paired as a conversion
        return None
    both = i64(claim.traits[unit] & match.traits[other])
    if not both & _MEASURE:
        return None
    return _conflict("currency_mismatch" if both & traits.CURRENCY else "unit_mismatch", match, token, there)


def _series_conflict(match: Match, token: i64) -> Conflict | None:
    """The sentence has the claim's figure, but gives another for what the claim is about."""
    paired = match.pairs[token]
    start, end = match.tokens_of(match.sentence_of(paired))
    for there in range(start, end):
        is_free = match.traits[there] & traits.NUMBER != 0 and match.terms[there] not in match.claim.terms
        if is_free and is_meant(match, there, paired) and _measure(match, there) == _measure(match, paired):
            return differing_figures(match, token, there)
    return None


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
    first, last = _extent(match.claim.traits, token)
    source_first, source_last = _extent(match.traits, there)
    return Conflict(code, first, last, source_first, source_last)


def _extent(kinds: vec[i32], token: i64) -> tuple[i64, i64]:
    """A figure with its unit, or with the letters of its code."""
    unit = unit_of(kinds, token) if kinds[token] & traits.NUMBER else NONE
    if unit == NONE:
        return (token - 1 if _is_code(kinds, token) else token), token
    return min(token, unit), max(token, unit)
