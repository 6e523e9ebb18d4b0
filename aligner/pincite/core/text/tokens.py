"""The tokens of a text, as parallel vectors."""

from typing import final

from librt.vecs import append, pop, vec
from mypy_extensions import i32, i64

from pincite.core.text.language import Language
from pincite.core.text.traits import AFTER_BREAK, count_content


@final
class Tokens:
    """Each token has a term, traits and a range of code points."""

    def __init__(self, capacity: i64, language: Language) -> None:
        self.language = language
        self.spoken = 0  # the languages that were found in the text, as a mask
        self.terms = vec[i64](capacity=capacity)
        self.traits = vec[i32](capacity=capacity)
        self.starts = vec[i32](capacity=capacity)
        self.ends = vec[i32](capacity=capacity)
        # A hyphen at a line's end may or may not belong to the word. Each entry is a pair:
        # the first half's token, and the term that the halves make together.
        self.wraps = vec[i64]()

    def count(self) -> i64:
        return len(self.terms)

    def content_words(self, first: i64, last: i64) -> i64:
        return count_content(self.traits, first, last)

    def add(self, term: i64, traits: i64, start: i64, end: i64) -> None:
        self.terms = append(self.terms, term)
        self.traits = append(self.traits, i32(traits))
        self.starts = append(self.starts, i32(start))
        self.ends = append(self.ends, i32(end))

    def last_term(self) -> i64:
        return self.terms[len(self.terms) - 1] if len(self.terms) else i64(0)

    def last_traits(self) -> i64:
        return i64(self.traits[len(self.traits) - 1]) if len(self.traits) else i64(0)

    def last_end(self) -> i64:
        return i64(self.ends[len(self.ends) - 1]) if len(self.ends) else i64(-9)

    def amend_last(self, term: i64, traits: i64, end: i64) -> None:
        last = len(self.terms) - 1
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
        while self.count() > first:
            self.drop_last()
        return cut

    def add_from(self, other: "Tokens", first: i64, last: i64) -> None:
        """Go on with some of another's tokens, as a part of the same sentence."""
        for token in range(first, last):
            kind = i64(other.traits[token]) & ~AFTER_BREAK
            self.add(other.terms[token], kind, i64(other.starts[token]), i64(other.ends[token]))

    def drop_last(self) -> None:
        self.terms = pop(self.terms)[0]
        self.traits = pop(self.traits)[0]
        self.starts = pop(self.starts)[0]
        self.ends = pop(self.ends)[0]
