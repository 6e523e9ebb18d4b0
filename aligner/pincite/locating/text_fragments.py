"""Text fragments: the `text=` directive that scrolls a web page to a quotation."""

import re
from urllib.parse import quote

_LONGEST_QUOTATION = 1000
_EDGE_WORDS = 6
_CONTEXT_WORDS = 3
_CONTEXT_CHARS = 100
# Bounds the search for an earlier copy of the quotation, which runs for every citation.
_LOOK_BACK_CHARS = 100_000
# What extracted text has and the page does not: line ends, bullets, Markdown emphasis, cells and links.
_NOT_ON_THE_PAGE = re.compile(
    r"^[ \t]{0,8}(?:[-+•>]|#{1,6}|\d{1,3}[.)])[ \t]|\]\([^()\n]{0,300}\)|[\n\r\f\t*`|\[\]]|__", re.MULTILINE
)


def text_directive(text: str, start: int, end: int) -> str | None:
    """`text=[prefix-,]start[,end]` for `text[start:end]`, or None if it holds no words."""
    quotation = text[start:end] if end - start <= _LONGEST_QUOTATION else _opening(text, start)
    runs = _runs(quotation)
    if not runs:
        return None
    terms = _terms(runs)
    parts = [_encoded(term) for term in terms]
    repeated = text.find(terms[0], max(0, start - _LOOK_BACK_CHARS), start) >= 0
    if repeated and runs[0].startswith(terms[0]):
        before = _runs(text[max(0, start - _CONTEXT_CHARS) : start])
        if before:
            parts.insert(0, _encoded(" ".join(before[-1].split()[-_CONTEXT_WORDS:])) + "-")
    return "text=" + ",".join(parts)


def _opening(text: str, start: int) -> str:
    """A term must end where a word does."""
    opening = text[start : start + _LONGEST_QUOTATION]
    return opening.rpartition(" ")[0] or opening


def _runs(text: str) -> list[str]:
    """The pieces that each lie in one block of the page, as every term of a directive must."""
    return [run for piece in _NOT_ON_THE_PAGE.split(text) if (run := " ".join(piece.split()))]


def _terms(runs: list[str]) -> list[str]:
    """A short quotation whole, else its first and last words. A word or two would match anywhere."""
    telling = [words for run in runs if len(words := run.split()) >= _CONTEXT_WORDS]
    if not telling:
        return [max(runs, key=len)]
    if len(telling) == 1 and len(telling[0]) <= 3 * _EDGE_WORDS:
        return [" ".join(telling[0])]
    return [" ".join(telling[0][:_EDGE_WORDS]), " ".join(telling[-1][-_EDGE_WORDS:])]


def _encoded(term: str) -> str:
    """A dash is syntax in a directive, and `quote` leaves it alone."""
    return quote(term, safe="", errors="replace").replace("-", "%2D")
