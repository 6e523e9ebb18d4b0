"""Finds a contradiction inside a copied phrase, however freely the rest of its sentence is put."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.firmness import may_abbreviate
from pincite.core.conflicts.polarity import (
    claim_polarity,
    implies_not,
    keeps_the_exception,
    passage_polarity,
    unpaired_exceptions,
)
from pincite.core.conflicts.quantities import differing_figures
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.series import is_meant
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.negation import NEGATED, PLAIN, phrase_start

_WIDEST_GAP: Final = 3
_FRAME_WORDS: Final = 2  # content words that the two sides of a gap hold between them
_FRAME_TOKENS: Final = 4


@final
class Gap:
    """Where a copied phrase differs: the tokens `start:end` of the claim, and `low:high` of the passage."""

    def __init__(self, start: i64, end: i64, low: i64, high: i64) -> None:
        self.start = start
        self.end = end
        self.low = low
        self.high = high


def phrase_dispute(survey: Survey) -> Dispute | None:
    passages = survey.passages()
    for match in survey.support:
        conflict = _phrase_conflict(match, passages)
        if conflict is not None:
            return Dispute(match, [conflict], [])
    return None


def _phrase_conflict(match: Match, others: list[Match]) -> Conflict | None:
    """The first such contradiction, unless one of the other passages has the phrase as the claim does."""
    for token in range(match.claim.length() - 1):
        there = match.pairs[token]
        if there == UNPAIRED or _agree(match, token + 1, there + 1):
            continue
        gap = _gap_after(match, token, there)
        if gap is None:
            continue
        conflict = _conflict_in(match, gap)
        if conflict is not None and not _is_written_so(others, gap):
            return conflict
    return None


def _agree(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    if not (0 <= token < claim.length() and 0 <= there < len(match.slots)):
        return False
    return claim.slots[token] == match.slots[there]


def _run(match: Match, token: i64, there: i64, step: i64) -> i64:
    """How many tokens agree from here on, in one direction."""
    length: i64 = 0
    while _agree(match, token + step * length, there + step * length):
        length += 1
    return length


def _gap_after(match: Match, token: i64, there: i64) -> Gap | None:
    """The gap after which claim and passage agree again: one token for another, or else the narrowest."""
    gap = _framed(match, token + 1, token + 2, there + 1, there + 2)
    if gap is not None:
        return gap
    for width in range(1, 2 * _WIDEST_GAP + 1):
        for ours in range(max(0, width - _WIDEST_GAP), min(width, _WIDEST_GAP) + 1):
            gap = _framed(match, token + 1, token + 1 + ours, there + 1, there + 1 + width - ours)
            if gap is not None:
                return gap
    return None


def _framed(match: Match, start: i64, end: i64, low: i64, high: i64) -> Gap | None:
    if not _agree(match, end, high):
        return None
    before, after = _run(match, start - 1, low - 1, -1), _run(match, end, high, 1)
    kinds = match.claim.traits
    needed = _FRAME_TOKENS - (kinds[start] & traits.NUMBER != 0)  # a figure has no synonyms
    words = traits.count_content(kinds, start - before, start) + traits.count_content(kinds, end, end + after)
    return Gap(start, end, low, high) if before + after >= needed and words >= _FRAME_WORDS else None


def _conflict_in(match: Match, gap: Gap) -> Conflict | None:
    ours, theirs = match.claim.traits, match.traits
    if traits.count(theirs[gap.low : gap.high + 1], traits.AFTER_BREAK):
        return None
    if traits.count(ours[gap.start : gap.end], traits.NEGATION) or traits.count(
        theirs[gap.low : gap.high], traits.NEGATION
    ):
        return _negation(match, gap)
    if (
        gap.start == gap.end
        or gap.low == gap.high
        or _is_reordered(match, gap)
        or _goes_on_elsewhere(match, gap)
        or _has_another_subject(match, gap)
    ):
        return None
    if gap.end - gap.start == 1 == gap.high - gap.low:
        conflict = differing_figures(match, gap.start, gap.low) or _opposite(match, gap.start, gap.low)
        if conflict is not None:
            return conflict
    return _other_name(match, gap)


def _negation(match: Match, gap: Gap) -> Conflict | None:
    claim = match.claim
    if traits.count_content(claim.traits, gap.start, gap.end) or traits.count_content(
        match.traits, gap.low, gap.high
    ):
        return None
    head = gap.end
    while _agree(match, head, gap.high + head - gap.end) and claim.word_at[head] == NONE:
        head += 1
    there = gap.high + head - gap.end
    if not _agree(match, head, there) or _has_exception(match, gap) or keeps_the_exception(match):
        return None
    ours, theirs = claim_polarity(match)[head], passage_polarity(match)[there]
    if min(ours, theirs) != PLAIN or max(ours, theirs) < NEGATED:
        return None
    if implies_not(match, head, there, ours == PLAIN):
        return None
    first, source_first = phrase_start(claim.traits, head), phrase_start(match.traits, there)
    return Conflict("negation_mismatch", first, head, source_first, there)


def _has_exception(match: Match, gap: Gap) -> bool:
    """ "Shall not use it except for the purpose" says the same as "shall only use it for the purpose"."""
    claim = match.claim
    for token in unpaired_exceptions(claim.terms, claim.traits, match.pairs):
        is_the_negation = gap.start <= token < gap.end and claim.traits[token] & traits.NEGATION != 0
        if not is_the_negation:
            return True
    start, end = match.tokens_of(match.sentence_of(gap.high))
    for there in unpaired_exceptions(match.terms, match.traits, match.partners):
        is_the_negation = gap.low <= there < gap.high and match.traits[there] & traits.NEGATION != 0
        if start <= there < end and not is_the_negation:
            return True
    return False


def _opposite(match: Match, token: i64, there: i64) -> Conflict | None:
    claim = match.claim
    if not match.language.are_opposite(claim.terms[token], match.terms[there]):
        return None
    if claim.traits[token] & (traits.MODAL | traits.DETERMINER):
        return None  # "some" follows from "all", and "may" from "must"
    if claim_polarity(match)[token] != PLAIN or passage_polarity(match)[there] != PLAIN:
        return None
    return Conflict("opposite_word", token, token, there, there)


def _other_name(match: Match, gap: Gap) -> Conflict | None:
    if not _are_names(match.claim.traits, gap.start, gap.end) or not _are_names(
        match.traits, gap.low, gap.high
    ):
        return None
    conflict = Conflict("name_mismatch", gap.start, gap.end - 1, gap.low, gap.high - 1)
    return None if may_abbreviate(match, conflict) else conflict


def _is_reordered(match: Match, gap: Gap) -> bool:
    """Whether the claim has the passage's words in another place, as a list in another order does."""
    for there in range(gap.low, gap.high):
        if traits.is_content(i64(match.traits[there])) and match.slots[there] in match.claim.slots:
            return True
    return False


def _goes_on_elsewhere(match: Match, gap: Gap) -> bool:
    """The claim "was 15% in 2024" takes the second half of "was 12% in 2023 and 15% in 2024"."""
    there = match.pairs[gap.start]
    if there == UNPAIRED or match.sentence_of(there) != match.sentence_of(gap.low):
        return False
    between = match.traits[min(there, gap.low) : max(there, gap.low)]
    joints = traits.count(between, traits.COORDINATOR)
    is_listed = joints > 0 and traits.count(between, traits.FIGURE) + joints == len(between)  # "respectively"
    if is_listed or is_meant(match, there, gap.low):
        return True
    return _run(match, gap.start, there, 1) > gap.end - gap.start + _run(match, gap.end, gap.high, 1)


def _has_another_subject(match: Match, gap: Gap) -> bool:
    """ "The notice period is" and "the trial period is" end alike, and are about two things."""
    before = _run(match, gap.start - 1, gap.low - 1, -1)
    token, there = gap.start - before - 1, gap.low - before - 1
    if min(token, there) < 0 or traits.count_content(match.claim.traits, token + 1, gap.start) != 1:
        return False
    is_modified = traits.count_content(match.claim.traits, token, token + 2) == 2
    return is_modified and traits.is_content(i64(match.traits[there]))


def _is_written_so(passages: list[Match], gap: Gap) -> bool:
    for passage in passages:
        for there in range(len(passage.slots)):
            if _run(passage, gap.start - 1, there, 1) >= gap.end - gap.start + 2:
                return True
    return False


def _are_names(kinds: vec[i32], start: i64, end: i64) -> bool:
    for token in range(start, end):
        if not traits.is_name(i64(kinds[token])):
            return False
    return True
