"""The lettered items of a clause: the "(a)(ii)" of "§ 6.2(a)(ii)"."""

import re
from bisect import bisect_right
from itertools import islice, takewhile
from typing import NamedTuple

from pincite.locating.labels.numerals import LETTER_VALUES, ROMAN_VALUES

_MARK = r"(?P<mark>\(?(?P<name>[a-z]{1,5}|[A-Z]|\d{1,2})\)|(?P<dotted>[a-z]{1,5}|[A-Z])\.)\*{0,2}(?=\s)"
# An item opens a line, or follows the mark of the item that holds it. The first may follow the clause's title.
_ITEM = re.compile(rf"(?:(?<![^\n\r\f])|(?<=[\n\r\f]\(\w\)))[ \t\xa0*-]{{0,40}}+{_MARK}")
_FIRST_ITEM = re.compile(rf"[^\n\r\f(]{{0,80}}?[\d.:]\*{{0,2}}[ \t\xa0]{{0,8}}+(?=\(a\)){_MARK}")
_PARAGRAPH_END = re.compile(r"[.;:,](?: and| or)?[\"”]?[ \t\xa0]{0,20}+[\n\r]\s{0,20}+(?=[A-Z\"“])|\n\r?\n")
_LONGEST_STEP = 2
_DEEPEST = 5
_MOST_ITEMS = 2_000


class _Level(NamedTuple):
    """`style` is the first mark of its kind, such as "(i)" or "A."."""

    style: str
    value: int
    name: str


class Items:
    """The items in `text[start:end]`. What follows an item's paragraph belongs to the clause again."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self._starts: list[int] = []
        self._paths: list[tuple[_Level, ...]] = []
        first = _FIRST_ITEM.match(text, start, end)
        found = _ITEM.finditer(text, first.end() if first else start, end)
        marks = [*([first] if first else []), *islice(found, _MOST_ITEMS)]
        readings = [*map(_readings, marks), []]
        path: tuple[_Level, ...] = ()
        for number, mark in enumerate(marks):
            if placed := _placed(path, readings[number], readings[number + 1]):
                path = placed
                self._add(mark.start("mark"), path)
                limit = marks[number + 1].start() if number + 1 < len(marks) else end
                if ending := _PARAGRAPH_END.search(text, mark.end(), limit):
                    self._add(ending.end(), ())
            else:
                self._add(mark.start("mark"), ())

    def holding(self, start: int, end: int) -> str:
        """The innermost item that holds all of the range, as "(a)(ii)"; empty if none does."""
        pairs = zip(self._path_at(start), self._path_at(max(start, end - 1)), strict=False)
        return "".join(f"({level.name})" for level, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def _add(self, start: int, path: tuple[_Level, ...]) -> None:
        self._starts.append(start)
        self._paths.append(path)

    def _path_at(self, offset: int) -> tuple[_Level, ...]:
        number = bisect_right(self._starts, offset)
        return self._paths[number - 1] if number else ()


def _readings(mark: re.Match[str]) -> list[_Level]:
    """Both, for a mark such as "(i)" that may be a letter or a numeral."""
    name = mark["name"] or mark["dotted"]
    if name.isdecimal():
        values = {"1": int(name)}
    else:
        values = {"a": LETTER_VALUES.get(name.lower(), 0), "i": ROMAN_VALUES.get(name.lower(), 0)}
    return [
        _Level(mark["mark"].replace(name, first.upper() if name.isupper() else first), value, name)
        for first, value in values.items()
        if value
    ]


def _placed(path: tuple[_Level, ...], readings: list[_Level], following: list[_Level]) -> tuple[_Level, ...]:
    """The path with the item counting on from one of its levels, or opening the next; empty if neither fits."""
    choices = []
    for level in readings:
        styles = [held.style for held in path]
        depth = styles.index(level.style) if level.style in styles else len(path)
        step = level.value - (path[depth].value if depth < len(path) else 0)
        goes_on = any(after[:2] == (level.style, level.value + 1) for after in following)
        # A lone "(ii)" is a wrapped line of a list in running text.
        if 0 < step <= (_LONGEST_STEP if goes_on or depth < len(path) else 1) and depth < _DEEPEST:
            choices.append((not goes_on, step, depth == len(path), -depth, (*path[:depth], level)))
    return min(choices)[-1] if choices else ()
