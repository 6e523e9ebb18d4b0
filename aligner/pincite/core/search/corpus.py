"""An answer's sources in the form that the core reads, and the way back from a sentence to its source."""

from collections.abc import Callable
from typing import Any, final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.answer.directory import Directory
from pincite.core.base.indexes import NONE, count_below
from pincite.core.reading.prepared import PreparedText
from pincite.core.search.index import SourceIndex
from pincite.core.search.joined import JoinedTexts
from pincite.core.search.prefilter import Scope
from pincite.sources.stretches import Stretch
from pincite_schemas import Source


@final
class Corpus:
    """`texts` has one entry for each stretch, then the titles. It does not change, so threads can share it."""

    def __init__(
        self,
        sources: list[Source],
        stretches: list[Stretch],
        texts: list[PreparedText],
        titles: list[PreparedText | None],
    ) -> None:
        self.sources = sources
        self.stretches = stretches
        self.texts = list(texts)
        self.titles: list[int] = []
        self.bases = [stretch.base for stretch in stretches]
        for title in titles:
            self.titles.append(NONE if title is None else len(self.texts))
            if title is not None:
                self.texts.append(title)
        self.joined = JoinedTexts(self.texts)
        self.spoken = [text.tokens.spoken for text in texts]  # by stretch
        self.reread: Callable[[int], Corpus] | None = None  # with texts of no clear language read in this one
        self._readings: dict[int, Corpus] = {}
        self.directory = Directory(sources)
        self.indexes = self.directory.indexes
        self.positions = self.directory.positions
        self.ids = [source.id for source in sources]
        self.without_text: set[int] = set()
        self.incomplete: set[int] = set()
        self.is_unnumbered = False  # whoever made the event could not tell how the model knew the sources
        for position, source in enumerate(sources):
            self._note_gaps(position, source.text, source.metadata)
        self._places: dict[int, tuple[int, int, int]] = {}  # by position: stretch, start, end
        self._sole_members = vec[i64]([NONE] * len(stretches))
        for number, stretch in enumerate(stretches):
            for position, start, end in stretch.members:
                self._places[position] = (number, start, end)
                self._sole_members[number] = position if len(stretch.members) == 1 else NONE

    def _note_gaps(self, position: int, text: str, metadata: dict[str, Any]) -> None:
        if not text or text.isspace():
            self.without_text.add(position)
            self.incomplete.add(position)
        if metadata:
            self.is_unnumbered = self.is_unnumbered or metadata.get("numbering") == "unknown"
            if metadata.get("excerpt") is True:
                self.incomplete.add(position)

    def read_in(self, language: int) -> "Corpus":
        if self.reread is not None and language not in self._readings:
            self._readings[language] = self.reread(language)
        return self._readings.get(language, self)

    def spoken_in(self, positions: tuple[int, ...] | None) -> list[int]:
        return (
            self.spoken if positions is None else [self.spoken[self._places[each][0]] for each in positions]
        )

    def sentences_of(self, index: SourceIndex, position: int) -> tuple[int, int]:
        """The range of the sentences that touch a source."""
        number, start, end = self._places[position]
        text, base = self.texts[number], index.sentence_base[number]
        return base + count_below(text.ends, start + 1), base + count_below(text.starts, end)

    def scope_of(self, index: SourceIndex, positions: tuple[int, ...]) -> Scope:
        """The sentences that touch these sources, and their titles."""
        wanted: set[tuple[int, int]] = set()
        for position in positions:
            wanted.add(self.sentences_of(index, position))
            title = index.title_of(self._places[position][0])
            if title != NONE:
                wanted.add((title, title + 1))
        ranges = vec[i64]()
        for first, end in sorted(wanted):
            if len(ranges) and first <= ranges[len(ranges) - 1]:
                ranges[len(ranges) - 1] = max(ranges[len(ranges) - 1], i64(end))
            elif first < end:
                ranges = append(append(ranges, first), end)
        return Scope(ranges, False)

    def holder_of(self, stretch: int, start: int, end: int) -> int:
        """The position of the source that holds most of a range of a stretch; the best-ranked among equals."""
        if self._sole_members[stretch] != NONE:
            return self._sole_members[stretch]
        best, most = -1, -1
        for position, low, high in self.stretches[stretch].members:
            shared = min(end, high) - max(start, low)
            if shared > most or (shared == most and position < best):
                best, most = position, shared
        return best
