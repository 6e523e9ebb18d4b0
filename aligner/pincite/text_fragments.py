"""Text fragments: the `text=` directive that scrolls a web page to a quotation."""

import re
from urllib.parse import quote

_WHOLE_QUOTE_CHARS = 120
_EDGE_WORDS = 5
_EDGE_CHARS = 150
_CONTEXT_WORDS = 3
# Bounds the search for an earlier copy of the quotation, which runs for every citation.
_LOOK_BACK_CHARS = 100_000
# What extracted text has and the page does not: line ends, bullets, Markdown emphasis, cells and links.
_NOT_ON_THE_PAGE = re.compile(
    r"^[ \t]{0,8}(?:[-+•>]|#{1,6}|\d{1,3}[.)])[ \t]|\]\([^()\n]{0,300}\)|[\n\r\f\t*`|\[\]]|__", re.MULTILINE
)


def text_directive(text: str, start: int, end: int) -> str | None:
    """`text=[prefix-,]start[,end][,-suffix]` for `text[start:end]`, or None if it holds no words."""
    head = _runs(text[start : min(end, start + 2 * _EDGE_CHARS)])
    if not head:
        return None
    if len(head) == 1 and end - start <= _WHOLE_QUOTE_CHARS:
        terms = head
    else:
        terms = _edges(head, _runs(text[max(start, end - 2 * _EDGE_CHARS) : end]), end - start)
    parts = [_encoded(term) for term in terms]
    if text.find(terms[0], max(0, start - _LOOK_BACK_CHARS), start) >= 0:
        before = _runs(text[max(0, start - _EDGE_CHARS) : start])
        if before:
            parts.insert(0, _encoded(" ".join(before[-1].split()[-_CONTEXT_WORDS:])) + "-")
    return "text=" + ",".join(parts)


def _runs(text: str) -> list[str]:
    """The pieces that each lie in one block of the page, as every term of a directive must."""
    return [run for piece in _NOT_ON_THE_PAGE.split(text) if (run := " ".join(piece.split()))]


def _edges(head: list[str], tail: list[str], length: int) -> list[str]:
    """The first and the last words, which must not overlap."""
    first = head[0].split()
    last = tail[-1].split() if tail else []
    if len(head) == 1 and length <= 4 * _EDGE_CHARS and len(first) < 2 * _EDGE_WORDS:
        return head
    return [" ".join(words) for words in (first[:_EDGE_WORDS], last[-_EDGE_WORDS:]) if words]


def _encoded(term: str) -> str:
    """A dash is syntax in a directive, and `quote` leaves it alone."""
    return quote(term, safe="", errors="replace").replace("-", "%2D")
