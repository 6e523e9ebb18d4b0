"""Pairs figures that mean the same in another form: a converted unit, a rounding, an amount in words."""

from string import ascii_letters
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
from pincite.core.pairing.dates import pair_turned_date
from pincite.core.pairing.expressions import (
    CONVERSION_TOLERANCE,
    HEDGED_TOLERANCE,
    Expression,
    ExpressionReader,
    may_be_an_amount,
)
from pincite.core.pairing.match import Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.comparators import EXACT, FALLS, comparator_of, direction_of
from pincite.core.text.language import term_of

MEASURE: Final = traits.UNIT | traits.CURRENCY
_BOUND_TOLERANCE: Final = 0.35
_VERB_REACH: Final = 3
_HALF_DAY: Final = 720
_PERCENT: Final[i64] = term_of("percent")
_CENTURY: Final[i64] = term_of("century")


def pair_equivalents(match: Match) -> None:
    """Pair amounts that differ only in form: "2 weeks" and "14 days", "about 500" and "497", "half" and "50%"."""
    claim = match.claim
    has_loose_amount = False
    for token in claim.words:
        if match.pairs[token] == UNPAIRED and claim.traits[token] & traits.NUMBER:
            _pair_figure(match, token)
        if match.pairs[token] == UNPAIRED and claim.traits[token] & traits.DATE:
            pair_turned_date(match, token)
        if match.pairs[token] == UNPAIRED and may_be_an_amount(claim.terms[token], i64(claim.traits[token])):
            has_loose_amount = True
    if has_loose_amount:
        _pair_expressions(match)


def _pair_figure(match: Match, token: i64) -> None:
    claim = match.claim
    for there in range(len(match.terms)):
        free = match.traits[there] & traits.NUMBER and match.partners[there] == UNPAIRED
        # The same figure is still free only because it stands in the wrong place.
        if free and match.terms[there] != claim.terms[token] and are_equivalent(match, token, there):
            match.pair(token, there)
            unit, other = unit_of(claim.traits, token), unit_of(match.traits, there)
            if unit != NONE and other != NONE and match.pairs[unit] == match.partners[other] == UNPAIRED:
                match.pair(unit, other)
            return


def _pair_expressions(match: Match) -> None:
    claim = match.claim
    read = ExpressionReader(claim.terms, claim.traits, claim.answer, claim.starts, claim.ends).read_all()
    loose = [each for each in read if claim.words_between(each.first, each.end) & ~match.covered]
    if not loose:
        return
    text, (starts, ends) = match.text().text, match.char_ranges()
    for theirs in ExpressionReader(match.terms, match.traits, text, starts, ends).read_all():
        for ours in loose:
            if (
                not (ours.is_plain and theirs.is_plain)
                and ours.equals(theirs)
                and _is_another_form(match, ours, theirs)
            ):
                for token in range(ours.first, ours.end):
                    match.pair(token, min(theirs.first + token - ours.first, theirs.end - 1))
                for there in range(theirs.first + ours.end - ours.first, theirs.end):
                    match.partners[there] = ours.end - 1
                loose.remove(ours)
                break


def _is_another_form(match: Match, ours: Expression, theirs: Expression) -> bool:
    """The same tokens are unpaired for a reason, and so is an amount that the claim has elsewhere."""
    is_taken = any(
        match.partners[there] != UNPAIRED
        and traits.is_content(i64(match.traits[there]))
        and not ours.first <= match.partners[there] < ours.end
        for there in range(theirs.first, theirs.end)
    )
    is_same = match.claim.terms[ours.first : ours.end] == match.terms[theirs.first : theirs.end]
    return not (is_taken or is_same)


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
    if _is_short_for(claim.traits, token, value, other) or _is_short_for(match.traits, there, other, value):
        return True
    if value == -other:
        terms, at = (claim.terms, token) if value > 0.0 else (match.terms, there)
        return FALLS.occur_in(terms[max(0, at - _VERB_REACH) : at])  # "fell 2%" is "-2%"
    if other_unit == NONE and _is_era_of(match.claim, token, other):
        return True
    if unit != NONE and other_unit != NONE and claim.terms[unit] != match.terms[other_unit]:
        ratio = match.language.unit_ratio(claim.terms[unit], match.terms[other_unit])
        return ratio > 0.0 and abs(value * ratio - other) <= CONVERSION_TOLERANCE * abs(other)
    return _is_rounding(match, token, there)


def _is_short_for(kinds: vec[i32], token: i64, value: float, year: float) -> bool:
    """As the end of 2018-19 and of Q4'19 is for 2019."""
    if token == 0 or not 1900.0 < year < 2100.0 or value != year % 100.0 or unit_of(kinds, token) != NONE:
        return False
    return kinds[token - 1] & traits.NUMBER != 0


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
    if not hedged:
        return _has_fewer_places(match, token, there, step)
    if 1900.0 <= other <= 2100.0 and step < 100.0:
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
    return abs(value - other) <= (_BOUND_TOLERANCE if is_true_bound else HEDGED_TOLERANCE) * abs(other)


def _has_fewer_places(match: Match, token: i64, there: i64, step: float) -> bool:
    """As "$4.3 million" has for $4,287,000. A count, a rule's figure and a single digit need a hedge."""
    claim = match.claim
    value = value_of(claim.terms[token])
    if abs(value - value_of(match.terms[there])) > step / 2.0 or abs(value) < 10.0 * step:
        return False
    unit, other_unit = unit_of(claim.traits, token), unit_of(match.traits, there)
    written = claim.spelling(token, token)
    is_measured = written[-1].isalpha() or (unit != NONE and claim.terms[unit] == _PERCENT)
    if not is_measured or (unit == NONE) != (other_unit == NONE) or traits.count(claim.traits, traits.MODAL):
        return False
    return not written.rstrip(ascii_letters).rstrip().endswith("0")
