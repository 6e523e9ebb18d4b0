"""The tokens of a text, as parallel vectors."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from pincite.core.text.language import Language
from pincite.core.text.traits import AFTER_BREAK, count_content

_LEAST_ROOM: Final = 16


@final
class Tokens:
    """Each token has a term, traits and a range of code points.

    Appending to four vectors is slow, so they run on past the last token until `trim` is called.
    """

    def __init__(self, capacity: i64, language: Language) -> None:
        self.language = language
        self.spoken = 0  # the languages that were found in the text, as a mask
        self._count: i64 = 0
        self.terms = vec[i64]([0] * capacity)
        self.traits = vec[i32]([0] * capacity)
        self.starts = vec[i32]([0] * capacity)
        self.ends = vec[i32]([0] * capacity)
        # A hyphen at a line's end may or may not belong to the word. Each entry is a pair:
        # the first half's token, and the term that the halves make together.
        self.wraps = vec[i64]()

    def count(self) -> i64:
        return self._count

    def content_words(self, first: i64, last: i64) -> i64:
        return count_content(self.traits, first, last)

    def add(self, term: i64, traits: i64, start: i64, end: i64) -> None:
        token = self._count
        if token == len(self.terms):
            self._make_room(token // 4 + _LEAST_ROOM)
        self.terms[token] = term
        self.traits[token] = i32(traits)
        self.starts[token] = i32(start)
        self.ends[token] = i32(end)
        self._count = token + 1

    def trim(self) -> None:
        count = self._count
        self.terms, self.traits = self.terms[:count], self.traits[:count]
        self.starts, self.ends = self.starts[:count], self.ends[:count]

    def last_term(self) -> i64:
        return self.terms[self._count - 1] if self._count else i64(0)

    def last_traits(self) -> i64:
        return i64(self.traits[self._count - 1]) if self._count else i64(0)

    def last_end(self) -> i64:
        return i64(self.ends[self._count - 1]) if self._count else i64(-9)

    def amend_last(self, term: i64, traits: i64, end: i64) -> None:
        last = self._count - 1
        self.terms[last] = term
        self.traits[last] = i32(traits)
        self.ends[last] = i32(end)

    def cut_from(self, first: i64) -> "Tokens":
        """Take off the last tokens."""
        cut = Tokens(self.count() - first, self.language)
        for token in range(first, self.count()):
            cut.add(
                self.terms[token], i64(self.traits[token]), i64(self.starts[token]), i64(self.ends[token])
            )
        self._count = first
        return cut

    def add_from(self, other: "Tokens", first: i64, last: i64) -> None:
        """Go on with some of another's tokens, as a part of the same sentence."""
        for token in range(first, last):
            kind = i64(other.traits[token]) & ~AFTER_BREAK
            self.add(other.terms[token], kind, i64(other.starts[token]), i64(other.ends[token]))

    def drop_last(self) -> None:
        self._count -= 1

    def _make_room(self, more: i64) -> None:
        zeros = vec[i32]([0] * more)
        self.terms = extend(self.terms, vec[i64]([0] * more))
        self.traits = extend(self.traits, zeros)
        self.starts, self.ends = extend(self.starts, zeros), extend(self.ends, zeros)
