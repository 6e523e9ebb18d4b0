"""A spreadsheet's numbers and dates as their cells show them."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from typing import NamedTuple

# Quoted and escaped text, a currency, what only pads or colours, and any other character.
_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|[_*].|\[[^\]]*\]|(.)', re.DOTALL)
_DIGITS = re.compile(r"[#0?][#0?,]*(?:\.[#0?]*)?,*|\.[#0?]+")
_DATE_CODE = re.compile(r"am/pm|y+|m+|d+|h+|s+|\.0+")
_IN_FIGURES = re.compile(r"(?<![dm])(?:dd?|mm?)[-/.](?:dd?|mm?)[-/.]y+")
# Literal text is kept apart from the codes in a block of characters that no format uses.
_LITERAL = 0xF0000


class Formatted(NamedTuple):
    value: float | date | time | timedelta
    format: str

    def __str__(self) -> str:
        value, sections = self.value, _codes(self.format).split(";")
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, timedelta):
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in sections[0] else "")
        text = _moment(value, sections[0]) if isinstance(value, date | time) else _number(value, sections)
        return "".join(chr(ord(each) % _LITERAL) for each in text).strip()


def _codes(form: str) -> str:
    pieces = ((token[1] or token[2] or token[3] or "", token[4] or "") for token in _TOKEN.finditer(form))
    return "".join(
        "".join(chr(_LITERAL + ord(each)) for each in literal if each < "\U00010000")
        + (code.lower() if code in "YMDHSAP" else code)
        for literal, code in pieces
    )


def _number(value: float, sections: list[str]) -> str:
    """The sections are for numbers above zero, below it, and at it. A zero shown as a dash stays a zero."""
    has_own = value < 0 and len(sections) > 1
    form, sign = sections[has_own], "-" * (value < 0 and not has_own)
    digits = _DIGITS.search(form)
    if digits and "?/" in form:
        largest = 10 ** form.partition("/")[2].count("?") - 1 or 100
        whole, part = divmod(Fraction(abs(value)).limit_denominator(largest), 1)
        return sign + (f"{whole or ''} {part or ''}".strip() or "0")
    if not digits or len(_DIGITS.findall(form)) > 1:
        plain = str(value) if isinstance(value, int) else f"{value:.15g}"
        return sections[0].replace("General", plain) if "General" in sections[0] else plain
    before, _, after = digits[0].rstrip(",").partition(".")
    scale = 2 * form.count("%") - 3 * (len(digits[0]) - len(digits[0].rstrip(",")))
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(Decimal(f"{abs(value):.15g}").scaleb(scale), f"{',' * (',' in before)}.{len(after)}f")
    whole_digits, _, decimals = text.partition(".")
    decimals = decimals.rstrip("0").ljust(after.count("0"), "0")
    text = whole_digits.zfill(before.count("0")) + (decimals and f".{decimals}")
    return sign + form[: digits.start()] + text + form[digits.end() :]


def _moment(value: date | time, form: str) -> str:
    """A date in figures is shown in the order of each reader's country, so it is written as ISO has it."""
    if isinstance(value, time):
        value = datetime.combine(date.min, value)
    elif not isinstance(value, datetime):
        value = datetime.combine(value, time())
    plain = "".join(
        chr(ord(each) % _LITERAL) if chr(ord(each) % _LITERAL) in "-/.: " else each for each in form
    )
    form = _IN_FIGURES.sub("yyyy-mm-dd", plain)
    hour = (value.hour - 1) % 12 + 1 if "am/pm" in form else value.hour
    numbers = {"y": value.year % 100, "m": value.month, "d": value.day, "h": hour, "s": value.second}
    names = {"am/pm": "%p", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "yyy": "%Y", "yyyy": "%Y"}

    def written(code: re.Match[str]) -> str:
        if code[0] in names:
            return value.strftime(names[code[0]])
        if code[0][0] == ".":
            return ""
        is_minute = code[0][0] == "m" and ":" in (form[code.start() - 1], form[code.end() : code.end() + 1])
        return f"{value.minute if is_minute else numbers[code[0][0]]:0{len(code[0])}}"

    return _DATE_CODE.sub(written, form)
