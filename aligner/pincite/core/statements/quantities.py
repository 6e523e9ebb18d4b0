"""Finds the quantities of a statement, each with the words that bound it: "up to", "about", "or more"."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base.terms import exponent_of, power_of_ten
from pincite.core.statements.amounts import may_open_amount, read_amount
from pincite.core.statements.dates import read_date, read_time
from pincite.core.statements.quantity import AMOUNT, AT_LEAST, AT_MOST, CODE, OVER, UNDER, Quantity
from pincite.core.statements.run import Run
from pincite.core.text import traits
from pincite.core.text.language import LISTS, listed, term_of
from pincite.core.text.wordings import Wordings

_MEANINGS: Final = {"at_least": AT_LEAST, "over": OVER, "at_most": AT_MOST, "under": UNDER, "about": 0}
_SHIFT: Final = 3  # makes a bound a wording's meaning, which is above 0
_LONGEST_BOUND: Final = 5
_HEDGED: Final = 0.06
_LOOSEST: Final = 0.12
_RANGE_LINKS: Final = listed("range_links")
_AND: Final[i64] = term_of("and")
_BETWEEN: Final[i64] = term_of("between")


def _bounds(side: str) -> Wordings:
    wordings = Wordings()
    for name, written in LISTS["bounds"][side].items():
        wordings.add(written, _MEANINGS[name] + _SHIFT)
    return wordings


_BEFORE: Final = _bounds("before")
_AFTER: Final = _bounds("after")


def read_quantities(run: Run) -> list[Quantity]:
    found: list[Quantity] = []
    at: i64 = 0
    while at < run.length():
        read = _quantity_at(run, at)
        if read is None:
            at += 1
            continue
        if read.sort == AMOUNT and not read.is_year:
            _take_bound(run, read, found[-1].last + 1 if found else i64(0))
        if found:
            _join_range(run, found[-1], read)
        found.append(read)
        at = read.last + 1
    return found


def _quantity_at(run: Run, at: i64) -> Quantity | None:
    kind = i64(run.traits[at])
    if kind & traits.NUMBER and run.is_item_number(at):
        return None
    read = read_time(run, at) or read_date(run, at) if kind & (traits.NUMBER | traits.DATE) else None
    return read_amount(run, at) if read is None and may_open_amount(run.terms[at], kind) else read


def _take_bound(run: Run, read: Quantity, earliest: i64) -> None:
    for start in range(max(earliest, read.first - _LONGEST_BOUND), read.first):
        length, meaning = _BEFORE.at(run.terms, start)
        if length and start + length == read.first and run.following(read.first - 1):
            read.opening, read.bound, read.is_hedged = start, meaning - _SHIFT, meaning == _SHIFT
            break
    if run.following(read.last):
        length, meaning = _AFTER.at(run.terms, read.last + 1)
        if length:
            read.last, read.bound = read.last + length, meaning - _SHIFT
            read.is_hedged = read.is_hedged or meaning == _SHIFT
    if read.is_hedged:
        step = power_of_ten(exponent_of(read.term)) if read.term else 0.0
        size = abs(read.value)
        read.slack = max(read.slack, min(max(step / 2.0, _HEDGED * size), _LOOSEST * size))


def _join_range(run: Run, low: Quantity, high: Quantity) -> None:
    """ "$500 to $5,000", "10-12 days", "between Monday and Friday". Both ends have the one unit."""
    if low.sort == CODE or high.opening - low.last > 2 or (low.sort != high.sort and low.sort != AMOUNT):
        return
    link = run.following(low.last) if high.opening - low.last == 2 else i64(0)
    is_dashed = high.opening == low.last + 1 and run.marks_before(high.opening).strip() in ("-", "–", "—")
    if is_dashed or link in _RANGE_LINKS or (link == _AND and run.term_at(low.opening - 1) == _BETWEEN):
        if low.unit == 0 and low.sort == high.sort and not low.is_year:
            low.unit, low.is_money, low.is_vague = high.unit, high.is_money, False
        elif low.is_money and high.unit == 0 and high.sort == AMOUNT and not high.is_year:
            high.unit, high.is_money, high.is_vague = low.unit, True, False
        if low.sort == high.sort and low.unit == high.unit:
            low.range_end, high.range_end = high.value, low.value
