"""The default segmenters, for use on their own."""

from typing import Literal

from pincite.core.answer.directory import Directory
from pincite.core.answer.layout import AnswerLayout
from pincite.core.text.chars import narrowed
from pincite.core.text.language import ENGLISH
from pincite.core.text.sentences import find_sentences
from pincite.plugins.tokenizers import StandardTokenizer, scanner_for
from pincite_schemas import AnswerSpan


def sentence_ranges(text: str) -> list[tuple[int, int]]:
    """The code-point range of each sentence of a source, without the white space around it."""
    edges = list(find_sentences(ENGLISH, text, narrowed(text), 0, len(text), True))
    return list(zip(edges[::2], edges[1::2], strict=True))


def read_layout(answer: str) -> AnswerLayout:
    """An answer's blocks and markers, without any sources."""
    return AnswerLayout(answer, Directory([]), [], scanner_for(StandardTokenizer()))


class StandardSourceSegmenter:
    """Sentences of prose, lists, and text extracted from PDFs or web pages."""

    def segment(self, text: str) -> list[tuple[int, int]]:
        return sentence_ranges(text)


class StandardAnswerSegmenter:
    """Sentences or clauses of an answer in Markdown or plain text, with their paragraph numbers."""

    def __init__(self, kind: Literal["sentence", "clause"] = "sentence") -> None:
        if kind not in ("sentence", "clause"):
            raise ValueError(f"kind: must be 'sentence' or 'clause', not {kind!r}")
        self._kind = kind

    def segment(self, text: str) -> list[AnswerSpan]:
        layout = read_layout(text)
        layout.split(self._kind == "clause")
        return [
            AnswerSpan(text[span.start : span.end], span.start, span.end, span.kind, span.paragraph)
            for span in layout.spans
        ]
