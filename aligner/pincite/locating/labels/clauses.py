"""The numbered clauses of a contract: "6.", "6.2", "IV." at the start of a line.

Lists, addresses and figures open lines in the same way. A clause is told from them by counting on from the one
before it, in a text that is worded as a contract or numbered in several levels.
"""

import re
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from pincite.locating.labels.numerals import ROMAN_VALUES
from pincite.locating.labels.rules import ClauseForms

# Scans lose a number, and drafters delete a clause.
_LONGEST_STEP = 3
_OPEN_RUNS = 8
_MOST_LINES = 20_000
_MAY_BE_NUMBERED = re.compile(r"\n[ \t\xa0\ufeff#*]{0,40}+(?=\(?\d(?P<levels>\d*+\.\d)?|[IVX]{1,5}\.)")
_CAPITAL = re.compile(r"\W{1,12}+[A-ZÀ-Þ]")
_LOOK_BEHIND = 40


class Clause(NamedTuple):
    """`heading` is its own title, or that of the clause that holds it. Without a number, it ends the clauses."""

    start: int
    number: str | None
    title: str | None
    heading: str | None


class _Line(NamedTuple):
    start: int
    number: str
    levels: tuple[int, ...]
    style: str
    is_punctuated: bool
    title: str | None
    opens_sentence: bool


_Run = list[_Line]


def find_clauses(text: str, forms: ClauseForms) -> list[Clause]:
    # A pattern that starts with one literal is searched for many times faster than a choice of line ends.
    by_line = "\n" + text.replace("\r", "\n").replace("\f", "\n")
    openings = list(islice(_MAY_BE_NUMBERED.finditer(by_line), _MOST_LINES))
    if not openings:
        return []
    is_contract = forms.is_contract(text)
    if not is_contract and not any(opening["levels"] for opening in openings):
        return []
    numbered = _numbered_lines(text, openings, forms)
    lines = [line for run in _outermost(_runs(numbered), is_contract) for line in run]
    return list(_with_headings(lines, text, forms))


def _numbered_lines(text: str, openings: list[re.Match[str]], forms: ClauseForms) -> Iterator[_Line]:
    for opening in openings:
        start = opening.end() - 1 - len(opening[0].lstrip())
        match = forms.opening.match(text, opening.end() - 1)
        if match is None:
            continue
        number, title = match["number"], match["title"]
        is_punctuated = "." in number or text.startswith((".", ")"), match.end("number"))
        if not title and forms.not_after.search(text, max(0, start - _LOOK_BEHIND), opening.start()):
            continue
        if number[0].isdigit():
            style = "bracketed" if text.startswith(")", match.end("number")) else "decimal"
            levels = tuple(map(int, number.removesuffix(".0").split(".")))
        else:
            style, levels = "roman", (ROMAN_VALUES.get(number.lower(), 0),)
        yield _Line(
            start,
            number,
            levels,
            style,
            is_punctuated,
            title,
            bool(_CAPITAL.match(text, match.end("number"))),
        )


def _runs(lines: Iterator[_Line]) -> list[_Run]:
    """Each line joins the recent run from which it counts on most closely, or opens one."""
    runs: list[_Run] = []
    recent: list[_Run] = []
    for line in lines:
        steps = [_step(run[-1], line) for run in recent]
        if steps and min(steps) <= _LONGEST_STEP:
            run = recent.pop(steps.index(min(steps)))
        else:
            runs.append(run := [])
        run.append(line)
        recent = [run, *recent[:_OPEN_RUNS]]
    return runs


def _step(last: _Line, line: _Line) -> int:
    """1 from 6.2 to 6.3, 6.2.1, 7 or 7.1, and 1 more for each number that is passed over."""
    if last.style == line.style:
        for depth, (old, new) in enumerate(zip_longest(last.levels, line.levels, fillvalue=0)):
            if new > old:
                return new - old + sum(max(0, below - 1) for below in line.levels[depth + 1 :])
            if new < old:
                break
    return _LONGEST_STEP + 1


def _outermost(runs: list[_Run], is_contract: bool) -> Iterator[_Run]:
    """A run inside another is a list in a clause. Parties and recitals are counted in a style of their own."""
    alone = sum(run[0].style == "decimal" and run[0].is_punctuated for run in runs) == 1
    clauses = [run for run in runs if _reads_as_clauses(run, is_contract, alone)]
    decimal = [run for run in clauses if run[0].style == "decimal"]
    reached = -1
    for run in decimal or clauses:
        if run[-1].start > reached:
            yield [line for line in run if line.start > reached]
            reached = run[-1].start


def _reads_as_clauses(run: _Run, is_contract: bool, alone: bool) -> bool:
    marked = sum(line.is_punctuated or line.title is not None for line in run)
    if run[0].style != "decimal":
        return is_contract and len(run) > 2
    if len(run) == 1:
        line = run[0]
        return alone and line.is_punctuated and (is_contract or (len(line.levels) > 1 and bool(line.title)))
    in_levels = sum(len(line.levels) > 1 and line.opens_sentence for line in run) > 1
    return 2 * marked > len(run) and (is_contract or in_levels)


def _with_headings(lines: list[_Line], text: str, forms: ClauseForms) -> Iterator[Clause]:
    holders: list[_Line] = []
    for line, following in zip_longest(lines, lines[1:]):
        holders = [each for each in holders if each.levels == line.levels[:-1][: len(each.levels)]]
        holders += [line] if line.title else []
        yield Clause(line.start, line.number, line.title, holders[-1].title if holders else None)
        if following is None or following.levels <= line.levels:
            end = following.start if following else len(text)
            if ending := forms.ending.search(text, line.start, end):
                yield Clause(ending.start("title"), None, ending["title"], ending["title"])
