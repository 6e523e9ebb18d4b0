"""Decides which token of a passage stands for which token of a claim."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.options import Options
from pincite.core.pairing.match import Match
from pincite.core.pairing.series import is_meant
from pincite.core.search.alignment import UNPAIRED, align
from pincite.core.search.prefilter import are_related
from pincite.core.text import traits

_NEAR: Final = 4
_FRAME_ALIGNMENT: Final = 0.45  # below this, too little is in order to say where a word belongs


def pair_tokens(match: Match, options: Options) -> None:
    """Pair what stands in the same order by Smith-Waterman, then what has been moved."""
    claim = match.claim
    plain = options.loops
    if plain is None:
        score, ordered = align(claim.slots, claim.rewards, match.slots)
    else:
        score, ordered = plain.align(claim.slots, claim.rewards, match.slots)
    match.alignment = float(score) / float(claim.full_reward())
    match.pairs = vec[i64]([UNPAIRED] * claim.length())
    for token in range(claim.length()):
        there = ordered[token]
        if there != UNPAIRED and _can_pair(match, token, there) and not _is_displaced(match, token, there):
            match.pair(token, there)
    for token in claim.words:
        if match.pairs[token] == UNPAIRED:
            _pair_moved_phrase(match, token)
    _pair_along_diagonals(match)


def _can_pair(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    if not (0 <= token < claim.length() and 0 <= there < len(match.slots)):
        return False
    if claim.slots[token] != match.slots[there]:
        return False
    if match.pairs[token] != UNPAIRED or match.partners[there] != UNPAIRED:
        return False
    term, other = claim.terms[token], match.terms[there]
    return term == other or (are_related(term, other) and not match.language.are_opposite(term, other))


def _pair_moved_phrase(match: Match, token: i64) -> None:
    """Pair a word where the longest run of free tokens around it agrees."""
    slots, slot = match.slots, match.claim.slots[token]
    best: i64 = NONE
    best_back: i64 = 0
    best_length: i64 = 0
    for there in range(len(slots)):
        if slots[there] == slot and _can_pair(match, token, there):
            back: i64 = 0
            while _can_pair(match, token - back - 1, there - back - 1):
                back += 1
            length = back + 1
            while _can_pair(match, token - back + length, there - back + length):
                length += 1
            if length > best_length:
                best, best_back, best_length = there, back, length
    if best == NONE or (best_length == 1 and _strays(match, best)) or _is_displaced(match, token, best):
        return
    for step in range(best_length):
        match.pair(token - best_back + step, best - best_back + step)


def _is_displaced(match: Match, token: i64, there: i64) -> bool:
    """Whether a name or figure occurs far off, while another one stands in its place in the aligned frame."""
    kind = _party_kind(i64(match.claim.traits[token]))
    place = _expected_place(match, token) if kind and match.alignment >= _FRAME_ALIGNMENT else i64(NONE)
    if place == NONE or not _party_kind(i64(match.traits[place])) & kind:
        return False
    if match.sentence_of(place) != match.sentence_of(there):
        return True
    if -_NEAR <= there - place <= _NEAR or is_meant(match, there, place):
        return False
    for between in range(min(place, there), max(place, there)):
        if traits.is_content(i64(match.traits[between])) and not _party_kind(i64(match.traits[between])):
            return True
    return False  # only a list in another order


def _party_kind(kind: i64) -> i64:
    if kind & traits.FIGURE:
        return kind & traits.FIGURE
    return kind & traits.CAPITAL if traits.is_content(kind) and not kind & traits.COMMON else i64(0)


def _expected_place(match: Match, token: i64) -> i64:
    """The free source token that two paired neighbours in a row point to, or NONE."""
    pairs = match.pairs
    for side in range(2):
        step: i64 = 2 * side - 1
        near = token + step
        if 0 <= near < len(pairs) and pairs[near] == UNPAIRED and _party_kind(i64(match.claim.traits[near])):
            near += step  # the other half of a name
        far = near + step
        if 0 <= far < len(pairs) and pairs[near] != UNPAIRED and pairs[far] == pairs[near] + step:
            place = pairs[near] + token - near
            if 0 <= place < len(match.partners) and match.partners[place] == UNPAIRED:
                return place
    return NONE


def _pair_along_diagonals(match: Match) -> None:
    """Pair function words that stand just where their neighbours lead one to expect, so that frames close."""
    pairs = match.pairs
    for token in range(len(pairs)):
        if pairs[token] != UNPAIRED or match.claim.word_at[token] != NONE:
            continue
        for other in range(max(0, token - 2), min(len(pairs), token + 3)):
            if pairs[other] != UNPAIRED and _can_pair(match, token, pairs[other] + token - other):
                match.pair(token, pairs[other] + token - other)


def _strays(match: Match, there: i64) -> bool:
    """Whether a lone word lies in a sentence that the claim does not otherwise draw on, as in a list of near twins."""
    if match.first_sentence == match.last_sentence:
        return False
    start, end = match.tokens_of(match.sentence_of(there))
    for other in range(start, end):
        if match.partners[other] != UNPAIRED:
            return False
    return 10 * bits.count(match.covered) >= 7 * match.claim.word_count()
