"""Pairs figures that mean the same in another form: a converted unit, a rounding, an amount in words."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.base.terms import (
    exponent_of,
    is_number,
    is_time,
    minutes_of,
    number_term,
    value_of,
)
from pincite.core.pairing.match import Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.comparators import EXACT, comparator_of, direction_of
from pincite.core.text.language import term_of

MEASURE: Final = traits.UNIT | traits.CURRENCY
_HEDGED_TOLERANCE: Final = 0.1
_BOUND_TOLERANCE: Final = 0.35
_CONVERSION_TOLERANCE: Final = 0.01
_HALF_DAY: Final = 720
_A: Final[i64] = term_of("a")
_AN: Final[i64] = term_of("an")
_OF: Final[i64] = term_of("of")
_CENTURY: Final[i64] = term_of("century")
_HALF: Final[i64] = term_of("half")
_QUARTER: Final[i64] = term_of("quarter")
_PERCENT: Final[i64] = term_of("percent")


def pair_equivalents(match: Match) -> None:
    """Pair figures that differ only in form: "2 weeks" and "14 days", "about 500" and "497"."""
    claim = match.claim
    for token in claim.words:
        if match.pairs[token] != UNPAIRED:
            continue
        if not claim.traits[token] & traits.NUMBER:
            _pair_amount_in_words(match, token)
            continue
        for there in range(len(match.terms)):
            free = match.traits[there] & traits.NUMBER and match.partners[there] == UNPAIRED
            # The same figure is still free only because it stands in the wrong place.
            if free and match.terms[there] != claim.terms[token] and are_equivalent(match, token, there):
                match.pair(token, there)
                unit, other = unit_of(claim.traits, token), unit_of(match.traits, there)
                if unit != NONE and other != NONE and match.pairs[unit] == match.partners[other] == UNPAIRED:
                    match.pair(unit, other)
                break


def _pair_amount_in_words(match: Match, token: i64) -> None:
    """ "Half" is "50%", and "a year" is "12 months"."""
    terms = match.claim.terms
    value, unit = 1.0, terms[token]
    if unit == _HALF or (unit == _QUARTER and token + 1 < len(terms) and terms[token + 1] == _OF):
        value, unit = (50.0 if unit == _HALF else 25.0), _PERCENT
    elif (
        token == 0
        or (terms[token - 1] != _A and terms[token - 1] != _AN)
        or not match.language.units.has(unit)
    ):
        return
    for there in range(len(match.terms) - 1):
        if is_number(match.terms[there]) and match.partners[there] == match.partners[there + 1] == UNPAIRED:
            converted = value * match.language.unit_ratio(unit, match.terms[there + 1])
            if converted > 0.0 and converted == value_of(match.terms[there]):
                match.pair(token, there)
                match.pair(token, there + 1)
                return


def unit_of(kinds: vec[i32], number: i64) -> i64:
    """The token of a number's unit or currency, or NONE."""
    if number > 0 and kinds[number - 1] & traits.CURRENCY and not kinds[number] & traits.CLAUSE_START:
        return number - 1
    if number + 1 < len(kinds) and kinds[number + 1] & MEASURE:
        return number + 1
    return (
        number + 2
        if number + 2 < len(kinds)
        and kinds[number + 2] & traits.UNIT
        and not kinds[number + 1] & traits.NUMBER
        else NONE
    )


def are_equivalent(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    ours, theirs = claim.terms[token], match.terms[there]
    if is_time(ours) or is_time(theirs):
        both_say_which_half = _says_which_half(claim.spelling(token, token)) and _says_which_half(
            match.spelling(there, there)
        )
        return not both_say_which_half and _are_same_hour(ours, theirs)
    if not (is_number(ours) and is_number(theirs)):
        return False
    value, other = value_of(ours), value_of(theirs)
    unit, other_unit = unit_of(claim.traits, token), unit_of(match.traits, there)
    if token > 0 and claim.traits[token - 1] & traits.REFERENCE:
        return other_unit == NONE and value == float(int(other))  # clause 7 holds 7.2, and nothing is rounded
    if (
        token > 0
        and claim.traits[token - 1] & traits.NUMBER
        and 1900.0 < other < 2100.0
        and value == other % 100.0
    ):
        return True  # 2018-19
    if other_unit == NONE and _is_era_of(match.claim, token, other):
        return True
    if unit != NONE and other_unit != NONE and claim.terms[unit] != match.terms[other_unit]:
        ratio = match.language.unit_ratio(claim.terms[unit], match.terms[other_unit])
        return ratio > 0.0 and abs(value * ratio - other) <= _CONVERSION_TOLERANCE * abs(other)
    return _is_rounding(match, token, there)


def _is_era_of(claim: Claim, token: i64, year: float) -> bool:
    """As "the 1990s" and "the 20th century" are of 1994."""
    value = value_of(claim.terms[token])
    if token + 1 < claim.length() and claim.terms[token + 1] == _CENTURY:
        return year >= 1000.0 and 0.0 < 100.0 * value - year <= 100.0
    return value >= 1000.0 and 0.0 < year - value < 10.0 and claim.spelling(token, token).endswith("0s")


def _says_which_half(time: str) -> bool:
    """As "9 am", "09:00" and "21:00" do, and "9:00" does not."""
    return time[-1] in "mM" or (time[2:3] == ":" and not "10" <= time[:2] <= "12")


def _are_same_hour(one: i64, other: i64) -> bool:
    if is_time(one) and is_time(other):
        return (
            minutes_of(one) % _HALF_DAY == minutes_of(other) % _HALF_DAY
            and min(minutes_of(one), minutes_of(other)) >= 60
        )
    minutes, number = (minutes_of(one), other) if is_time(one) else (minutes_of(other), one)
    return minutes % 60 == 0 and number == number_term(minutes // 60 % 12, 0)


def _is_rounding(match: Match, token: i64, there: i64) -> bool:
    """A hedge allows a rounder figure than the source's. Years are never rounded."""
    claim = match.claim
    value, other = value_of(claim.terms[token]), value_of(match.terms[there])
    hedged = False
    for before in range(max(0, token - 2), token):
        hedged = hedged or claim.traits[before] & traits.HEDGE != 0
    step = value_of(number_term(1, exponent_of(claim.terms[token])))
    if not hedged or (1900.0 <= other <= 2100.0 and step < 100.0):
        return False
    direction = direction_of(
        match.language,
        claim.terms,
        claim.traits,
        comparator_of(match.language, claim.terms, claim.traits, token),
    )
    if abs(value - other) >= step or float(direction) * (other - value) < 0.0:
        return False
    if direction != EXACT and traits.count(claim.traits[:token], traits.MODAL):
        return False  # a rule's limit is exact
    is_true_bound = (
        direction != EXACT and comparator_of(match.language, match.terms, match.traits, there) == NONE
    )
    return abs(value - other) <= (_BOUND_TOLERANCE if is_true_bound else _HEDGED_TOLERANCE) * abs(other)
