"""Finds the labels by which an answer cites, and the sources that carry them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pincite.locating.labels.rules import Profile
from pincite.locating.locations import name_in
from pincite_schemas import Source

# A label in brackets, but not the text of a Markdown link. A bare number is a marker of another kind.
_SQUARE = re.compile(r"\[(?![\d, ]{1,40}\])([^\[\]\n]{2,420})\](?!\()")
# Words in round brackets are usually an aside, so there a label must hold a number that is no year.
_NUMBER = r"(?:§ ?\d| (?!(?:1[89]|20)\d\d\b)\d| [IVXLC]{1,8}\b)"
_ROUND = re.compile(rf"\((?=[^()\n]{{0,40}}?{_NUMBER})([^\d()\n][^()\n]{{1,420}})\)")
_INLINE_CODE = re.compile(r"`[^`\n]{1,400}`")
_NUMBERED = re.compile(r"\b(?P<work>[A-Z][A-Za-z]{1,20}) \d{1,4}(?:[.:]\d{1,4}){1,3}+(?!\w)")
_REFERENCE_IN_LABEL = re.compile(r"(?:[^\W\d]{2,20}|§) ?[\dIVXLC][\w.:()-]{0,30}+(?<![.:])")
_DIVISION = re.compile(r"\A\s*(?:§|(?i:section|clause|article)\s)\s*(?=[\dIVXLC])")
_CLAUSE_KEY = re.compile(r"\d+(?:\.\d+)*+(?:\(\w+\))*+")
_LAST_LEVEL = re.compile(r"(?:[.:]\w+|\(\w+\))\Z")


class LabelMarker(NamedTuple):
    """A label that an answer cites, its code-point range there, and the sources that carry it."""

    start: int
    end: int
    label: str
    positions: tuple[int, ...]


class SourceLabel(NamedTuple):
    """A label that some part of a source has, and the reference in it."""

    position: int
    label: str
    reference: str | None


def works_of(sources: Sequence[Source]) -> set[str]:
    """The works that the sources' `verse_reference` names: "RV" in "RV 1.104"."""
    references = [name_in(source.metadata, "verse_reference") for source in sources if source.metadata]
    return {found["work"] for reference in references if reference and (found := _NUMBERED.match(reference))}


def find_label_markers(
    answer: str, profile: Profile, works: set[str], index: Callable[[], "LabelIndex"]
) -> list[LabelMarker]:
    """The index is asked for only once the answer seems to cite a label, as it reads every source."""
    if not (works or "[" in answer or "(" in answer or profile.markers.that_may_match(answer)):
        return []
    found = [_bracketed(match, index()) for match in (*_SQUARE.finditer(answer), *_ROUND.finditer(answer))]
    for start, end, reference in _references_in(answer, profile, works):
        positions = index().within(reference)
        if positions or index().lacks(reference, bracketed=answer[start] == "["):
            end = index().end_of_title(reference, answer, end)
            found.append([LabelMarker(*_with_brackets(answer, start, end), reference, positions)])
    return _outermost([group for group in found if group], answer) if found else []


def _with_brackets(answer: str, start: int, end: int) -> tuple[int, int]:
    enclosed = answer[start - 1 : start] + answer[end : end + 1] in ("()", "[]")
    return (start - 1, end + 1) if enclosed else (start, end)


def _outermost(groups: list[list[LabelMarker]], answer: str) -> list[LabelMarker]:
    """The markers of a group share one range. A group inside another, or inside code, is dropped."""
    ranges = [(group[0].start, group[0].end, group) for group in groups]
    ranges += [(*code.span(), []) for code in _INLINE_CODE.finditer(answer)]
    markers: list[LabelMarker] = []
    reached = 0
    for start, end, group in sorted(ranges, key=lambda found: (found[0], -found[1])):
        if start >= reached:
            markers += group
            reached = end
    return markers


def _references_in(text: str, profile: Profile, works: set[str]) -> Iterator[tuple[int, int, str]]:
    """References in the profile's forms, or in the form of the sources' own."""
    for rule in profile.markers.that_may_match(text):
        for _, match in rule.matches(text):
            if reference := rule.reference.fill(match):
                yield *match.span(), reference
    for match in _NUMBERED.finditer(text) if works else ():
        if match["work"] in works:
            yield *match.span(), match[0]


def _bracketed(match: re.Match[str], index: "LabelIndex") -> list[LabelMarker]:
    """The labels that fill a pair of brackets, alone or as a list. Anything else there is just text."""
    if positions := index.carrying(match[1]):
        return [LabelMarker(*match.span(), match[1].strip(), positions)]
    markers = [
        LabelMarker(*match.span(), label.strip(), index.carrying(label)) for label in match[1].split(";")
    ]
    return markers if all(marker.positions for marker in markers) else []


class LabelIndex:
    """Sources by label and by reference. "RV 1.104" covers "RV 1.104.3", and is covered by it."""

    def __init__(self, labels: Iterable[SourceLabel], sources: Sequence[Source], profile: Profile) -> None:
        self._sources = sources
        self._profile = profile
        self._exact: dict[str, set[int]] = {}
        self._below: dict[str, set[int]] = {}
        self._titles: dict[str, str] = {}
        for position, label, reference in labels:
            self._exact.setdefault(_key(label), set()).add(position)
            if reference is None and (found := _REFERENCE_IN_LABEL.match(label)):
                reference = found[0]
            if reference:
                key = _key(reference)
                self._exact.setdefault(key, set()).add(position)
                self._titles.setdefault(key, label[len(reference) :] if label.startswith(reference) else "")
                for wider in _wider(key):
                    self._below.setdefault(wider, set()).add(position)

    def carrying(self, label: str) -> tuple[int, ...]:
        return tuple(sorted(self._exact.get(_key(label), ())))

    def within(self, reference: str) -> tuple[int, ...]:
        key = _key(reference)
        positions = self._below.get(key, set()).union(*(self._exact.get(k, ()) for k in (key, *_wider(key))))
        return tuple(sorted(positions))

    def lacks(self, reference: str, bracketed: bool) -> bool:
        """Whether a reference that no source carries is surely a wrong one.

        It may repeat a source's own cross-reference, or be a "[Section 5]" whose header we could not read.
        """
        return (bool(self._titles) or not bracketed) and _key(reference) not in self._mentioned

    @cached_property
    def _mentioned(self) -> set[str]:
        works = works_of(self._sources)
        found = (_references_in(source.text, self._profile, works) for source in self._sources)
        return {_key(reference) for references in found for *_, reference in references}

    def end_of_title(self, reference: str, answer: str, end: int) -> int:
        """The title in "RV 1.104 - Dasa" is part of the marker, not of the claim."""
        title = self._titles.get(_key(reference), "")
        after = end + len(title)
        return after if answer.startswith(title, end) and not answer[after : after + 1].isalnum() else end


def are_apart(one: str, other: str) -> bool:
    """Whether both are numbers of clauses, and neither clause holds the other."""
    keys = _key(one), _key(other)
    are_clauses = all(_CLAUSE_KEY.fullmatch(key) for key in keys)
    return are_clauses and keys[0] not in (keys[1], *_wider(keys[1])) and keys[1] not in _wider(keys[0])


def _key(label: str) -> str:
    """A contract's "6.2" is cited as a section, a clause or an article alike."""
    return "".join(_DIVISION.sub("", label).split()).casefold()


def _wider(key: str) -> Iterator[str]:
    while found := _LAST_LEVEL.search(key):
        key = key[: found.start()]
        yield key
