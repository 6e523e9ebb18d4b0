"""Reads figures written in digits: separators, decimal commas, signs, scales, dates and times."""

import re
import string
import unicodedata
from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import code_set
from pincite.core.base.terms import (
    is_time,
    negated,
    number_term,
    opaque_term,
    pack,
    packed,
    scaled,
    time_term,
    value_of,
)
from pincite.core.text import chars, traits
from pincite.core.text.chars import class_at, code_at, digit_value
from pincite.core.text.language import ENGLISH, Language, term_of
from pincite.core.text.ranges import range_opening, share_scale
from pincite.core.text.tokens import Tokens

_COMMA: Final = 44
_HYPHEN: Final = 45
_DOT: Final = 46
_SLASH: Final = 47
_COLON: Final = 58
_MAX_DIGITS: Final = 15
_MAX_GROUPS: Final = 12
_ENDINGS: Final = frozenset(packed(ending) for ending in ("st", "nd", "rd", "th", "s", "er"))
_MINUS: Final[i64] = term_of("minus")
_CONTINENTAL_TIME: Final = re.compile(r"(?:[.:]([0-5][0-9]))?\s?Uhr\b|\s?h\s?([0-5][0-9])\b")
_BEFORE_MINUS: Final = code_set(" \t\xa0([=|$:,;>\"'")
_SECONDS: Final = re.compile(r":[0-5][0-9](?:\.[0-9]{1,9})?(?:Z|[-+][01][0-9]:?[0-5][0-9](?![0-9:]))?")
_CLOCK_RANGE: Final = re.compile(r"[0-9]{1,2}:[0-9]{1,2}-[0-9]{1,2}:[0-9]{1,2}(?![0-9])")
_COMPARISON: Final = re.compile(r"(?:[<≤≥]|(?<=[^-=>\n])>)=?(?=\s?[$€£¥]?[-−]?\.?[0-9])")
_EXPONENT: Final = r"(?:⁻?[⁰¹²³⁴-⁹]{1,2}|\^[-−]?[0-9]{1,2})"
_POWER: Final = re.compile(rf"(?<![$€£]10)({_EXPONENT})(?![0-9])")
_TIMES_POWER: Final = re.compile(rf"(?: ?[×x] ?10(?=[^e])|(?=e))({_EXPONENT}|e[-+][0-9]{{1,2}})(?!\w)")
_FISCAL_YEAR: Final[i64] = term_of("fy")
_LAST_CENTURY_FROM: Final = 70
# Not the "am", "pm", "h" or "Uhr" of a time, nor the "x" of a power.
_NO_PART_OF_A_FIGURE: Final = code_set("|(" + "".join(sorted(set(string.ascii_letters) - set("aApPhUx"))))
_MM: Final[i64] = packed("mm")
_SCALE_LETTERS: Final = {ord("k"): 3, ord("m"): 6, ord("b"): 9, ord("t"): 12}


@final
@mypyc_attr(acyclic=True)
class Digits:
    """A run of digits. `value` is right for up to 15 of them."""

    def __init__(self, text: str, start: i64, limit: i64) -> None:
        value: i64 = 0
        at = start
        limit = min(limit, start + chars.MAX_TOKEN_CHARS)
        while at < limit:
            digit = digit_value(ord(text[at]))
            if digit < 0:
                break
            if at - start < _MAX_DIGITS:
                value = value * 10 + digit
            at += 1
        self.start = start
        self.end = at
        self.length = at - start
        self.value = value


def read_figure(text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Add the tokens of the figure that starts here, and return its end."""
    first = Digits(text, start, limit)
    if _stands_alone(text, first, tokens):
        tokens.add(number_term(first.value, 0), traits.NUMBER | placement, start, first.end)
        return first.end
    end = _read_date(text, first, limit, placement, tokens) or _read_time(
        text, first, limit, placement, tokens
    )
    if end:
        return end
    groups = _read_groups(text, first, limit, tokens.language.is_continental)
    end = _read_power(text, groups, limit, placement, tokens)
    if end:
        return end
    end = groups[-1].end
    is_reference = tokens.last_traits() & traits.REFERENCE != 0 or code_at(text, start - 1) == 10
    term = _value(text, groups, is_reference, tokens.language)
    if end == start + 2 and tokens.last_term() == _FISCAL_YEAR:
        term = number_term(first.value + (2000 if first.value < _LAST_CENTURY_FROM else 1900), 0)
    if term == 0:
        term = opaque_term(_plain_digits(text, start, end))
    else:
        term, end = _with_suffix(text, term, start, end, limit, tokens)
        if _has_minus(text, start, tokens):
            term = negated(term)
            start -= class_at(text, start - 1) != chars.SYMBOL
        elif not placement & traits.CLAUSE_START and _follows_minus(start, tokens):
            tokens.amend_last(negated(term), traits.NUMBER, end)
            return end
    if (
        tokens.last_term() == term
        and code_at(text, start - 1) == 40
        and not placement & traits.AFTER_BREAK
        and start < tokens.last_end() + 9
        and tokens.last_traits() & traits.SPELLED
    ):
        # "thirty (30)" is one figure.
        end += code_at(text, end) == 41 and end < limit
        tokens.amend_last(term, tokens.last_traits() & ~(traits.SPELLED | traits.VAGUE), end)
    else:
        tokens.add(term, traits.NUMBER | placement | traits.GROUPED * i64(len(groups) > 1), start, end)
    return end


def _stands_alone(text: str, digits: Digits, tokens: Tokens) -> bool:
    """Most figures are whole numbers between a blank and a word or a cell's edge, and need no closer look."""
    if (
        digits.length > _MAX_DIGITS
        or code_at(text, digits.start - 1) != 32
        or code_at(text, digits.end) != 32
    ):
        return False
    last = tokens.last_term()
    return _NO_PART_OF_A_FIGURE.has(code_at(text, digits.end + 1)) and last != _FISCAL_YEAR and last != _MINUS


def _read_power(text: str, groups: list[Digits], limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Read 10⁶, 10^6, 2.5 × 10⁻³ or 2.5e-3 as one figure; else return 0."""
    start, end = groups[0].start, groups[-1].end
    follower = code_at(text, end + 1 if code_at(text, end) == 32 else end)
    if follower < 128 and follower not in (94, 101, 120):
        return 0
    is_ten = len(groups) == 1 and groups[0].value == 10
    found = _POWER.match(text, end, limit) if is_ten else None
    base = number_term(1, 0) if found is not None else _value(text, groups, False, tokens.language)
    found = found or _TIMES_POWER.match(text, end, limit)
    if found is None or base == 0:
        return 0
    exponent = int(unicodedata.normalize("NFKC", found[1]).lstrip("^e").replace("−", "-"))
    tokens.add(scaled(base, exponent), traits.NUMBER | placement, start, found.end())
    return found.end()


def read_comparison(text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Read the sign of "<5 mg" or "≥ 18" as "under" or "over", and return its end; 0 for an arrow or a quotation."""
    found = _COMPARISON.match(text, start, limit)
    if found is None:
        return 0
    word = "under" if found[0][0] in "<≤" else "over"
    term, bits = ENGLISH.look_up(word)
    tokens.add(term, bits | placement, start, found.end())
    return found.end()


def read_plain_digits(text: str, start: i64, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Add a run of digits as it is written, for when numbers are not normalised."""
    end = Digits(text, start, limit).end
    tokens.add(opaque_term(_plain_digits(text, start, end)), traits.NUMBER | placement, start, end)
    return end


def _plain_digits(text: str, start: i64, end: i64) -> str:
    written = text[start:end]
    if written.isascii():
        return written
    return "".join([str(digit_value(ord(char))) if char.isdecimal() else char for char in written])


def _separator(text: str, at: i64) -> i64:
    """The character between two groups of digits: a dot, a comma, a space for any other, or 0."""
    code = code_at(text, at)
    if code == _DOT or code == 0x66B or code == 0xFF0E:
        return _DOT
    if code == _COMMA:
        return _COMMA
    return 32 if code in (32, 39, 0xA0, 0x66C, 0x2009, 0x2019, 0x202F) else 0


def _read_groups(text: str, first: Digits, limit: i64, spaces_group: bool) -> list[Digits]:
    groups = [first]
    while len(groups) < _MAX_GROUPS:
        at = groups[-1].end
        separator = _separator(text, at)
        if separator == 0:
            break
        group = Digits(text, at + 1, limit)
        if group.length == 0 or (
            separator == 32 and not _is_spaced_thousand(text, groups, group, spaces_group)
        ):
            break
        groups.append(group)
    if len(groups) > 2 and _separator(text, first.end) == _COMMA and not _has_thousands(groups):
        return [first]  # a list such as 1,2,3
    return groups


def _is_spaced_thousand(text: str, groups: list[Digits], group: Digits, spaces_group: bool) -> bool:
    if group.length != 3 or groups[0].length > 3 or _separator(text, groups[0].end) != 32:
        return False
    # After a plain space, "3 500" may as well be two figures; "3 000" and "3 500 000" are not.
    if spaces_group or code_at(text, group.start - 1) != 32 or group.value < 100 or len(groups) > 1:
        return True
    return code_at(text, group.end) == 32 and Digits(text, group.end + 1, len(text)).length == 3


def _has_thousands(groups: list[Digits]) -> bool:
    return groups[-1].length == 3 or groups[-2].length == 3


def _decimals(text: str, groups: list[Digits], language: Language) -> i64:
    """How many digits follow the decimal mark; -1 if the groups are no number, as in 2.4.1."""
    last = groups[-1]
    if len(groups) == 1:
        return 0
    mark = _separator(text, last.start - 1)
    if len(groups) == 2:
        groups_digits = (
            language.comma_groups if mark == _COMMA else language.is_continental and groups[0].length <= 3
        )
        thousands = mark == 32 or (groups_digits and last.length == 3 and groups[0].value > 0)
        return 0 if thousands else last.length
    if mark != _separator(text, groups[0].end):
        return last.length if groups[-2].length == 3 else -1
    if mark == _COMMA:
        return 0
    return 0 if all(group.length == 3 for group in groups[1:]) else -1


def _value(text: str, groups: list[Digits], is_reference: bool, language: Language) -> i64:
    """The term of the number that the groups make, or 0 if they match only as written."""
    decimals = _decimals(text, groups, language)
    if decimals < 0 or (is_reference and decimals == 2 and groups[-1].value % 10 == 0 < groups[-1].value):
        return 0
    mantissa: i64 = 0
    digits: i64 = 0
    for group in groups:
        digits += group.length
        if digits > _MAX_DIGITS:
            return 0
        for _ in range(group.length):
            mantissa *= 10
        mantissa += group.value
    return number_term(mantissa, -decimals)


def _with_suffix(text: str, term: i64, start: i64, end: i64, limit: i64, tokens: Tokens) -> tuple[i64, i64]:
    """Take in the letters of 14th, 1990s, $5.2B and $5MM."""
    stop = end
    while stop < limit and stop < end + 3 and class_at(text, stop) <= chars.UPPER:
        stop += 1
    if stop == end:
        return term, end
    if pack(text, end, stop) in _ENDINGS:
        return term, stop
    letter = code_at(text, end)
    power = _SCALE_LETTERS.get(letter | 32, 0)
    if not power or (stop > end + 1 and pack(text, end, stop) != _MM):
        return term, end
    opening = range_opening(text, tokens, tokens.count(), start)
    is_money = (i64(tokens.traits[opening - 1]) if opening > 0 else tokens.last_traits()) & traits.CURRENCY
    # Without a currency, 5m is five metres.
    if not is_money and (stop > end + 1 or not (letter == ord("k") or ord("A") <= letter <= ord("M"))):
        return term, end
    if opening != NONE:
        share_scale(tokens, opening, value_of(term), power)
    return scaled(term, power), stop


def _has_minus(text: str, start: i64, tokens: Tokens) -> bool:
    at = start - 2 if class_at(text, start - 1) == chars.SYMBOL else start - 1
    sign = code_at(text, at)
    if sign == 0x2212:
        return True
    if sign != _HYPHEN and sign != 0x2013:
        return False
    before = code_at(text, at - 1)
    in_range = tokens.last_traits() & (traits.NUMBER | traits.UNIT) != 0 and tokens.last_end() == at - 1
    return _BEFORE_MINUS.has(before or 32) and not (
        in_range and before == 32
    )  # a comma or a tab parts two cells


def _follows_minus(start: i64, tokens: Tokens) -> bool:
    """ "Minus 18" is a negative number, but "20 minus 18" is a sum."""
    if tokens.last_term() != _MINUS or tokens.last_end() != start - 1:
        return False
    return tokens.count() < 2 or not tokens.traits[tokens.count() - 2] & traits.FIGURE


def _read_date(text: str, first: Digits, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Read 2027-03-14, 14/03/2027 or 14.03.2027 as a month's name and two numbers; else return 0."""
    mark = code_at(text, first.end)
    if (mark != _HYPHEN and mark != _SLASH and mark != _DOT) or first.length > 4:
        return 0
    second = Digits(text, first.end + 1, limit)
    if not 0 < second.length <= 2 or code_at(text, second.end) != mark:
        return 0
    third = Digits(text, second.end + 1, limit)
    if first.length == 4 and 0 < third.length <= 2:
        month = second
    elif first.length <= 2 and (third.length == 4 or (third.length == 2 and mark == _SLASH)):
        # 03/04/2027 is ambiguous. Reading it one way keeps it apart from 04/03/2027.
        month = second if first.value > 12 or mark == _DOT or tokens.language.is_continental else first
    else:
        return 0
    if not 1 <= month.value <= 12:
        return 0
    if first.length <= 2 and third.length == 2:
        third.value += 2000 if third.value < _LAST_CENTURY_FROM else 1900
    for part in (first, second, third):
        bits = placement if part is first else traits.ATTACHED
        if part is month:
            tokens.add(tokens.language.months[month.value - 1], traits.DATE | bits, part.start, part.end)
        else:
            tokens.add(number_term(part.value, 0), traits.NUMBER | bits, part.start, part.end)
    has_time = code_at(text, third.end) == ord("T") and class_at(text, third.end + 1) == chars.DIGIT
    return third.end + 1 if has_time and third.end < limit else third.end


def _read_time(text: str, hour: Digits, limit: i64, placement: i64, tokens: Tokens) -> i64:
    """Read 15:30, 3:30 pm or 3 p.m. as a time of day; else return 0."""
    if hour.length > 2 or hour.value > 24:
        return 0
    clock = _CONTINENTAL_TIME.match(text, hour.end, limit) if tokens.language.is_continental else None
    if clock is not None:
        past = int(clock[1] or clock[2] or "0")
        tokens.add(time_term(hour.value * 60 + past), traits.NUMBER | placement, hour.start, clock.end())
        return clock.end()
    end = hour.end
    minutes: i64 = 0
    mark = code_at(text, end)
    if mark == _COLON or mark == _DOT:
        group = Digits(text, end + 1, limit)
        if (group.length == 2 and group.value < 60) or (
            group.length == 1 and _in_clock_range(text, hour, tokens)
        ):
            minutes, end = group.value, group.end
            is_stamp = mark == _COLON and tokens.last_traits() & (traits.NUMBER | traits.DATE) != 0
            seconds = _SECONDS.match(text, end, limit) if is_stamp else None
            end = end if seconds is None else i64(seconds.end())
    shift, after = _read_meridiem(text, end, limit)
    if shift >= 0 and hour.value <= 12:
        minutes, end = (hour.value % 12 + shift) * 60 + minutes, after
    elif mark == _COLON and end > hour.end:
        minutes += hour.value * 60
    else:
        return 0
    tokens.add(time_term(minutes), traits.NUMBER | placement, hour.start, end)
    return end


def _in_clock_range(text: str, hour: Digits, tokens: Tokens) -> bool:
    """Programs leave out the zeros of "9:0-17:30". Alone, 9:0 is a score."""
    closes_range = is_time(tokens.last_term()) and tokens.last_end() == hour.start - 1
    return code_at(text, hour.end) == _COLON and (
        closes_range or _CLOCK_RANGE.match(text, hour.start) is not None
    )


def _read_meridiem(text: str, at: i64, limit: i64) -> tuple[i64, i64]:
    """The hours that an am or pm here adds, or -1, and its end."""
    if class_at(text, at) == chars.SPACE:
        at += 1
    letter = code_at(text, at) | 32
    at += 2 if code_at(text, at + 1) == _DOT else 1
    if at >= limit or code_at(text, at) | 32 != ord("m") or class_at(text, at + 1) <= chars.FOREIGN:
        return -1, 0
    if letter == ord("a"):
        return 0, at + 1
    return (12, at + 1) if letter == ord("p") else (-1, 0)
