"""Date arithmetic: the day on which a period ends, and the time between two dates."""

import datetime
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.terms import is_number, value_of
from pincite.core.lookup.amounts import Amount, date_around
from pincite.core.lookup.periods import month_of
from pincite.core.text import traits
from pincite.core.text.language import Language, term_of

WEEK: Final = [
    term_of(day) for day in ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
]
_DAY: Final[i64] = term_of("day")
_MONTH: Final[i64] = term_of("month")
_ANY_YEAR: Final = 2001
_LONGEST: Final = 40_000.0


@final
class Day:
    """The tokens `first` to `last` as a date. `year` or `day` is 0 where the text leaves it out."""

    def __init__(self, language: Language, terms: vec[i64], first: i64, last: i64) -> None:
        self.first = first
        self.last = last
        self.year = self.month = self.day = 0
        for token in range(first, last + 1):
            value = int(value_of(terms[token])) if is_number(terms[token]) else 0
            self.month = self.month or int(month_of(language, terms[token]))
            if value > 31:
                self.year = value
            elif value > 0:
                self.day = value

    def ordinal(self, months_later: int = 0) -> int:
        """A day that its month lacks, such as 31 April, is that month's last."""
        year, month = divmod(12 * (self.year or _ANY_YEAR) + max(1, self.month) - 1 + months_later, 12)
        year = max(1, min(year, 9000))
        opening = datetime.date(year, month + 1, 1).toordinal()
        following = datetime.date(year + month // 11, (month + 1) % 12 + 1, 1).toordinal()
        return min(opening + max(1, self.day), following) - 1

    def is_on(self, ordinal: int) -> bool:
        date = datetime.date.fromordinal(max(1, ordinal))
        return self.year in (0, date.year) and self.month in (0, date.month) and self.day in (0, date.day)


def days_among(language: Language, terms: vec[i64], kinds: vec[i32], first: i64, end: i64) -> list[Day]:
    """The dates among some tokens. A year alone is one too."""
    days: list[Day] = []
    token = first
    while token < end:
        low, high = (
            date_around(terms, kinds, token)
            if kinds[token] & (traits.NUMBER | traits.DATE)
            else (i64(0), i64(0))
        )
        if low < high:
            days.append(Day(language, terms, low, high))
            token = max(token, high)
        elif is_number(terms[token]) and Amount(terms, kinds, token).is_year():
            days.append(Day(language, terms, token, token))
        token += 1
    return days


def ends_of(start: Day, period: Amount, language: Language) -> list[int]:
    """The days on which a period from or before a date may be said to end; none if the amount is no period."""
    months = period.value * language.unit_ratio(period.unit, _MONTH)
    if not _counts_months(period.unit, language):
        days = period.value * language.unit_ratio(period.unit, _DAY)
        is_period = 1.0 <= days < _LONGEST and start.day
        return [start.ordinal() + int(days), start.ordinal() - int(days)] if is_period else []
    if 1.0 <= months < _LONGEST:  # a year from 1 March ends on 1 March, or on the last of February
        return [
            start.ordinal(int(months)),
            start.ordinal(int(months)) - int(start.day > 0),
            start.ordinal(-int(months)),
        ]
    return []


def spans_between(one: Day, other: Day, unit: i64, language: Language) -> list[float]:
    """The time from one date to another in a unit: exact, and in whole units that have passed."""
    days = float(abs(one.ordinal() - other.ordinal()))
    per_day = language.unit_ratio(_DAY, unit)
    if (one.year == 0) != (other.year == 0) or days == 0.0:
        return []
    if not _counts_months(unit, language):
        return [days * per_day, (days + 1.0) * per_day] if per_day and one.day and other.day else []
    exact = (days + 1.0) * per_day
    return [exact, float(int(exact + 0.003))]


def _counts_months(unit: i64, language: Language) -> bool:
    return language.unit_ratio(unit, _MONTH) >= 1.0
