"""Reads a figure with its unit, and says when two figures are the same but for rounding."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base.indexes import NONE
from pincite.core.base.terms import exponent_of, is_number, mantissa_of, number_term, value_of
from pincite.core.pairing.equivalents import unit_of
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.language import Language, term_of

_HEDGED_TOLERANCE: Final = 0.06
_LOOSEST: Final = 0.12
_EXACTLY: Final = 1e-9
_CENT: Final[i64] = term_of("cent")
_PERCENT: Final[i64] = term_of("percent")
_OF: Final[i64] = term_of("of")


@final
@mypyc_attr(acyclic=True)
class Amount:
    """A number among some tokens. `unit` is a term, or 0."""

    def __init__(self, terms: vec[i64], kinds: vec[i32], token: i64) -> None:
        unit = unit_of(kinds, token)
        if unit > token and kinds[unit] & traits.AFTER_BREAK:
            unit = NONE
        self.token = token
        self.first: i64 = token if unit == NONE else min(unit, token)
        self.last: i64 = max(unit, token)
        self.value = value_of(terms[token])
        self.unit: i64 = i64(0) if unit == NONE else terms[unit]
        self.is_money = unit != NONE and kinds[unit] & traits.CURRENCY != 0
        self._is_grouped = kinds[token] & traits.GROUPED != 0

    def is_year(self) -> bool:
        return self.unit == 0 and not self._is_grouped and 1500.0 <= self.value <= 2100.0

    def in_unit_of(self, other: "Amount", language: Language) -> float:
        ratio = language.unit_ratio(self.unit, other.unit) if self.unit != other.unit else 0.0
        return self.value * ratio if ratio > 0.0 else self.value

    def as_people_give_it(self, other: "Amount") -> float:
        """Programs keep a share as 0.15, and money in cents. Any other value stays as it is."""
        if other.unit == _PERCENT and self.unit == 0 and abs(self.value) <= 1.0:
            return 100.0 * self.value
        return self.value / 100.0 if self.unit == _CENT != other.unit and other.is_money else self.value

    def is_like(self, other: "Amount", language: Language) -> bool:
        """Whether nothing says that the two measure different things."""
        if self.unit == 0 or other.unit == 0 or self.unit == other.unit or (self.is_money and other.is_money):
            return True
        return language.unit_ratio(self.unit, other.unit) > 0.0


@final
class Stated:
    """An amount in a claim, and how far off the true value may be."""

    def __init__(self, claim: Claim, token: i64) -> None:
        term = claim.terms[token]
        self.amount = Amount(claim.terms, claim.traits, token)
        written = claim.spelling(token, token)
        self.step = value_of(number_term(1, exponent_of(term)))
        self.digits: i64 = len(str(mantissa_of(term)))
        if written[-1].isdigit():  # 1,200 is exact to the unit, and 40.0 to a tenth; 1.2 million is not
            is_tenth = len(written) > 2 and written[-2] in ".," and written[-1] == "0"
            self.digits += i64(is_tenth)
            exact_step = min(self.step, 0.1 if is_tenth else 1.0)
        else:
            exact_step = self.step
        self.slack = exact_step / 2.0
        hedges = traits.count(claim.traits[max(0, self.amount.first - 2) : token], traits.HEDGE)
        if hedges and not self.amount.is_year():
            size = abs(self.amount.value)
            self.slack = max(self.slack, min(max(self.step / 2.0, _HEDGED_TOLERANCE * size), _LOOSEST * size))

    def agrees_with(self, value: float) -> bool:
        """A sign is often put in words, as in "a loss of 5", so only a minus of the claim's own must match."""
        other = value if self.amount.value < 0.0 else abs(value)
        return abs(self.amount.value - other) <= self.slack * (1.0 + _EXACTLY)


def is_amount_at(terms: vec[i64], kinds: vec[i32], token: i64) -> bool:
    """A number that is no part of a date or of a code such as INV-301."""
    if not kinds[token] & traits.NUMBER or not is_number(terms[token]):
        return False
    if (
        token > 0
        and kinds[token] & traits.ATTACHED
        and not kinds[token - 1] & (traits.FIGURE | traits.FUNCTION)
    ):
        return False
    return date_around(terms, kinds, token)[0] == NONE


def date_around(terms: vec[i64], kinds: vec[i32], token: i64) -> tuple[i64, i64]:
    """The first and last token of the date, with a month in it, that this token is part of; else NONE twice."""
    for month in range(max(0, token - 2), min(len(terms), token + 3)):
        if kinds[month] & traits.DATE:
            first = last = month
            while first > max(0, month - 2) and _joins_date(terms, kinds, first - 1, first):
                first -= 1
            while last < min(len(terms) - 1, min(first + 3, month + 2)) and _joins_date(
                terms, kinds, last + 1, last + 1
            ):
                last += 1
            first += i64(not kinds[first] & (traits.NUMBER | traits.DATE))
            last -= i64(not kinds[last] & (traits.NUMBER | traits.DATE))
            if first <= token <= last:
                return first, last
    return NONE, NONE


def _joins_date(terms: vec[i64], kinds: vec[i32], token: i64, later: i64) -> bool:
    if kinds[later] & traits.AFTER_BREAK:
        return False
    if terms[token] == _OF:
        return True
    if not is_number(terms[token]) or unit_of(kinds, token) != NONE:
        return False
    value = value_of(terms[token])
    return 1000.0 <= value <= 2200.0 or (1.0 <= value <= 31.0 and not kinds[later] & traits.AFTER_PAUSE)
