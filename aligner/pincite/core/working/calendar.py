"""The day on which a period ends, and the time between two dates."""

import datetime
from typing import Final

from mypy_extensions import i64

from pincite.core.statements.quantity import DAY, Quantity
from pincite.core.text.language import ENGLISH, term_of
from pincite.core.working.working import Operand, Working, figure

_DAY: Final[i64] = term_of("day")
_MONTH: Final[i64] = term_of("month")
_ANY_YEAR: Final = 2001
_LONGEST: Final = 40_000.0  # days


def ways_to_day(wanted: Quantity, operands: list[Operand]) -> list[Working]:
    """A year from 1 March ends on 1 March, or on the last of February."""
    ways: list[Working] = []
    periods = [each for each in operands if each.quantity.is_duration()]
    for start in [each for each in operands if each.quantity.sort == DAY or each.quantity.is_year]:
        for period in [each for each in periods if _may_reach(start.quantity, each.quantity, wanted)]:
            for sign, short in ((1, 0), (1, 1), (-1, 0)):
                end = _end_of(start.quantity, period.quantity, sign, short)
                if end is not None and _is_on(wanted, end) and (start.quantity.month or not wanted.month):
                    ways.append(_dated(start, period, sign, short, end))
    return ways


def _may_reach(start: Quantity, period: Quantity, wanted: Quantity) -> bool:
    """A glance at the years, which spares most pairs the calendar."""
    years = period.value * ENGLISH.unit_ratio(period.unit, _MONTH) / 12.0
    apart = abs(float(wanted.year - start.year))
    return wanted.year == 0 or start.year == 0 or abs(apart - years) <= 1.0 + 0.02 * years


def ways_to_duration(wanted: Quantity, operands: list[Operand]) -> list[Working]:
    """Counted exactly, with both days, or in whole units that have passed."""
    days = [each for each in operands if each.quantity.sort == DAY or each.quantity.is_year]
    per_day = ENGLISH.unit_ratio(_DAY, wanted.unit)
    ways: list[Working] = []
    for at, one in enumerate(days):
        for other in days[at + 1 :]:
            low, high = sorted([_date_of(one.quantity, 0), _date_of(other.quantity, 0)])
            apart = float((high - low).days)
            spans = [apart * per_day, (apart + 1.0) * per_day, float(int((apart + 1.0) * per_day + 0.003))]
            if apart and (one.quantity.year == 0) == (other.quantity.year == 0):
                ways += [
                    Working(
                        wanted.value,
                        f"{_written(high, one.quantity)} - {_written(low, one.quantity)}",
                        [one, other],
                        True,
                    )
                    for span in spans
                    if wanted.rounds(span) and span >= 1.0
                ]
    return ways


def _dated(start: Operand, period: Operand, sign: int, short: int, end: datetime.date) -> Working:
    months = period.quantity.value * ENGLISH.unit_ratio(period.quantity.unit, _MONTH)
    days = period.quantity.value * ENGLISH.unit_ratio(period.quantity.unit, _DAY)
    length = f"{figure(months)} months" if _counts_months(period.quantity) else f"{figure(days)} days"
    opening = _written(_date_of(start.quantity, 0), start.quantity)
    form = f"{opening} {'+' if sign > 0 else '-'} {length}{' - 1 day' * short}"
    way = Working(0.0, form, [start, period], True)
    way.result = _written(end, start.quantity)
    return way


def _end_of(start: Quantity, period: Quantity, sign: int, short: int) -> datetime.date | None:
    days = period.value * ENGLISH.unit_ratio(period.unit, _DAY)
    if not 1.0 <= days < _LONGEST or (not start.day and (short or not _counts_months(period))):
        return None
    if _counts_months(period):
        months = round(period.value * ENGLISH.unit_ratio(period.unit, _MONTH))
        return _date_of(start, sign * months) - datetime.timedelta(short)
    return _date_of(start, 0) + datetime.timedelta(sign * int(days) - short)


def _counts_months(period: Quantity) -> bool:
    return ENGLISH.unit_ratio(period.unit, _MONTH) >= 1.0


def _date_of(date: Quantity, months_later: int) -> datetime.date:
    """A day that its month lacks, such as 31 April, is that month's last."""
    year, month = divmod(12 * int(date.year or _ANY_YEAR) + max(1, int(date.month)) - 1 + months_later, 12)
    last = datetime.date(year + month // 11, (month + 1) % 12 + 1, 1) - datetime.timedelta(1)
    return last.replace(day=min(max(1, int(date.day)), last.day))


def _is_on(wanted: Quantity, date: datetime.date) -> bool:
    return wanted.year in (0, date.year) and wanted.month in (0, date.month) and wanted.day in (0, date.day)


def _written(date: datetime.date, like: Quantity) -> str:
    """With just the parts that the source gives."""
    return date.isoformat()[0 if like.year else 5 : 10 if like.day else 7 if like.month else 4]
