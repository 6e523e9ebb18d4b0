"""A table that compares things has one in each column, so each cell is a claim: its header, its row's label, itself."""

import re
from typing import Final

from mypy_extensions import i64

from pincite.core.answer.cues import Cues
from pincite.core.text import traits
from pincite.core.text.tokens import Tokens

_MAX_COLUMNS: Final = 8
_MAX_HEADER_CHARS: Final = 40
_MAX_LABEL_TOKENS: Final = 8
_SOURCE_COLUMN: Final = re.compile(r"sources?|references?|citations?|", re.I)


def column_names(header: str, cues: Cues) -> list[str]:
    """The headers after the first, if the sources spell them all alike. "Detail" is the writer's own word."""
    names = [cell.strip(" *_\x01") for cell in header.removeprefix("|").removesuffix("|").split("|")][1:]
    names = ["" if _SOURCE_COLUMN.fullmatch(name) else name for name in names]
    named = [name for name in names if name]
    if not 2 <= len(named) <= _MAX_COLUMNS or max([len(name) for name in named]) > _MAX_HEADER_CHARS:
        return []
    return names if all(cues.is_quoted(name) for name in named) else []


def spread_row(
    text: str, start: int, end: int, tokens: Tokens, first: i64, headers: list[Tokens]
) -> list[int]:
    """Rewrite the last tokens, which are a row's, as a claim for each cell. Returns the token where each starts."""
    bars = [at for at in range(start + 1, end) if text[at] == "|"]
    bars = bars if text[end - 1] == "|" else [*bars, end]
    edges = [_first_from(tokens, first, bar) - first for bar in bars]
    if len(bars) != len(headers) + 1 or not 0 < edges[0] <= _MAX_LABEL_TOKENS or edges[0] == edges[-1]:
        return []
    row = tokens.cut_from(first)
    cuts: list[int] = []
    for number, header in enumerate(headers):
        low, high = edges[number], edges[number + 1]
        if low < high:
            cuts.append(tokens.count())
            _borrow(tokens, header, header.count(), row, low, 0)
            if high - low == 1 and row.traits[low] & traits.NUMBER:  # as prose has it: "40 seats"
                tokens.add_from(row, low, high)
                _borrow(tokens, row, edges[0], row, low, traits.CAPITAL)
            else:
                _borrow(tokens, row, edges[0], row, low, traits.CAPITAL)
                tokens.add_from(row, low, high)
    return cuts


def _borrow(tokens: Tokens, lender: Tokens, count: i64, row: Tokens, cell: i64, without: i64) -> None:
    """Add the lender's first tokens, in the place of a cell's first."""
    for token in range(count):
        kind = i64(lender.traits[token]) & ~(traits.CLAUSE_START | without)
        tokens.add(lender.terms[token], kind, i64(row.starts[cell]), i64(row.ends[cell]))


def _first_from(tokens: Tokens, token: i64, offset: int) -> int:
    while token < tokens.count() and i64(tokens.starts[token]) < offset:
        token += 1
    return token
