"""Prepares source texts for the core, and keeps those that recur."""

from collections.abc import Iterable
from functools import cached_property, partial
from threading import Lock

from cachetools import LRUCache

from pincite.core.reading.prepared import PreparedText
from pincite.core.search.corpus import Corpus
from pincite.core.text.detection import languages_in
from pincite.core.text.tokenizer import Scanner
from pincite.plugins.protocols import SourceSegmenter
from pincite.sources.stretches import Stretch
from pincite_schemas import Source


class Preparer:
    """Keeps the most recently used texts, keyed by their content, up to `cache_bytes`."""

    def __init__(self, scanner: Scanner, segmenter: SourceSegmenter | None, cache_bytes: int = 0) -> None:
        if cache_bytes < 0:
            raise ValueError("cache_bytes: must not be negative")
        self.scanner = scanner
        self._segmenter = segmenter
        self._cache_bytes = cache_bytes
        self._lock = Lock()
        self.hits = 0
        self.misses = 0

    @cached_property
    def _cache(self) -> LRUCache[str, PreparedText]:
        return LRUCache(self._cache_bytes, PreparedText.size_in_bytes)

    @property
    def cached_bytes(self) -> int:
        return int(self._cache.currsize)

    def corpus(self, sources: list[Source], stretches: list[Stretch]) -> Corpus:
        prepare = self._cached if self._cache_bytes else self._prepare
        texts = [prepare(stretch.text) for stretch in stretches]
        corpus = Corpus(
            sources, stretches, texts, [_title(sources, each, self.scanner) for each in stretches]
        )
        corpus.reread = partial(self._reread, sources, stretches, texts)
        return corpus

    def _reread(
        self, sources: list[Source], stretches: list[Stretch], texts: list[PreparedText], language: int
    ) -> Corpus:
        """Titles, tables and short texts show no language, so they are taken to be in the answer's."""
        scanner = self.scanner.for_languages(language, language)
        texts = [each if each.tokens.spoken else self._read(each.text, scanner) for each in texts]
        return Corpus(sources, stretches, texts, [_title(sources, each, scanner) for each in stretches])

    def _prepare(self, text: str) -> PreparedText:
        language, spoken = languages_in(text)
        prepared = self._read(text, self.scanner.for_languages(language, spoken))
        prepared.tokens.spoken = spoken
        return prepared

    def _read(self, text: str, scanner: Scanner) -> PreparedText:
        if self._segmenter is None:
            return PreparedText(text, None, scanner)
        edges = checked_edges(self._segmenter.segment(text), len(text), "source_segmenter")
        return PreparedText(text, edges, scanner)

    def _cached(self, text: str) -> PreparedText:
        with self._lock:
            if (prepared := self._cache.get(text)) is not None:
                self.hits += 1
                return prepared
            self.misses += 1
        prepared = self._prepare(text)
        # One huge document must not push out all the chunks that recur.
        if 4 * prepared.size_in_bytes() <= self._cache_bytes:
            with self._lock:
                self._cache[text] = prepared
        return prepared


def _title(sources: list[Source], stretch: Stretch, scanner: Scanner) -> PreparedText | None:
    for member in stretch.members:
        if title := sources[member.position].title:
            return PreparedText(title, [0, len(title)], scanner)
    return None


def checked_edges(ranges: Iterable[tuple[int, int]], length: int, name: str) -> list[int]:
    """A segmenter's ranges as one flat list, once they are known to be safe to slice by."""
    edges: list[int] = []
    for start, end in ranges:
        if not (edges[-1] if edges else 0) <= start < end <= length:
            raise ValueError(f"{name}: the range {start}:{end} is empty, out of order or outside the text")
        edges += (int(start), int(end))
    return edges
