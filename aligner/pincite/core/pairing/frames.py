"""What stands in a passage where a claim has a word that the passage lacks."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i64

from pincite.core.base.indexes import NONE
from pincite.core.pairing.match import Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.prefilter import are_related
from pincite.core.text import traits

_REACH: Final = 3


def anchor(match: Match, token: i64, step: i64) -> i64:
    """The nearest paired claim token on one side (`step` is -1 or 1), or NONE."""
    for distance in range(1, _REACH + 1):
        other = token + step * distance
        if 0 <= other < len(match.pairs) and match.pairs[other] != UNPAIRED:
            return other
    return NONE


def rivals(match: Match, token: i64) -> vec[i64]:
    """The unpaired source tokens next to where the token's paired neighbours went, nearest first."""
    return _add_rivals(match, token, 1, _add_rivals(match, token, -1, vec[i64](capacity=2 * (_REACH + 2))))


def _add_rivals(match: Match, token: i64, step: i64, found: vec[i64]) -> vec[i64]:
    neighbour = anchor(match, token, step)
    if neighbour == NONE:
        return found
    start, end = match.tokens_of(match.sentence_of(match.pairs[neighbour]))
    for distance in range(1, step * (neighbour - token) + 3):
        there = match.pairs[neighbour] - step * distance
        if not start <= there < end or match.partners[there] != UNPAIRED:
            break
        found = append(found, there)
    return found


def is_enclosed(match: Match, token: i64) -> bool:
    """Whether the frame closes on both sides: each has a paired token or the claim's edge, and they fit the passage."""
    left, right = anchor(match, token, -1), anchor(match, token, 1)
    if left == NONE:
        return right != NONE and token < _REACH
    if right == NONE:
        return token >= len(match.pairs) - _REACH
    return 1 < match.pairs[right] - match.pairs[left] <= right - left + 2


def is_in_step(match: Match, first: i64, last: i64) -> bool:
    """Whether a run of unpaired tokens has a paired token right beside it at each end, or the claim's edge."""
    pairs = match.pairs
    left = pairs[first - 1] if first > 0 else i64(NONE)
    right = pairs[last + 1] if last + 1 < len(pairs) else i64(NONE)
    if left == NONE or right == NONE:
        return left != right
    return 1 < right - left <= last - first + 3


def is_compact(match: Match) -> bool:
    """Whether the claim and the passage say the same in about as many words, in whatever order."""
    low: i64 = len(match.terms)
    high: i64 = 0
    for token in match.claim.words:
        if match.pairs[token] != UNPAIRED:
            low, high = min(low, match.pairs[token]), max(high, match.pairs[token])
    return (
        2 * (high - low) <= 3 * match.claim.length() + 4
        and match.claim.share(match.covered | match.context) >= 0.8
    )


def is_foreign_word(match: Match, there: i64) -> bool:
    """Whether a source token is a content word that the claim does not use anywhere."""
    if not traits.is_content(i64(match.traits[there])):
        return False
    claim = match.claim
    for token in range(claim.length()):
        # Words that only start alike share a slot too.
        if claim.slots[token] == match.slots[there] and are_related(claim.terms[token], match.terms[there]):
            return False
    return True
