"""Reads a number, a time, a weekday or a date as one figure, which has a place among others of its sort."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_number, is_time, minutes_of
from pincite.core.lookup.amounts import Amount, date_around
from pincite.core.lookup.calendar import WEEK, Day
from pincite.core.text import traits
from pincite.core.text.language import Language

QUANTITY: Final = 0
YEAR: Final = 1
DATE: Final = 2
WEEKDAY: Final = 3
TIME: Final = 4


@final
class Figure:
    """The tokens `first` to `last`, with any unit. `token` is the one that it was found by."""

    def __init__(self, sort: i64, place: float, token: i64, first: i64, last: i64) -> None:
        self.sort = sort
        self.place = place  # of a date: within its year
        self.token = token
        self.first = first
        self.last = last
        self.year = 0  # 0 if it gives none
        self.unit: i64 = 0  # a term


def figure_at(language: Language, terms: vec[i64], kinds: vec[i32], token: i64) -> Figure | None:
    """The figure that this token is a part of."""
    if not 0 <= token < len(terms):
        return None
    if kinds[token] & (traits.NUMBER | traits.DATE):
        return _read(language, terms, kinds, token)
    for number in (token + 1, token - 1, token - 2):
        if 0 <= number < len(terms) and kinds[number] & traits.NUMBER:
            figure = _read(language, terms, kinds, number)
            if figure is not None and figure.first <= token <= figure.last:
                return figure
    return None


def _read(language: Language, terms: vec[i64], kinds: vec[i32], token: i64) -> Figure | None:
    term = terms[token]
    if term in WEEK:
        return Figure(WEEKDAY, float(WEEK.index(term)), token, token, token)
    if is_time(term):
        return Figure(TIME, float(minutes_of(term)), token, token, token)
    first, last = date_around(terms, kinds, token)
    if first != NONE:
        day = Day(language, terms, first, last)
        figure = Figure(DATE, float(32 * day.month + day.day), token, first, last)
        figure.year = day.year
        return figure
    if not is_number(term):
        return None
    amount = Amount(terms, kinds, token)
    figure = Figure(YEAR if amount.is_year() else QUANTITY, amount.value, token, amount.first, amount.last)
    figure.unit, figure.year = amount.unit, int(amount.value) if amount.is_year() else 0
    return figure
