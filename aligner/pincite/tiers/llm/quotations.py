"""Finds a model's quotation in the sources: the same tokens in the same order, whatever lies between them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import Final, NamedTuple

from pincite.core.search.index import SourceIndex
from pincite.core.search.prefilter import Scope
from pincite.core.text.tokenizer import Scanner

_ELLIPSIS: Final = re.compile(r"\[?(?:…|\.\.\.)\]?")
_MAX_CHARS: Final = 3000
_MAX_PLACES: Final = 200
_MAX_SENTENCES: Final = 12  # from a quotation's start to its end
_MIN_WORDS: Final = 2  # a single word is found almost anywhere


class Quoted(NamedTuple):
    """Tokens and sentences of the index. Both ranges include their ends."""

    first_token: int
    last_token: int
    first_sentence: int
    last_sentence: int

    def lies_in(self, scope: Scope) -> bool:
        return scope.holds(self.first_sentence) and scope.holds(self.last_sentence)


class QuotationFinder:
    def __init__(self, index: SourceIndex, scanner: Scanner) -> None:
        self._index = index
        self._scanner = scanner
        self._firsts = list(index.firsts)
        self._terms = list(index.terms)[: self._firsts[index.citable]]

    def places(self, quotation: str) -> list[Quoted]:
        """Wherever it stands. Its parts may be joined by ellipses, if they are near one another."""
        if len(quotation) > _MAX_CHARS:
            return []
        parts = [
            tokens for tokens in map(self._scanner.tokens_of, _ELLIPSIS.split(quotation)) if tokens.count()
        ]
        if sum(tokens.content_words(0, tokens.count()) for tokens in parts) < _MIN_WORDS:
            return []
        terms = [list(tokens.terms) for tokens in parts]
        starts = islice(self._starts(terms[0], 0, len(self._terms)), _MAX_PLACES)
        return [place for start in starts if (place := self._from(start, terms))]

    def _from(self, start: int, parts: list[list[int]]) -> Quoted | None:
        index, first = self._index, self._sentence_of(start)
        limit = self._firsts[min(first + _MAX_SENTENCES, index.sentence_base[int(index.text_of[first]) + 1])]
        end = start
        for part in parts:
            found = next(self._starts(part, end, limit), None)
            if found is None:
                return None
            end = found + len(part)
        return Quoted(start, end - 1, first, self._sentence_of(end - 1))

    def _starts(self, part: list[int], start: int, end: int) -> Iterator[int]:
        terms = self._terms
        for at in range(start, end - len(part) + 1):
            if terms[at] == part[0] and terms[at : at + len(part)] == part:
                yield at

    def _sentence_of(self, token: int) -> int:
        return bisect_right(self._firsts, token) - 1
