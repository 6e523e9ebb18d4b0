"""The parts of the aligner that callers can replace. All offsets here are in code points."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from pincite_schemas import AnswerSpan


class Token(NamedTuple):
    """A word's normal form and its place in the text. Tokens with equal forms match."""

    form: str
    start: int
    end: int


class Tokenizer(Protocol):
    """Forms are matched as they are, unless the tokenizer has the attribute `stem_forms = True`."""

    def tokenize(self, text: str) -> Iterable[Token]:
        """The text's tokens, in order."""


class AnswerSegmenter(Protocol):
    def segment(self, text: str) -> Iterable[AnswerSpan]:
        """The spans to grade, in order and not overlapping."""


class SourceSegmenter(Protocol):
    def segment(self, text: str) -> Iterable[tuple[int, int]]:
        """The start and end of each sentence, in order and not overlapping."""


class Embedder(Protocol):
    def encode(self, texts: Sequence[str]) -> Any:
        """One vector for each text, as lists or as a NumPy array."""
