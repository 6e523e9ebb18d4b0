"""Joins the chunks of a document that touch or overlap, so that evidence can cross their edges."""

from collections.abc import Sequence
from typing import NamedTuple

from pincite.sources.offsets import length_in, to_codepoints
from pincite_schemas import OffsetUnit, Source


class Member(NamedTuple):
    """A source's 0-based position in the input, and its code-point range in its stretch."""

    position: int
    start: int
    end: int


class Stretch(NamedTuple):
    """Contiguous text of one document. `base` is its offset there, in the caller's unit."""

    text: str
    base: int
    members: list[Member]


def join_sources(sources: Sequence[Source], unit: OffsetUnit = "codepoint") -> list[Stretch]:
    """Stretches in the order of their best-ranked source. Every source is in exactly one."""
    stretches: list[Stretch] = []
    chunks: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for position, source in enumerate(sources):
        if source.doc_char_start is None:
            stretches.append(Stretch(source.text, 0, [Member(position, 0, len(source.text))]))
        else:
            chunks.setdefault(part_of(source), []).append((source.doc_char_start, position))
    if not chunks:
        return stretches
    for starts in chunks.values():
        stretches += _join_chunks(sources, sorted(starts), unit)
    return sorted(stretches, key=lambda stretch: min(member.position for member in stretch.members))


def part_of(source: Source) -> tuple[str, ...]:
    """An email's parts share its id but count their own offsets, and so do some loaders' pages."""
    keys = ["email_position", "attachment_index", "attachment_name"]
    if source.offsets_relative_to == "page":
        keys += ["page", "page_label"]
    return (source.id, *(str(source.metadata.get(key)) for key in keys))


def _join_chunks(sources: Sequence[Source], starts: list[tuple[int, int]], unit: OffsetUnit) -> list[Stretch]:
    runs: list[_Run] = []
    for start, position in starts:
        text = sources[position].text
        if not runs or not runs[-1].extend(position, start, text):
            runs.append(_Run(position, start, text, unit))
    return [Stretch("".join(run.pieces), run.base, run.members) for run in runs]


class _Run:
    """A stretch as it grows. Only the chunk that reaches furthest can overlap the next one."""

    def __init__(self, position: int, start: int, text: str, unit: OffsetUnit) -> None:
        self.base = start
        self.pieces = [text]
        self.members = [Member(position, 0, len(text))]
        self._unit = unit
        self._last_text = text
        self._last_start = start
        self._last_local_start = 0

    def extend(self, position: int, start: int, text: str) -> bool:
        """Add a chunk if it touches this run, or overlaps it with the same text."""
        gap = start - self._last_start
        if gap > length_in(self._last_text, self._unit):
            return False
        at = to_codepoints(self._last_text, gap, self._unit)
        if at is None:
            return False
        shared = self._last_text[at : at + len(text)]
        if not text.startswith(shared):
            return False
        local_start = self._last_local_start + at
        self.members.append(Member(position, local_start, local_start + len(text)))
        if len(text) > len(shared):
            self.pieces.append(text[len(shared) :])
            self._last_text, self._last_start, self._last_local_start = text, start, local_start
        return True
