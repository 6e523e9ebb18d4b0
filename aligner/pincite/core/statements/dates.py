"""Reads dates, weekdays and times of day."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.terms import is_number, is_time, minutes_of, value_of
from pincite.core.statements.quantity import DAY, TIME, WEEKDAY, Quantity
from pincite.core.statements.run import Run
from pincite.core.text import traits
from pincite.core.text.language import LISTS, term_of, terms_of

WEEK: Final = [term_of(day) for day in LISTS["numbers"]["weekdays"].split()]
_WEEKDAYS: Final = terms_of(LISTS["numbers"]["weekdays"])
_OF: Final[i64] = term_of("of")


def read_time(run: Run, at: i64) -> Quantity | None:
    term = run.terms[at]
    if not is_time(term):
        return None
    time, written = Quantity(TIME, at, at, float(minutes_of(term))), run.spelling(at, at)
    time.number, time.term = at, term
    says_which_half = written[-1] in "mM" or (written[2:3] == ":" and not "10" <= written[:2] <= "12")
    time.is_open = not says_which_half
    return time


def read_date(run: Run, at: i64) -> Quantity | None:
    """A weekday, or the date that starts here: a month with up to two figures around it."""
    if run.has(at, traits.DATE) and run.terms[at] in _WEEKDAYS:
        return Quantity(WEEKDAY, at, at, float(WEEK.index(run.terms[at])))
    month = at + i64(not run.has(at, traits.DATE))
    month += i64(month > at and run.following(at) == _OF)
    if (
        not run.has(month, traits.DATE)
        or run.terms[month] in _WEEKDAYS
        or (month > at and not run.following(month - 1))
    ):
        return None
    date = Quantity(DAY, at, month, 0.0)
    date.month = _month_of(run, month)
    if month > at and not _take_part(run, at, date):
        return None
    while date.last < month + 2 and not run.has(date.last + 1, traits.AFTER_BREAK):
        token = date.last + 1 + i64(run.following(date.last) == _OF)
        if not _take_part(run, token, date):
            break
        date.last = token
    date.value = date.range_end = float(32 * date.month + date.day)
    date.is_open = month == at and 0 < date.day <= 12 and run.spelling(at, at).isdigit()
    return date


def _take_part(run: Run, token: i64, date: Quantity) -> bool:
    """Take a figure as the day or the year, if it can be one."""
    has_unit = run.has(token - 1, traits.CURRENCY) or run.has(token + 1, traits.UNIT)
    if not is_number(run.term_at(token)) or has_unit:
        return False
    value = value_of(run.terms[token])
    is_set_off = token > date.first and run.has(token, traits.AFTER_PAUSE)
    if (
        1000.0 <= value <= 2200.0
        and date.year == 0
        and (token > date.first or run.has(token + 1, traits.ATTACHED))
    ):
        date.year = i64(int(value))
    elif 1.0 <= value <= 31.0 and value % 1.0 == 0.0 and date.day == 0 and not is_set_off:
        date.day = i64(int(value))
    else:
        return False
    return True


def _month_of(run: Run, token: i64) -> i64:
    months = run.language.months
    for month in range(len(months)):
        if months[month] == run.terms[token]:
            return month + 1
    return 0
