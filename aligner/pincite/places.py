"""Names the place of a piece of evidence: its label, location and deep link."""

from collections.abc import Sequence
from typing import NamedTuple

from pincite.sources import citing_index
from pincite.stretches import Stretch
from pincite_schemas import Location, Source


class LabelMarker(NamedTuple):
    """A label that an answer cites, its code-point range there, and the sources that carry it."""

    start: int
    end: int
    label: str
    positions: tuple[int, ...]


class Locator:
    """Knows the places in one set of sources. It can serve many answers."""

    def __init__(
        self,
        sources: Sequence[Source],
        stretches: Sequence[Stretch],
        profile: str | None,
        profile_files: tuple[str, ...],
    ) -> None:
        self._sources = sources

    def place(self, position: int, stretch: int, start: int, end: int) -> tuple[str, Location, str | None]:
        """Label, location and link of `stretches[stretch].text[start:end]`, mostly in `sources[position]`."""
        return f"Passage {citing_index(self._sources[position], position)}", Location(), None

    def label_markers(self, answer: str) -> list[LabelMarker]:
        """The labels by which the answer cites, in order."""
        return []
