"""Finds a sentence that may take back the one that proves a claim, as an amendment does."""

from typing import Final, final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.compare.difference import Comparison
from pincite.core.search.index import SourceIndex
from pincite.core.statements.quantity import CODE, Quantity
from pincite.core.text import traits
from pincite.core.text.language import listed

_REVISING: Final = listed("revising")


@final
class Revisions:
    """Serves one answer. An amendment names what it changes by a clause's number or by the old figure."""

    def __init__(self, index: SourceIndex) -> None:
        self._index = index
        self._by_number: IntTable | None = None

    def against(self, proof: Comparison) -> i64:
        """The revising sentence, or NONE."""
        source, index = proof.source, self._index
        if not traits.count(source.traits, traits.NUMBER) or _REVISING.occur_in(source.terms):
            return NONE
        numbers = [Quantity(CODE, 0, 0, 0.0)] if source.is_item_number(0) else []
        for ours in numbers + source.quantities():
            is_clause = ours.sort == CODE and ours.first <= 1
            term = source.terms[max(ours.number, ours.first)]
            sentence = (
                self._numbers().get(term) if is_clause or proof.match.is_taken(ours.first) else i64(ABSENT)
            )
            for theirs in [] if sentence == ABSENT else index.statement(sentence, sentence).quantities():
                if theirs.term == term and (theirs.sort == CODE) == is_clause and theirs.unit == ours.unit:
                    return sentence
        return NONE

    def _numbers(self) -> IntTable:
        """For each number, the last revising sentence that has it."""
        if self._by_number is None:
            index, self._by_number = self._index, IntTable()
            for sentence in range(index.citable):
                first, end = i64(index.firsts[sentence]), i64(index.firsts[sentence + 1])
                is_revising = traits.count_in(index.traits, first, end, traits.NUMBER) > 0
                for token in range(
                    first, end if is_revising and _REVISING.occur_in(index.terms_of(sentence)) else first
                ):
                    if index.traits[token] & traits.NUMBER:
                        self._by_number.put(index.terms[token], sentence)
        return self._by_number
