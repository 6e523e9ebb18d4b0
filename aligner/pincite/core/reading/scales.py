"""Finds the notes that say in what a text's amounts are given: "(in thousands of US dollars)", "€m", "£'000"."""

import html
import re
from typing import Final, final

from mypy_extensions import i64

from pincite.core.base.int_table import code_set
from pincite.core.text.chars import code_at
from pincite.core.text.language import term_of

_CURRENCY: Final = r"\$|€|£|¥|usd|eur|gbp|chf|jpy|dollars|euros|pounds|yen|francs"
_MONEY: Final = rf"(?:US ?|U\.S\. )?(?:{_CURRENCY})"
_WORDS: Final = "thousand|million|billion"
_IN_PROSE: Final = re.compile(
    rf"(?:({_MONEY}) )?\bin (?:({_MONEY}) ?)?({_WORDS})s(?: of ({_MONEY})|(?=[),.;:|]|\s*\n|\s*\Z| unless| except))",
    re.I,
)
_IN_HEADING: Final = re.compile(
    rf"(?:(?<![a-z])({_MONEY}) ?(?:in )?|[(_]|\bin )(?:({_WORDS})s?|(['’]?000)s?|(mn?|mm|bn|k))(?![\w,.])",
    re.I,
)
_HINT: Final = re.compile(f"{_CURRENCY}|{_WORDS}|000")  # spares most headings the pattern above
_ENDINGS: Final = ["illions", "housands"]
_LAST_LETTERS: Final = code_set("dkmn0")
_POWERS: Final = {"t": 3, "k": 3, "m": 6, "b": 9}
_MAX_NOTE: Final = 40
_SYMBOLS: Final = {"dollars": "$", "euros": "€", "pounds": "£", "francs": "chf"}


@final
class Scale:
    """`currency` is a term, or 0."""

    def __init__(self, start: i64, end: i64, power: i64, currency: str | None) -> None:
        self.start = start
        self.end = end
        self.power = power
        name = (currency or "").lower().split(" ")[-1].removeprefix("us$")
        self.currency: i64 = term_of(_SYMBOLS.get(name, name or "$")) if currency else 0


def scale_notes(text: str) -> list[Scale]:
    """The notes that hold for all that follows them."""
    notes: list[Scale] = []
    for ending in _ENDINGS:
        at = text.find(ending)
        while at >= 0:
            found = _IN_PROSE.search(text, max(0, at - _MAX_NOTE), at + _MAX_NOTE)
            if found is not None and found.start() < at < found.end():
                power = _POWERS[found[3][0].lower()]
                notes.append(Scale(found.start(), found.end(), power, found[1] or found[2] or found[4]))
            at = text.find(ending, at + 1)
    return sorted(notes, key=lambda note: note.start) if notes else notes


def may_end_a_scale(text: str, end: i64) -> bool:
    """By its last letter, whether a word may be such as "millions", "bn", "k" or "000"."""
    last = code_at(text, end - 1) | 32
    return _LAST_LETTERS.has(code_at(text, end - 2) | 32 if last == ord("s") else last)


def scale_in(heading: str) -> Scale | None:
    """The note in a caption, a header cell, a key or a row's label."""
    heading = html.unescape(heading) if "&" in heading else heading
    found = _IN_HEADING.search(heading) if _HINT.search(heading.lower()) else None
    if found is None or (found[4] and not found[1]):  # without a currency, (m) is metres
        return None
    return Scale(
        found.start(), found.end(), 3 if found[3] else _POWERS[(found[2] or found[4])[0].lower()], found[1]
    )
