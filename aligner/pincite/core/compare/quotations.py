"""Words in quotation marks must stand in the source word for word."""

import re
from typing import Final

from mypy_extensions import i64

from pincite.core.base.indexes import NONE, count_below
from pincite.core.base.int_table import code_set
from pincite.core.base.terms import REST_OF_WORD
from pincite.core.compare.difference import QUOTATION, Comparison
from pincite.core.statements.run import Run
from pincite.core.text import traits
from pincite.core.text.chars import code_at

# It starts with the mark and then looks back, which is searched for many times faster.
_QUOTATION: Final = re.compile(
    r"""["“„«'‘] (?<!\w.) (?:
        (?<=") (?=\S) [^"\n]{8,1500} "
        | (?<=[“„«]) [^“”«»\n]{8,1500} [”“»]
        | (?<=['‘]) (?=[^\W\d]) (?: [^'‘’\n] | (?<=\w)['’](?=\w) ){8,1500}+ ['’]
    )""",
    re.VERBOSE,
)
# What a quoter may do: leave words out, or put in their own.
_EDIT: Final = re.compile(r"\.\s?\.\s?\.|…|\w*\[[^\]]{0,80}\]\w*")
_OPENING_MARKS: Final = code_set("\"“„«'‘")
_MIN_TOKENS: Final = 3  # fewer are as often a term or irony


def may_quote(claim: Run) -> bool:
    """Whether a mark that opens a quotation stands before one of its words."""
    done = max(0, i64(claim.starts[claim.own]) - 2)
    for token in range(claim.own, claim.length()):
        for at in range(done, i64(claim.starts[token])):
            code = code_at(claim.text, at)
            if code != 32 and _OPENING_MARKS.has(code):
                return True
        done = i64(claim.ends[token])
    return False


def compare_quotations(comparison: Comparison) -> None:
    claim = comparison.claim
    start = max(0, i64(claim.starts[claim.own]) - 2)
    if not may_quote(claim):
        return
    text = claim.text[start : i64(claim.ends[claim.length() - 1]) + 4]
    for found in _QUOTATION.finditer(text):
        low, high = start + found.start(), start + found.end()
        first, end = count_below(claim.starts, low), count_below(claim.starts, high)
        if claim.has(first, traits.DETERMINER):  # often taken in by mistake
            first, low = first + 1, i64(claim.ends[first])
        if end - first >= _MIN_TOKENS and not _is_verbatim(comparison, low, high):
            left, right = comparison.anchor_from(first, 1), comparison.anchor_from(end - 1, -1)
            places = sorted(
                [int(comparison.match.pairs[token]) for token in (left, right) if first <= token < end]
            )
            theirs = places or [NONE]
            comparison.add(QUOTATION, "misquote", first, end - 1, theirs[0], theirs[-1])


def _is_verbatim(comparison: Comparison, low: i64, high: i64) -> bool:
    claim = comparison.claim
    for edit in [*_EDIT.finditer(claim.text, low, high), None]:
        first = count_below(claim.starts, low)
        end = count_below(claim.starts, high if edit is None else edit.start())
        if first < end and not any(
            _stands_at(claim, first, end, comparison.source, there)
            for there in range(comparison.source.length())
        ):
            return False
        low = high if edit is None else edit.end()
    return True


def _stands_at(claim: Run, first: i64, end: i64, source: Run, there: i64) -> bool:
    for token in range(first, end):
        while source.term_at(there) == REST_OF_WORD:
            there += 1
        if source.term_at(there) != claim.terms[token]:
            return False
        there += 1
    return True
