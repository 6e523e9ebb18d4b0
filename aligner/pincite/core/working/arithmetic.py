"""The sums, differences, products and shares by which two given figures lead to a third.

Almost any figure can be reached from a handful of others. So every way is reason enough not to accuse a claim,
but only a way that its words call for counts towards a proof.
"""

from typing import Final, final

from pincite.core.base.term_set import TermSet
from pincite.core.search.claim import Claim
from pincite.core.statements.quantity import PERCENT, POINT, Quantity
from pincite.core.text.language import listed
from pincite.core.working.working import Operand, Working

_TOTALS: Final = listed("totals")
_GAPS: Final = listed("gaps")
_MEANS: Final = listed("means")
_SHARES: Final = listed("shares")
RISES: Final = listed("rises")
FALLS: Final = listed("falls")
CUES: Final = _TOTALS.joined(_GAPS).joined(_MEANS).joined(_SHARES).joined(RISES).joined(FALLS)


@final
class Sums:
    def __init__(self, claim: Claim, wanted: Quantity) -> None:
        self._wanted = wanted
        self._is_total = _says(claim, _TOTALS)
        self._is_mean = _says(claim, _MEANS)
        self._is_share = _says(claim, _SHARES)
        self._rises, self._falls = _says(claim, RISES), _says(claim, FALLS)
        self._is_change = _says(claim, _GAPS) or self._rises or self._falls
        self._periods = [each for each in claim.quantities() if each.is_duration() and each is not wanted]
        self.ways: list[Working] = []

    def try_all(self, operands: list[Operand]) -> None:
        for at, one in enumerate(operands):
            self._add_rates(one)
            for other in operands[at + 1 :]:
                is_larger = one.quantity.in_unit_of(other.quantity) >= other.quantity.value
                self._add_sums(one if is_larger else other, other if is_larger else one)
                self._add_shares(one if is_larger else other, other if is_larger else one)
                self._add_products(one, other)
                self._add_products(other, one)
        alike = [each for each in operands if each.quantity.unit == self._wanted.unit]
        for count in range(3, len(alike) + 1):
            for start in range(len(alike) - count + 1):
                total = 0.0
                for at in range(start, start + count):
                    total += alike[at].quantity.value
                if self._is_total or self._wanted.rounds(total):
                    self._add(total, " + ".join(["{}"] * count), alike[start : start + count], self._is_total)

    def _add(self, value: float, form: str, operands: list[Operand], is_called_for: bool) -> None:
        if self._wanted.rounds(value) or is_called_for:
            self.ways.append(Working(value, form, operands, is_called_for))

    def _measures_it(self, operand: Operand) -> bool:
        unit = self._wanted.unit
        return operand.quantity.unit in (0, PERCENT if unit == POINT else unit) or unit == 0

    def _add_sums(self, high: Operand, low: Operand) -> None:
        if self._measures_it(high) and self._measures_it(low) and high.quantity.unit == low.quantity.unit:
            one, other = high.quantity.value, low.quantity.value
            self._add(one + other, "{} + {}", [high, low], self._is_total)
            self._add(one - other, "{} - {}", [high, low], self._is_change)
            if self._is_mean:
                self._add((one + other) / 2.0, "({} + {}) / 2", [high, low], True)

    def _add_shares(self, high: Operand, low: Operand) -> None:
        one, other = abs(high.quantity.value), abs(low.quantity.value)
        if self._wanted.unit != PERCENT or one * other == 0.0 or high.quantity.unit == PERCENT:
            return
        if high.quantity.unit == low.quantity.unit or low.quantity.unit == 0:
            self._add(100.0 * other / one, "100 * {1} / {0}", [high, low], self._is_share)
            self._add(100.0 * one / other, "100 * {0} / {1}", [high, low], False)
            self._add(100.0 * (one - other) / other, "100 * ({0} - {1}) / {1}", [high, low], self._rises)
            self._add(100.0 * (one - other) / one, "100 * ({0} - {1}) / {0}", [high, low], self._falls)

    def _add_products(self, amount: Operand, factor: Operand) -> None:
        value, times, both = amount.quantity.value, factor.quantity.value, [amount, factor]
        if not self._measures_it(amount) or times == 0.0:
            return
        is_shown = amount.is_restated or factor.is_restated
        if factor.quantity.unit == PERCENT:
            self._add(value * times / 100.0, "{} * {} / 100", both, is_shown)
            self._add(value * (1.0 + times / 100.0), "{} * (1 + {} / 100)", both, self._rises)
            self._add(value * (1.0 - times / 100.0), "{} * (1 - {} / 100)", both, self._falls)
        elif not factor.quantity.is_money:
            self._add(value * times, "{} * {}", both, amount.quantity.is_money and factor.is_restated)
            self._add(value / times, "{} / {}", both, False)
        elif amount.quantity.is_money and not self._wanted.is_money:
            self._add(value / times, "{} / {}", both, False)

    def _add_rates(self, rate: Operand) -> None:
        """A monthly fee for "a year", or for "six months"."""
        period = rate.period
        for ours in self._periods if period is not None and self._measures_it(rate) else []:
            times = 0.0 if period is None else ours.in_unit_of(period) / period.value
            if times not in (0.0, 1.0) and times % 1.0 == 0.0:
                self._add(rate.quantity.value * times, f"{{}} * {int(times)}", [rate], True)
            elif times and (1.0 / times) % 1.0 < 0.001:
                self._add(rate.quantity.value * times, f"{{}} / {round(1.0 / times)}", [rate], times != 1.0)


def _says(claim: Claim, cues: TermSet) -> bool:
    return cues.occur_in(claim.terms)
