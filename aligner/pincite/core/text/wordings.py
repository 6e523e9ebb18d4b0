"""Fixed runs of words, such as "so long as", found among terms."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.text.language import term_of


@final
class Wordings:
    def __init__(self, listed: str) -> None:
        """English wordings, separated by commas."""
        self._by_first_term = IntTable()
        self._groups: list[list[vec[i64]]] = []
        for wording in sorted(listed.split(","), key=len, reverse=True):
            terms = vec[i64]([term_of(word) for word in wording.split()])
            if not self._by_first_term.has(terms[0]):
                self._by_first_term.put(terms[0], len(self._groups))
                self._groups.append([])
            self._groups[self._by_first_term.get(terms[0])].append(terms)

    def length_at(self, terms: vec[i64], token: i64) -> i64:
        """Of the longest wording that starts at this token; 0 if none does."""
        group = self._by_first_term.get(terms[token])
        if group != ABSENT:
            for wording in self._groups[group]:
                if starts_with(terms, token, wording):
                    return len(wording)
        return 0

    def occur_in(self, terms: vec[i64]) -> bool:
        for token in range(len(terms)):
            if self.length_at(terms, token):
                return True
        return False


def starts_with(terms: vec[i64], token: i64, wording: vec[i64]) -> bool:
    if token < 0 or token + len(wording) > len(terms):
        return False
    for step in range(len(wording)):
        if terms[token + step] != wording[step]:
            return False
    return True
