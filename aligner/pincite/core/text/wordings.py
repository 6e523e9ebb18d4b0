"""Fixed runs of words, such as "so long as", found among terms."""

from typing import final

from librt.vecs import extend, vec
from mypy_extensions import i64

from pincite.core.base.int_table import ABSENT, IntTable
from pincite.core.text.language import LISTS, term_of


@final
class Wordings:
    """Each wording has a meaning, which is a number above 0."""

    def __init__(self) -> None:
        self._by_first_term = IntTable()
        # For each wording: where the next with the same first term starts, its meaning, its length and its terms.
        self._entries = vec[i64]()

    def add(self, wordings: str, meaning: i64) -> "Wordings":
        """English wordings, separated by commas."""
        for wording in wordings.split(","):
            terms = [term_of(word) for word in wording.split()]
            entry = [self._by_first_term.get(terms[0]), meaning, len(terms), *terms]
            self._by_first_term.put(terms[0], len(self._entries))
            self._entries = extend(self._entries, entry)
        return self

    def at(self, terms: vec[i64], token: i64) -> tuple[i64, i64]:
        """The length and meaning of the longest wording that starts at this token; 0 twice if none does."""
        entry, entries = self._by_first_term.get(terms[token]), self._entries
        longest = meaning = i64(0)
        while entry != ABSENT:
            length = entries[entry + 2]
            if length > longest and _stands_at(terms, token, entries, entry + 3, length):
                longest, meaning = length, entries[entry + 1]
            entry = entries[entry]
        return longest, meaning


def listed_wordings(name: str) -> Wordings:
    return Wordings().add(LISTS["wordings"][name], 1)


def starts_with(terms: vec[i64], token: i64, wording: vec[i64]) -> bool:
    return _stands_at(terms, token, wording, 0, len(wording))


def _stands_at(terms: vec[i64], token: i64, wording: vec[i64], first: i64, length: i64) -> bool:
    if token < 0 or token + length > len(terms):
        return False
    for step in range(length):
        if terms[token + step] != wording[first + step]:
            return False
    return True
