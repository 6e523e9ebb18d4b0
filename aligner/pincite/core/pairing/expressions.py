"""Reads an amount that is put in several tokens or in words: "two-thirds", "an hour and a half", "quarterly"."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64, mypyc_attr

from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import ABSENT
from pincite.core.base.terms import is_number, is_time, minutes_of, value_of
from pincite.core.text import traits
from pincite.core.text.language import ENGLISH, term_of, terms_of

_CLOCK: Final[i64] = term_of("clock")
_PERCENT: Final[i64] = term_of("percent")
_BPS: Final[i64] = term_of("bps")
_CENT: Final[i64] = term_of("cent")
_HALF: Final[i64] = term_of("half")
_AND: Final[i64] = term_of("and")
_OF: Final[i64] = term_of("of")
_IN: Final[i64] = term_of("in")
_OUT: Final[i64] = term_of("out")
_BASIS: Final[i64] = term_of("basis")
_POINT: Final[i64] = term_of("point")
_PENCE: Final = terms_of("p pence")
_TIMES: Final = terms_of("x times")
_ABOUT: Final = terms_of("about around approximately roughly nearly almost")
_ONE: Final = terms_of("a an every each per")
_BEFORE_HALF: Final = terms_of("a one")
_DENOMINATORS: Final = {"third": 3.0, "quarter": 4.0, "fourth": 4.0, "fifth": 5.0, "tenth": 10.0}
_ROMAN: Final = "ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_NUMERALS: Final = {numeral.upper(): float(value) for value, numeral in enumerate(_ROMAN.split(), 2)}
_NAMED: Final = {
    word: (value, term_of(unit))
    for words, value, unit in [
        ("hourly", 1.0, "hour"),
        ("daily", 1.0, "day"),
        ("weekly", 1.0, "week"),
        ("fortnight fortnightly biweekly", 2.0, "week"),
        ("monthly", 1.0, "month"),
        ("quarterly", 3.0, "month"),
        ("semiannual semiannually", 6.0, "month"),
        ("annual annually yearly annum pa", 1.0, "year"),
        ("twice double", 200.0, "percent"),
        ("triple", 300.0, "percent"),
        ("noon midday", 720.0, "clock"),
        ("midnight", 0.0, "clock"),
    ]
    for word in words.split()
}
_NAMES: Final = terms_of(" ".join(_NAMED))
_WORDS: Final = _NAMES.joined(terms_of(f"half {_ROMAN} {' '.join(_DENOMINATORS)} thirds fifths tenths"))
_ROUNDED_SHARE: Final = 0.7  # two-thirds is 66% or 67%
_EXACTLY: Final = 1e-9
HEDGED_TOLERANCE: Final = 0.1
CONVERSION_TOLERANCE: Final = 0.025  # a month is 30 days, and a gigabyte 1,024 megabytes


@final
@mypyc_attr(acyclic=True)
class Expression:
    """The tokens `first:end`. `unit` is a term, or 0. It is plain if one figure says all of the value."""

    def __init__(self, first: i64, end: i64, value: float, unit: i64, is_plain: bool = False) -> None:
        self.first = first
        self.end = end
        self.value = value
        self.unit = unit
        self.is_plain = is_plain
        self.is_money = False
        self.is_hedged = False

    def equals(self, other: "Expression") -> bool:
        ratio = 1.0 if self.unit == other.unit else ENGLISH.unit_ratio(self.unit, other.unit)
        if self.is_money and other.is_money and (self.unit == _CENT) != (other.unit == _CENT):
            ratio = 0.01 if self.unit == _CENT else 100.0
        slack = (_EXACTLY if ratio == 1.0 or self.is_money else CONVERSION_TOLERANCE) * abs(other.value)
        if self.is_hedged and not self.is_plain:
            slack = HEDGED_TOLERANCE * abs(other.value)
        elif self.unit == other.unit == _PERCENT and (self._recurs() or other._recurs()):
            slack = _ROUNDED_SHARE
        return ratio > 0.0 and abs(self.value * ratio - other.value) <= slack

    def _recurs(self) -> bool:
        return not self.is_plain and self.value % 1.0 != 0.0


def may_be_an_amount(term: i64, kind: i64) -> bool:
    """Whether a token can be the main word of an expression."""
    return kind & traits.NUMBER != 0 or term in _WORDS or ENGLISH.units.has(term)


@final
class ExpressionReader:
    """Reads some tokens, which stand at `starts` and `ends` in a text."""

    def __init__(self, terms: vec[i64], kinds: vec[i32], text: str, starts: vec[i32], ends: vec[i32]) -> None:
        self._terms = terms
        self._kinds = kinds
        self._text = text
        self._starts = starts
        self._ends = ends

    def read_all(self) -> list[Expression]:
        found: list[Expression] = []
        at: i64 = 0
        while at < len(self._terms):
            term, kind = self._terms[at], i64(self._kinds[at])
            read: Expression | None = None
            if kind & (traits.NUMBER | traits.CURRENCY) or term in _ONE or term in _WORDS:
                read = self._share(at) or self._multiple(at) or self._measure(at) or self._named(at)
            if read is not None:
                read.is_hedged = self._follows_a_hedge(at)
                found.append(read)
            at = at + 1 if read is None else read.end
        return found

    def _share(self, at: i64) -> Expression | None:
        """ "Half", "a third of", "three quarters of", "2/3" and "one in five"."""
        term, following = self._terms[at], self._following(at)
        if term == _HALF:
            return self._measure(at) or Expression(at, at + 1, 50.0, _PERCENT)
        if following == 0 or not (is_number(term) or term in _ONE):
            return None
        parts = value_of(term) if is_number(term) else 1.0
        whole = _DENOMINATORS.get(self._spelling(at + 1).lower().removesuffix("s"), 0.0)
        end = at + 2
        is_a_part = self._following(at + 1) == _OF or self._kinds[at + 1] & traits.ATTACHED
        if not is_a_part and not self._follows_a_hedge(at):
            whole = 0.0  # a third party
        if not whole and is_number(term):
            end = self._whole_after(at) + 1
            whole = value_of(self._terms[end - 1]) if end else 0.0
        return Expression(at, end, 100.0 * parts / whole, _PERCENT) if 0.0 < parts < whole <= 100.0 else None

    def _whole_after(self, at: i64) -> i64:
        """The token of the 5 in "1/5", "1 in 5" and "1 out of 5", or NONE."""
        link = self._following(at)
        if is_number(link):
            return at + 1 if self._text[i64(self._ends[at]) : i64(self._starts[at + 1])] == "/" else i64(NONE)
        last = at + 2 if link == _OUT and self._following(at + 1) == _OF else at + 1
        return last + 1 if (link == _IN or last > at + 1) and is_number(self._following(last)) else i64(NONE)

    def _multiple(self, at: i64) -> Expression | None:
        """ "1.5 times" is 150%, and "twice a year" is every half of one."""
        multiple = self._named(at)
        count = self._count(at) if is_number(self._terms[at]) else None
        if count is not None and self._following(count.end - 1) in _TIMES:
            multiple = Expression(at, count.end + 1, 100.0 * count.value, _PERCENT)
        if multiple is None or multiple.unit != _PERCENT or multiple.value <= 0.0:
            return None
        link = self._following(multiple.end - 1)
        period = self._measure(multiple.end) if link in _ONE else None
        if period is None and link in _NAMES and self._spelling(multiple.end).endswith("ly"):
            period = self._named(multiple.end)
        if period is None:
            return multiple
        return Expression(at, period.end, 100.0 * period.value / multiple.value, period.unit)

    def _measure(self, first: i64) -> Expression | None:
        """A count with its currency or unit, which a half or a smaller unit may follow."""
        is_priced = self._kinds[first] & traits.CURRENCY != 0 and is_number(self._following(first))
        measure = self._count(first + i64(is_priced))
        if measure is None:
            return None
        if is_priced:
            measure.first, measure.unit, measure.is_money = first, self._terms[first], True
        elif self._take_unit(measure):
            self._take_half(measure)
            self._take_smaller_unit(measure)
        elif not self._kinds[measure.end - 1] & traits.NUMBER:
            return None
        return measure

    def _count(self, at: i64) -> Expression | None:
        """ "3", "a", "half a" or "two and a half", and a scale after it."""
        term = self._terms[at]
        if is_number(term):
            count = Expression(at, at + 1, value_of(term), 0, True)
            self._take_half(count)
        elif term == _HALF and self._following(at) in _ONE:
            count = Expression(at, at + 2, 0.5, 0)
        elif term in _ONE and not is_number(self._following(at)):
            count = Expression(at, at + 1, 1.0, 0)
        else:
            return None
        if self._following(count.end - 1) and self._kinds[count.end] & traits.SCALE:
            count.value *= value_of(self._terms[count.end])
            count.end += 1
        return count

    def _take_half(self, read: Expression) -> None:
        at = read.end
        if (
            self._following(at - 1) == _AND
            and self._following(at) in _BEFORE_HALF
            and self._following(at + 1) == _HALF
        ):
            read.end, read.value, read.is_plain = at + 3, read.value + 0.5, False

    def _take_unit(self, read: Expression) -> bool:
        term = self._following(read.end - 1)
        if term == _BASIS and self._following(read.end) == _POINT:
            read.end, read.unit, read.is_plain = read.end + 2, _BPS, False
        elif term == _CENT or (term in _PENCE and read.is_plain):
            read.end, read.unit, read.is_plain, read.is_money = read.end + 1, _CENT, False, True
        elif term and self._kinds[read.end] & traits.CURRENCY and not is_number(self._following(read.end)):
            read.end, read.unit, read.is_money = read.end + 1, term, True
        elif term and not is_number(term) and ENGLISH.units.get(term) != ABSENT:
            read.end, read.unit = read.end + 1, ENGLISH.terms[ENGLISH.units.get(term)]
            read.end += i64(read.unit == _PERCENT and self._following(read.end - 1) == _POINT)
        return read.unit != 0

    def _take_smaller_unit(self, read: Expression) -> None:
        """The minutes of "1 hour 30 minutes"."""
        at = read.end + i64(self._following(read.end - 1) == _AND)
        if is_number(self._following(at - 1)):
            part = value_of(self._terms[at]) * ENGLISH.unit_ratio(self._following(at), read.unit)
            if 0.0 < part < 1.0 and self._terms[at + 1] != read.unit:
                read.end, read.value, read.is_plain = at + 2, read.value + part, False

    def _named(self, at: i64) -> Expression | None:
        term = self._terms[at]
        if is_time(term):
            return Expression(at, at + 1, float(minutes_of(term)), _CLOCK, True)
        if term not in _WORDS:
            return None
        written = self._spelling(at)
        if written in _NUMERALS and at > 0:
            return Expression(at, at + 1, _NUMERALS[written], 0)
        named = _NAMED.get(written.lower().replace(".", "").replace("-", ""))
        return None if named is None else Expression(at, at + 1, named[0], named[1])

    def _follows_a_hedge(self, at: i64) -> bool:
        return at > 0 and self._terms[at - 1] in _ABOUT

    def _following(self, at: i64) -> i64:
        """The next token's term, or 0 where a stop or the end comes first."""
        goes_on = at + 1 < len(self._terms) and not self._kinds[at + 1] & traits.CLAUSE_START
        return self._terms[at + 1] if goes_on else i64(0)

    def _spelling(self, at: i64) -> str:
        return self._text[i64(self._starts[at]) : i64(self._ends[at])]
