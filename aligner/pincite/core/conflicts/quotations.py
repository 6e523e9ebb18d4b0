"""Finds a quotation that the sources do not have word for word."""

import re
from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE, count_below
from pincite.core.base.terms import REST_OF_WORD
from pincite.core.conflicts.dispute import Dispute
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.search.index import SourceIndex
from pincite.core.text import traits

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
_MIN_TOKENS: Final = 3  # fewer are as often a term or irony
_MAX_PLACES: Final = 2000


def misquote(survey: Survey) -> Dispute | None:
    claim = survey.claim
    start = max(0, i64(claim.starts[0]) - 2)
    text = claim.answer[start : i64(claim.ends[claim.length() - 1]) + 4]
    if '"' not in text and "'" not in text and text.isascii():
        return None
    for found in _QUOTATION.finditer(text):
        low, high = start + found.start(), start + found.end()
        first, end = count_below(claim.starts, low), count_below(claim.starts, high)
        if first < end and claim.traits[first] & traits.DETERMINER:  # often taken in by mistake
            first, low = first + 1, i64(claim.ends[first])
        words = claim.words_between(first, end)
        is_asked = words & ~claim.asked == 0 or (claim.answer[high - 2] == "?" and words & claim.asked != 0)
        if end - first >= _MIN_TOKENS and not is_asked and not _is_verbatim(survey, low, high):
            return _nearest_wording(survey, first, end)
    return None


def _is_verbatim(survey: Survey, low: i64, high: i64) -> bool:
    claim = survey.claim
    for edit in [*_EDIT.finditer(claim.answer, low, high), None]:
        first = count_below(claim.starts, low)
        end = count_below(claim.starts, high if edit is None else edit.start())
        if not _occurs(survey, first, end):
            return False
        low = high if edit is None else edit.end()
    return True


def _occurs(survey: Survey, first: i64, end: i64) -> bool:
    """Looks wherever the rarest of these tokens stands. In doubt, they occur."""
    claim, index = survey.claim, survey.ranked[0].index
    rarest = _rarest_word(claim, index, first, end)
    if rarest == NONE or index.occurrences(i64(claim.slots[rarest])) > _MAX_PLACES:
        return True
    slot = i64(claim.slots[rarest])
    for at in range(index.offsets[slot], index.offsets[slot + 1]):
        sentence, there = index.postings[at] >> 32, index.postings[at] & 0xFFFFFFFF
        if (
            survey.scope.holds(sentence)
            and _agree(claim.terms, rarest, end, index.terms, there, 1)
            and _agree(claim.terms, rarest, first - 1, index.terms, there, -1)
        ):
            return True
    return False


def _rarest_word(claim: Claim, index: SourceIndex, first: i64, end: i64) -> i64:
    rarest: i64 = NONE
    for token in range(first, end):
        if claim.word_at[token] != NONE and (
            rarest == NONE
            or index.occurrences(i64(claim.slots[token])) < index.occurrences(i64(claim.slots[rarest]))
        ):
            rarest = token
    return rarest


def _agree(ours: vec[i64], token: i64, stop: i64, theirs: vec[i64], there: i64, step: i64) -> bool:
    while token != stop:
        while 0 <= there < len(theirs) and theirs[there] == REST_OF_WORD:
            there += step
        if not 0 <= there < len(theirs) or ours[token] != theirs[there]:
            return False
        token, there = token + step, there + step
    return True


def _nearest_wording(survey: Survey, first: i64, end: i64) -> Dispute | None:
    """Words that no passage comes near may be an example or a title, and are left to the scorer."""
    claim = survey.claim
    words = claim.words_between(first, end)
    nearest = survey.ranked[0]
    for match in survey.passages():
        if bits.count(match.covered & words) > bits.count(nearest.covered & words):
            nearest = match
    is_rewritten = 2 * bits.count(nearest.covered & words) >= bits.count(words)
    is_replaced = bits.count(nearest.covered & ~words) >= max(2, bits.count(claim.all & ~words) - 1)
    if traits.count(claim.traits[first:end], traits.FRAGMENT) or not (is_rewritten or is_replaced):
        return None
    low, high = _place_of(nearest, first, end)
    return Dispute(nearest, [Conflict("misquote", first, end - 1, low, high)], [])


def _place_of(match: Match, first: i64, end: i64) -> tuple[i64, i64]:
    """The passage's tokens that stand where the quotation does, or else all of them."""
    low: i64 = len(match.terms)
    high: i64 = NONE
    for token in range(first, end):
        there = match.pairs[token]
        if there != UNPAIRED:
            start, stop = match.tokens_of(match.sentence_of(there))
            low = min(low, max(start, there - (token - first)))
            high = max(high, min(stop - 1, there + (end - 1 - token)))
    return (i64(0), i64(len(match.terms) - 1)) if high == NONE else (low, high)
