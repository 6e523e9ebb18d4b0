"""The headers and verse numbers of one text."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from heapq import merge
from typing import NamedTuple

from pincite.locating.labels.clauses import Clause, find_clauses
from pincite.locating.labels.items import Items
from pincite.locating.labels.rules import Ignored, Profile, Rule
from pincite.locating.locations import one_line

# Scanned texts lose the odd verse number; a longer jump is a page number or a footnote.
_LONGEST_VERSE_STEP = 3


class Header(NamedTuple):
    """A header: the reference by which it is cited ("RV 1.104"), its title, and the verse that it names."""

    start: int
    reference: str | None
    title: str | None
    verse: str | None

    @property
    def label(self) -> str:
        return join_label(self.reference, self.title)


def join_label(reference: str | None, title: str | None) -> str:
    if reference and title and not title.startswith(reference):
        return f"{reference} - {title}"
    return title or reference or ""


class Outline:
    """Holds only positions, and reads a header again on request, so a text of nothing else stays cheap."""

    def __init__(self, text: str, profile: Profile, rules: Sequence[Rule], clauses: Sequence[Clause]) -> None:
        self._text = text
        self._clauses = {clause.start: clause for clause in clauses}
        self._items: dict[int, Items] = {}
        self._headers: dict[int, Header] = {}  # those that were cited
        self._rules = rules
        self._starts, self._match_starts, self._rule_numbers = array("q"), array("q"), array("H")
        # For each header, the nearest one that has a title and no reference: a plain heading.
        self._plain = array("q")
        self._scan(profile.ignore)

    def _scan(self, ignore: Ignored | None) -> None:
        ignored = ignore.ranges(self._text) if ignore else iter(())
        low = high = reached = 0
        plain = -1
        by_clauses = ((start, len(self._rules), None) for start in self._clauses)
        for start, number, match in merge(*map(self._matches, range(len(self._rules))), by_clauses):
            while high <= start:
                low, high = next(ignored, (len(self._text) + 1, len(self._text) + 1))
            if start < reached or low <= start:
                continue
            if match and not self._rules[number].reference.is_filled_by(match):
                if not self._rules[number].title.is_filled_by(match):
                    continue
                plain = len(self._starts)
            self._starts.append(start)
            self._match_starts.append(match.start() if match else start)
            self._rule_numbers.append(number)
            self._plain.append(plain)
            reached = match.end() if match else start

    def _matches(self, number: int) -> Iterator[tuple[int, int, re.Match[str]]]:
        return ((start, number, match) for start, match in self._rules[number].matches(self._text))

    @property
    def starts(self) -> Sequence[int]:
        return self._starts

    def header_at(self, offset: int) -> Header | None:
        """The nearest header that starts at or before the offset."""
        number = bisect_right(self._starts, offset) - 1
        return self._header(number) if number >= 0 else None

    def heading_at(self, offset: int) -> str | None:
        """The nearest header's title; for a bare "Section 5", that of the plain heading above it."""
        number = bisect_right(self._starts, offset) - 1
        if number < 0:
            return None
        plain, clause = self._plain[number], self._clauses.get(self._starts[number])
        heading = self._header(number).title or (clause and clause.heading and one_line(clause.heading))
        return heading or (self._header(plain).title if plain >= 0 else None)

    def item_holding(self, start: int, end: int) -> str:
        """The lettered item, under the nearest header, in which the range lies: "(a)(ii)", or nothing."""
        following = bisect_right(self._starts, start)
        if following not in self._items:
            limit = self._starts[following] if following < len(self._starts) else len(self._text)
            self._items[following] = Items(self._text, self._starts[following - 1], limit)
        return self._items[following].holding(start, end) if following else ""

    def last_header(self) -> Header | None:
        """The header that holds on in the next chunk. A bare number does not, as its successor may go unseen."""
        return None if self._starts[-1] in self._clauses else self._header(len(self._starts) - 1)

    def headers_in(self, start: int, end: int) -> Iterator[Header]:
        return map(self._read_header, range(bisect_left(self._starts, start), bisect_left(self._starts, end)))

    def _header(self, number: int) -> Header:
        if number not in self._headers:
            self._headers[number] = self._read_header(number)
        return self._headers[number]

    def _read_header(self, number: int) -> Header:
        start = self._starts[number]
        clause = self._clauses.get(start)
        if clause and self._rule_numbers[number] == len(self._rules):
            return Header(
                start, clause.number and f"§ {clause.number}", clause.title and one_line(clause.title), None
            )
        rule = self._rules[self._rule_numbers[number]]
        match = rule.pattern.match(self._text, self._match_starts[number])
        assert match is not None, "the scan matched here"
        reference, title = rule.reference.fill(match), rule.title.fill(match)
        if clause and not reference:
            reference = clause.number  # A heading that opens with its clause's number.
        return Header(
            start,
            reference and one_line(reference),
            title and one_line(title),
            rule.verse.fill(match),
        )


def read_outline(text: str, profile: Profile) -> Outline | None:
    """None for a text without headers."""
    rules = profile.headers.that_may_match(text)
    clauses = find_clauses(text, profile.clauses) if profile.clauses else ()
    if not rules and not clauses:
        return None
    outline = Outline(text, profile, rules, clauses)
    return outline if outline.starts else None


class Verses:
    """The verse numbers of a text."""

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self._starts, self._numbers = array("q"), array("q")
        for match in pattern.finditer(text):
            number = match["number"]
            if number and number.isdecimal() and len(number) < 10:
                self._starts.append(match.start())
                self._numbers.append(int(number))

    def verse_at(self, floor: int, start: int, end: int, inherited: str | None = None) -> str | None:
        """The verse in which `text[start:end]` begins. `inherited` is the one that is open at `floor`."""
        first = bisect_left(self._starts, floor)
        at = bisect_right(self._starts, start) - 1
        if at < first:
            # The evidence may begin in the hymn's dedication, just before its first verse.
            opens_inside = (
                first < len(self._starts) and self._starts[first] < end and self._numbers[first] == 1
            )
            return inherited or ("1" if opens_inside else None)
        return str(self._numbers[at]) if at == first or self._in_sequence(at) else None

    def _in_sequence(self, at: int) -> bool:
        """A number out of sequence is a misread "I" or a footnote's, and names no verse."""
        number = self._numbers[at]
        following = self._numbers[at + 1] if at + 1 < len(self._numbers) else None
        return 0 < number - self._numbers[at - 1] <= _LONGEST_VERSE_STEP or following == number + 1
