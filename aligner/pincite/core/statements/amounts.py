"""Reads an amount, which may be put in several tokens or in words: "$5", "two-thirds", "an hour and a half"."""

import math
import string
from typing import Final

from mypy_extensions import i64

from pincite.core.base.int_table import ABSENT
from pincite.core.base.terms import exponent_of, is_number, power_of_ten, value_of
from pincite.core.statements.quantity import AMOUNT, CENT, CODE, PERCENT, POINT, TIME, Quantity
from pincite.core.statements.run import Run
from pincite.core.text import traits
from pincite.core.text.chars import FOREIGN, class_at, code_at
from pincite.core.text.language import ENGLISH, LISTS, listed, term_of, terms_of

_BPS: Final[i64] = term_of("bps")
_HALF: Final[i64] = term_of("half")
_AND: Final[i64] = term_of("and")
_OF: Final[i64] = term_of("of")
_IN: Final[i64] = term_of("in")
_OUT: Final[i64] = term_of("out")
_BASIS: Final[i64] = term_of("basis")
_DEGREE: Final[i64] = term_of("degree")
_CENTURY: Final[i64] = term_of("century")
_PENCE: Final = listed("pence")
_TIMES: Final = listed("times")
_ONE: Final = listed("one")
_DENOMINATORS: Final[dict[str, int]] = LISTS["numbers"]["denominators"]
_NAMED: Final[dict[str, tuple[float, str]]] = {
    word: (float(meaning[0]), meaning[1])
    for words, meaning in LISTS["numbers"]["named"].items()
    for word in words.split()
}
_NAMES: Final = terms_of(" ".join(_NAMED))
_NO_DIGITS: Final = string.ascii_letters + " \xa0-"
_LONGEST_COUNT: Final = 5  # tokens: "two and a half million"
_ROUNDED_SHARE: Final = 0.7  # two-thirds is 66% or 67%


def may_open_amount(term: i64, kind: i64) -> bool:
    return kind & (traits.NUMBER | traits.CURRENCY) != 0 or term in _ONE or term == _HALF or term in _NAMES


def read_amount(run: Run, at: i64) -> Quantity | None:
    if is_number(run.terms[at]) and run.following(at) == 0:
        return _code(run, at) or _measure(run, at)
    return _code(run, at) or _share(run, at) or _multiple(run, at) or _measure(run, at) or _named(run, at)


def _code(run: Run, at: i64) -> Quantity | None:
    is_joined = (
        run.has(at, traits.ATTACHED) and at > 0 and not run.has(at - 1, traits.FIGURE | traits.FUNCTION)
    )
    is_named = is_joined or (run.has(at - 1, traits.REFERENCE) and not run.has(at, traits.CLAUSE_START))
    if not run.has(at, traits.NUMBER) or (is_number(run.terms[at]) and (not is_named or _is_year(run, at))):
        return None
    code = Quantity(CODE, at, at, 0.0)
    code.number, code.term = at, run.terms[at]
    return code


def _share(run: Run, at: i64) -> Quantity | None:
    """ "Half", "a third of", "three quarters of", "2/3" and "one in five"."""
    term = run.terms[at]
    if term == _HALF:
        return _measure(run, at) or Quantity(AMOUNT, at, at, 50.0, PERCENT)
    if run.following(at) == 0 or not (is_number(term) or term in _ONE):
        return None
    parts, last, whole = value_of(term) if is_number(term) else 1.0, at + 1, 0.0
    if run.following(last) == _OF or run.has(last, traits.ATTACHED) or run.has(at - 1, traits.HEDGE):
        whole = float(_DENOMINATORS.get(run.spelling(last, last).lower().removesuffix("s"), 0))
    if not whole and is_number(term):
        last = _whole_after(run, at)
        whole = value_of(run.terms[last]) if last > at else 0.0
    if not 0.0 < parts < whole <= 100.0:
        return None
    share = Quantity(AMOUNT, at, last, 100.0 * parts / whole, PERCENT)
    share.slack = _ROUNDED_SHARE if share.value % 1.0 else 0.0
    return share


def _whole_after(run: Run, at: i64) -> i64:
    """The token of the 5 in "1/5", "1 in 5" and "1 out of 5"; else `at`."""
    link = run.following(at)
    if is_number(link):
        return at + 1 if run.marks_before(at + 1) == "/" else at
    last = at + 2 if link == _OUT and run.following(at + 1) == _OF else at + 1
    return last + 1 if (link == _IN or last > at + 1) and is_number(run.following(last)) else at


def _multiple(run: Run, at: i64) -> Quantity | None:
    """ "1.5 times" is 150%, and "twice a year" is every half of one."""
    multiple = _named(run, at)
    may_count = is_number(run.terms[at]) and _TIMES.occur_in(run.terms[at + 1 : at + _LONGEST_COUNT + 1])
    count = _count(run, at) if may_count else None
    if count is not None and run.following(count.last) in _TIMES:
        multiple = Quantity(AMOUNT, at, count.last + 1, 100.0 * count.value, PERCENT)
    if multiple is None or multiple.unit != PERCENT or multiple.value <= 0.0:
        return None
    link, period = run.following(multiple.last), None
    if link in _ONE or link in _NAMES:
        period = _measure(run, multiple.last + 1) or _named(run, multiple.last + 1)
    if period is None or not period.is_period():
        return multiple
    return Quantity(AMOUNT, at, period.last, 100.0 * period.value / multiple.value, period.unit)


def _measure(run: Run, first: i64) -> Quantity | None:
    """A count with its currency or unit, which a half or a smaller unit may follow."""
    is_priced = run.has(first, traits.CURRENCY) and is_number(run.term_at(first + 1))
    measure = _count(run, first + i64(is_priced))
    if measure is None:
        return None
    if is_priced:
        measure.first, measure.opening, measure.unit, measure.is_money = first, first, run.terms[first], True
    elif _take_unit(run, measure):
        _take_half(run, measure)
        _take_smaller_unit(run, measure)
    elif not run.has(measure.last, traits.NUMBER):
        return None
    if measure.unit == _CENTURY and 10.0 < measure.value < 23.0:
        measure.value, measure.unit, measure.slack, measure.is_year = (
            100.0 * measure.value - 49.5,
            0,
            49.5,
            True,
        )
    elif measure.unit == 0 and measure.number == first and _is_year(run, first):
        measure.year, measure.is_year = i64(int(measure.value)), True
        last_digit = i64(run.starts[first]) + 3
        if run.text[last_digit : last_digit + 3].startswith(("0s", "0's", "0’s")):
            measure.value, measure.slack, measure.year = measure.value + 4.5, 4.5, 0
    measure.is_vague = measure.unit == 0 and run.has(first, traits.VAGUE)
    measure.range_end = measure.value
    return measure


def _is_year(run: Run, at: i64) -> bool:
    value = value_of(run.terms[at])
    return 1500.0 <= value <= 2100.0 and value % 1.0 == 0.0 and not run.has(at, traits.GROUPED)


def _count(run: Run, at: i64) -> Quantity | None:
    """ "3", "a", "half a" or "two and a half", and a scale after it."""
    term = run.terms[at]
    if is_number(term):
        count = Quantity(AMOUNT, at, at, value_of(term))
        count.number, count.term, count.slack = at, term, _precision(run, at) / 2.0
        _take_half(run, count)
    elif term == _HALF and run.following(at) in _ONE:
        count = Quantity(AMOUNT, at, at + 1, 0.5)
    elif term in _ONE and (
        not run.has(at + 1, traits.NUMBER | traits.CURRENCY) or run.has(at + 1, traits.SCALE)
    ):
        count = Quantity(AMOUNT, at, at, 1.0)
    else:
        return None
    if run.following(count.last) and run.has(count.last + 1, traits.SCALE):
        count.last += 1
        count.value *= value_of(run.terms[count.last])
    return count


def _precision(run: Run, at: i64) -> float:
    """1,200 is exact to the unit, 40.0 to a tenth, and 120 million to a million."""
    step, start, end = (
        power_of_ten(exponent_of(run.terms[at])),
        i64(run.starts[at]),
        i64(run.ends[at]),
    )
    if class_at(run.text, end - 1) <= FOREIGN and not run.has(at, traits.SPELLED):
        written = run.spelling(at, at)
        digits = written.rstrip(_NO_DIGITS) if written[0].isdigit() else ""
        zeros = len(digits) - len(digits.rstrip("0"))
        return step * 0.1**zeros if written[-2:].lower() not in ("st", "nd", "rd", "th", "0s") else 1.0
    for decimals in range(min(3, end - start)):
        if code_at(run.text, end - 1 - decimals) in (44, 46):
            return min(step, math.pow(0.1, float(decimals)))
    return min(step, 1.0)


def _take_half(run: Run, read: Quantity) -> None:
    at = read.last
    if run.following(at) == _AND and run.following(at + 1) and run.following(at + 2) == _HALF:
        read.last, read.value = at + 3, read.value + 0.5


def _take_unit(run: Run, read: Quantity) -> bool:
    at = read.last + 1 + i64(run.following(read.last) == _DEGREE)
    term = run.following(at - 1)
    if term in (_BASIS, PERCENT) and run.following(at) == POINT:
        read.last, read.unit = at + 1, _BPS if term == _BASIS else POINT
    elif term == CENT or (term in _PENCE and read.number == read.last):
        read.last, read.unit, read.is_money = at, CENT, True
    elif term and run.has(at, traits.CURRENCY) and not is_number(run.following(at)):
        read.last, read.unit, read.is_money = at, term, True
    elif (
        term
        and ENGLISH.units.get(term) != ABSENT
        and not is_number(term)
        and (run.has(at, traits.UNIT) or read.number != read.last)
    ):
        read.last, read.unit = at, ENGLISH.terms[ENGLISH.units.get(term)]
    return read.unit != 0


def _take_smaller_unit(run: Run, read: Quantity) -> None:
    """The minutes of "1 hour 30 minutes"."""
    at = read.last + 1 + i64(run.following(read.last) == _AND)
    if is_number(run.following(at - 1)):
        part = value_of(run.terms[at]) * ENGLISH.unit_ratio(run.following(at), read.unit)
        if 0.0 < part < 1.0 and run.terms[at + 1] != read.unit:
            read.last, read.value = at + 1, read.value + part


def _named(run: Run, at: i64) -> Quantity | None:
    if run.term_at(at) not in _NAMES:
        return None
    written = run.spelling(at, at).replace(".", "").replace("-", "")
    named = _NAMED.get(written if written.isupper() and written in _NAMED else written.lower())
    if named is None:
        return None
    if named[1] == "clock":
        return Quantity(TIME, at, at, named[0])
    return Quantity(AMOUNT, at, at, named[0], term_of(named[1]) if named[1] else i64(0))
