"""The two hot loops, Smith-Waterman and top-k. `engine/plain_loops.py` has their plain versions."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core.base import bits

MISMATCH: Final = -1
GAP: Final = -1
UNPAIRED: Final = -1


def align(query: vec[i32], rewards: vec[i32], target: vec[i32]) -> tuple[i64, vec[i64]]:
    """The best local alignment's score, and for each query token its target token or UNPAIRED.

    Among equal scores, the one that ends first in the query and then in the target wins.
    """
    skipped, end = _shared_range(query, target)
    target = target[skipped:end]
    first_row, end_row = _shared_range(target, query)
    width = len(target) + 1
    scores = vec[i32]([0] * ((end_row + 1) * width))
    best: i32 = 0
    best_row: i64 = 0
    for row in range(first_row, end_row):
        highest = _fill_row(scores, row * width, query[row], rewards[row], target)
        if highest > best:
            best, best_row = highest, row + 1
    column: i64 = 0
    while scores[best_row * width + column] != best:
        column += 1
    return i64(best), _trace_back(scores, best_row, column, query, rewards, target, skipped)


def _shared_range(one: vec[i32], other: vec[i32]) -> tuple[i64, i64]:
    """Of `other`. An alignment starts and ends at a token that both have."""
    marks: i64 = 0
    for slot in one:
        marks |= _mark(slot)
    first, end = i64(0), len(other)
    while first < end and not (marks & _mark(other[first]) and other[first] in one):
        first += 1
    while first < end and not (marks & _mark(other[end - 1]) and other[end - 1] in one):
        end -= 1
    return first, end


def _mark(slot: i32) -> i64:
    return bits.bit(min(i64(slot) & 63, bits.MAX_WORDS))


def _fill_row(scores: vec[i32], above: i64, wanted: i32, reward: i32, target: vec[i32]) -> i32:
    width = len(target) + 1
    diagonal: i32 = 0
    left: i32 = 0
    highest: i32 = 0
    for column in range(1, width):
        up = scores[above + column]
        step: i32 = reward if target[column - 1] == wanted else i32(MISMATCH)
        left = max(max(max(diagonal + step, 0), up + GAP), left + GAP)
        scores[above + width + column] = left
        highest = max(highest, left)
        diagonal = up
    return highest


def _trace_back(
    scores: vec[i32],
    row: i64,
    column: i64,
    query: vec[i32],
    rewards: vec[i32],
    target: vec[i32],
    skipped: i64,
) -> vec[i64]:
    width = len(target) + 1
    pairs = vec[i64]([UNPAIRED] * len(query))
    while scores[row * width + column] > 0:
        here = scores[row * width + column]
        equal = query[row - 1] == target[column - 1]
        step: i32 = rewards[row - 1] if equal else i32(MISMATCH)
        if here == scores[(row - 1) * width + column - 1] + step:
            row, column = row - 1, column - 1
            if equal:
                pairs[row] = skipped + column
        elif here == scores[(row - 1) * width + column] + GAP:
            row -= 1
        else:
            column -= 1
    return pairs


def top_k(scores: vec[i64], ties: vec[i64], k: i64) -> vec[i64]:
    """The positions of the k highest scores, best first; then the lower `ties` value, then the lower position."""
    best = vec[i64](capacity=k)
    for candidate in range(len(scores)):
        place = len(best)
        while place > 0 and _outranks(scores, ties, candidate, best[place - 1]):
            place -= 1
        if place < k:
            if len(best) < k:
                best = append(best, candidate)
            for moved in range(len(best) - 1, place, -1):
                best[moved] = best[moved - 1]
            best[place] = candidate
    return best


def _outranks(scores: vec[i64], ties: vec[i64], one: i64, other: i64) -> bool:
    return scores[one] > scores[other] or (scores[one] == scores[other] and ties[one] < ties[other])
