"""Redoes the sums, differences, products and percentages behind a figure that no source gives.

Any figure can be reached from a handful of others, so only the operation that the claim's words call for is tried.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.base.term_set import TermSet
from pincite.core.base.terms import is_number, value_of
from pincite.core.lookup.amounts import Stated
from pincite.core.lookup.operands import Operand
from pincite.core.lookup.periods import periods_a_year
from pincite.core.search.claim import Claim
from pincite.core.text.comparators import FALLS, RISES
from pincite.core.text.language import term_of, terms_of

_TOTALS: Final = terms_of(
    "total totalling combined together altogether sum plus overall aggregate come add work"
)
_GAPS: Final = terms_of(
    "more less fewer higher lower difference gap exceed remain remaining remainder left "
    "extra additional cheaper longer shorter save saving outstanding change"
)
_MEANS: Final = terms_of("average")
_RATIOS: Final = terms_of("margin share ratio proportion represent account")
_REBATES: Final = terms_of("discount after tax vat interest commission surcharge penalty including net")
_OF: Final[i64] = term_of("of")
_TIMES: Final[i64] = term_of("times")
_PERCENT: Final[i64] = term_of("percent")
CUES: Final = RISES.joined(FALLS).joined(_TOTALS).joined(_GAPS).joined(_MEANS).joined(_RATIOS)
_SURE_DIGITS: Final = 3  # a share with this many is no coincidence


@final
class Working:
    """One way to a figure."""

    def __init__(self, value: float, operands: list[Operand]) -> None:
        self.value = value
        self.operands = operands


@final
class Sums:
    """`cues` are the terms with which the claim may say how it came by the figure."""

    def __init__(self, claim: Claim, stated: Stated, operands: list[Operand], cues: vec[i64]) -> None:
        self._claim = claim
        self._stated = stated
        self._operands = operands
        self._cues = cues
        self.called_for: list[
            Working
        ] = []  # by the claim's words: if none of these is right, the figure is wrong
        self.possible: list[Working] = []

    def work_out(self, periods: list[float]) -> None:
        """`periods` has, for each operand that is a rate, how many of its periods make a year; else 0."""
        ours = self._stated.amount
        if ours.unit == _PERCENT:
            self._add_percentages()
        alike = [each for each in self._operands if self._is_in_our_unit(each)]
        self._add_sums(alike)
        if ours.unit != _PERCENT:
            for at, operand in enumerate(self._operands):
                if operand in alike:
                    self._add_products(operand)
                    self._add_rates(operand, periods[at])

    def _has(self, terms: TermSet) -> bool:
        return terms.occur_in(self._cues)

    def _is_in_our_unit(self, operand: Operand) -> bool:
        ours, theirs = self._stated.amount, operand.amount
        if operand.entry is not None and theirs.unit == 0:
            return True
        return ours.unit == theirs.unit or self._claim.language.unit_ratio(theirs.unit, ours.unit) > 0.0

    def _value(self, operand: Operand) -> float:
        return operand.amount.in_unit_of(self._stated.amount, self._claim.language)

    def _add_sums(self, alike: list[Operand]) -> None:
        is_change = self._has(_GAPS) or self._has(RISES) or self._has(FALLS)
        is_total, is_mean = self._has(_TOTALS), self._has(_MEANS)
        for one, other in _pairs(alike) if is_change or is_total or is_mean else []:
            if is_total:
                self.called_for.append(Working(self._value(one) + self._value(other), [one, other]))
            if is_mean:
                self.called_for.append(Working((self._value(one) + self._value(other)) / 2.0, [one, other]))
            if is_change:
                is_percent = self._stated.amount.unit == _PERCENT
                gap = Working(abs(self._value(one) - self._value(other)), [one, other])
                (self.possible if is_percent else self.called_for).append(gap)
                if one.is_restated or other.is_restated:  # "rose by 5 to 25"
                    self.possible.append(Working(self._value(one) + self._value(other), [one, other]))
        for count in range(3, len(alike) + 1 if is_total or is_mean else 0):
            for start in range(len(alike) - count + 1):
                run = alike[start : start + count]
                total = sum([self._value(each) for each in run])
                self.possible.append(Working(total / float(count) if is_mean else total, run))

    def _add_percentages(self) -> None:
        is_change = self._has(_GAPS) or self._has(RISES) or self._has(FALLS)
        is_share = self._has(_RATIOS) or _OF in self._cues or self._stated.digits >= _SURE_DIGITS
        for one, other in _pairs([each for each in self._operands if each.amount.unit != _PERCENT]):
            low, high = sorted([abs(one.amount.value), abs(other.amount.value)])
            if low == 0.0 or not one.amount.is_like(other.amount, self._claim.language):
                continue
            if is_change and not self._has(FALLS):
                self.called_for.append(Working(100.0 * (high - low) / low, [one, other]))
            if is_change and not self._has(RISES):
                self.called_for.append(Working(100.0 * (high - low) / high, [one, other]))
            if is_share:
                self.possible.append(Working(100.0 * low / high, [one, other]))

    def _add_products(self, operand: Operand) -> None:
        value = self._value(operand)
        for other in self._operands:
            factor = other.amount.value
            if other is operand or factor == 0.0:
                continue
            if other.amount.unit == _PERCENT:
                if (
                    _REBATES.occur_in(self._claim.terms)
                    or self._has(RISES)
                    or self._has(FALLS)
                    or other.is_restated
                    or operand.is_restated
                ):
                    for share in (factor, 100.0 - factor, 100.0 + factor):
                        self.possible.append(Working(value * share / 100.0, [operand, other]))
            elif operand.amount.is_money and not other.amount.is_money:
                if other.is_restated and other.entry is None and other.amount.unit == 0:
                    self.called_for.append(Working(value * factor, [operand, other]))
                elif other.is_restated or self._has(_TOTALS):
                    self.possible.append(Working(value * factor, [operand, other]))
            elif _TIMES in self._cues and other.amount.unit == operand.amount.unit:
                self.possible.append(Working(value / factor, [operand, other]))

    def _add_rates(self, rate: Operand, per_year: float) -> None:
        """A price per seat for "ten seats", a monthly fee for "six months", or both."""
        claim, value = self._claim, self._value(rate)
        if rate.count != NONE and rate.count != self._stated.amount.token:
            value *= value_of(claim.terms[rate.count])
            self.called_for.append(Working(value, [rate]))
        for token in range(claim.length() if per_year else 0):
            ours = periods_a_year(claim.terms, token, token + 1)
            count = 1.0
            if (
                token > 0
                and ours
                and token - 1 != self._stated.amount.token
                and is_number(claim.terms[token - 1])
            ):
                count = value_of(claim.terms[token - 1])
            if ours and count * per_year != ours:
                self.called_for.append(Working(value * count * per_year / ours, [rate]))


def _pairs(operands: list[Operand]) -> list[tuple[Operand, Operand]]:
    return [
        (one, other)
        for at, one in enumerate(operands)
        for other in operands[at + 1 :]
        if one.goes_with(other)
    ]
