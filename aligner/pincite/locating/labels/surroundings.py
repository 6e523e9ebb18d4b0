"""What the text before a piece of evidence says of it: its header, verse and page."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from pincite.locating.labels.outline import Header, Outline, Verses, read_outline
from pincite.locating.labels.rules import Profile
from pincite.sources.stretches import Stretch, part_of
from pincite_schemas import Source

# Splitters drop the white space between chunks. No header fits in so small a gap.
_LONGEST_GAP = 2
_PAGE_BREAK = re.compile("\f")


class Surroundings:
    """Scans a stretch only when it is asked about, and only once."""

    def __init__(self, sources: Sequence[Source], stretches: Sequence[Stretch], profile: Profile) -> None:
        self._sources = sources
        self._stretches = stretches
        self._profile = profile
        self._outlines: dict[int, Outline | None] = {}
        self._inherited: dict[int, Header | None] = {}
        self._verses: dict[int, Verses] = {}
        self._page_breaks: dict[int, Sequence[int]] = {}

    def is_featureless(self, stretch: int) -> bool:
        """Whether the text says nothing of where any part of it lies."""
        text, base, _ = self._stretches[stretch]
        return (
            self._profile.verses is None
            and self._outline(stretch) is None
            and "\f" not in text
            and (base == 0 or self._header_before(stretch) is None)
        )

    def header_at(self, stretch: int, offset: int) -> Header | None:
        outline = self._outline(stretch)
        return (outline and outline.header_at(offset)) or self._header_before(stretch)

    def heading_at(self, stretch: int, offset: int) -> str | None:
        outline = self._outline(stretch)
        if outline and outline.starts[0] <= offset:
            return outline.heading_at(offset)
        header = self._header_before(stretch)
        return header.title if header else None

    def item_holding(self, stretch: int, start: int, end: int) -> str:
        outline = self._outline(stretch) if self._profile.clauses else None
        return outline.item_holding(start, end) if outline else ""

    def headers_in(self, stretch: int, start: int, end: int) -> Iterable[Header]:
        outline = self._outline(stretch)
        return outline.headers_in(start, end) if outline else ()

    def verse_at(self, stretch: int, floor: int, start: int, end: int, inherited: str | None) -> str | None:
        if self._profile.verses is None:
            return None
        if stretch not in self._verses:
            self._verses[stretch] = Verses(self._stretches[stretch].text, self._profile.verses)
        return self._verses[stretch].verse_at(floor, start, end, inherited)

    def page_at(self, stretch: int, offset: int) -> int | None:
        """Form feeds part the pages of extracted text, but can be counted only in a whole document."""
        text, _, members = self._stretches[stretch]
        source = self._sources[members[0].position]
        if source.doc_char_start not in (None, 0) or source.offsets_relative_to:
            return None
        if stretch not in self._page_breaks:
            self._page_breaks[stretch] = array("q", (match.end() for match in _PAGE_BREAK.finditer(text)))
        breaks = self._page_breaks[stretch]
        return bisect_right(breaks, offset) + 1 if breaks else None

    def _outline(self, stretch: int) -> Outline | None:
        if stretch not in self._outlines:
            self._outlines[stretch] = read_outline(self._stretches[stretch].text, self._profile)
        return self._outlines[stretch]

    def _header_before(self, stretch: int) -> Header | None:
        """The last header of the chunks that run up to this stretch."""
        if self._stretches[stretch].base == 0:
            return None
        header, passed = None, []
        while stretch not in self._inherited:
            passed.append(stretch)
            if stretch not in self._previous:
                break
            stretch = self._previous[stretch]
            if outline := self._outline(stretch):
                last = outline.last_header()
                header = last and last._replace(start=-1)
                break
        else:
            header = self._inherited[stretch]
        self._inherited.update(dict.fromkeys(passed, header))
        return header

    @cached_property
    def _previous(self) -> dict[int, int]:
        """For each stretch, the one of its document that ends just before it."""
        starts: dict[tuple[tuple[str, ...], int], int] = {}
        ends: dict[tuple[tuple[str, ...], int], int] = {}
        for number, (text, base, members) in enumerate(self._stretches):
            chunks = [self._sources[member.position] for member in members]
            if chunks[0].doc_char_start is not None and text:
                # In another unit the text's length falls short of its end, which errs towards no label.
                end = max(base + len(text), *(chunk.doc_char_end or 0 for chunk in chunks))
                starts[part_of(chunks[0]), base] = ends[part_of(chunks[0]), end] = number
        return {
            number: ends[part, base - gap]
            for (part, base), number in starts.items()
            for gap in range(_LONGEST_GAP + 1)
            if (part, base - gap) in ends
        }
