"""Decides which conflicts settle a verdict. The tighter the frame around a difference, the more it says."""

import re
from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import is_time
from pincite.core.conflicts.polarity import keeps_the_exception, unpaired_exceptions
from pincite.core.pairing.frames import is_compact, is_in_step
from pincite.core.pairing.match import Conflict, Match
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of

_TIGHT_ALIGNMENT: Final = 0.6
_VERBATIM_ALIGNMENT: Final = 0.75
_ONLY: Final[i64] = term_of("only")
_OPENS_A_PREDICATE: Final = traits.AUXILIARY | traits.MODAL | traits.NEGATION
_ASIDE: Final = re.compile(r"\([^()]{20,300}\)")
FLIPS: Final = ("negation_mismatch", "opposite_word")
FIGURE_CODES: Final = ("number_mismatch", "date_mismatch", "time_mismatch", "code_mismatch")


def mark_firm(match: Match, found: i64, phrased: i64) -> None:
    disputed: i64 = 0
    for conflict in match.conflicts:
        disputed |= words_of(match, conflict)
    unexplained = bits.count(match.lacking() & ~disputed)
    for conflict in match.conflicts:
        is_turned = conflict.code in FLIPS and _is_turned_round(match)
        conflict.firm = not is_turned and _is_firm(match, conflict, unexplained, found, phrased)


def _is_turned_round(match: Match) -> bool:
    """Whether one side may say from the other end, as "unpaid unless approved", what the other says with "only"."""
    claim = match.claim
    if (_ONLY in claim.terms) == (_ONLY in match.terms):
        return False
    ours = unpaired_exceptions(claim.terms, claim.traits, match.pairs)
    theirs = unpaired_exceptions(match.terms, match.traits, match.partners)
    return bool(ours and theirs) or sum(conflict.code in FLIPS for conflict in match.conflicts) == 2


def words_of(match: Match, conflict: Conflict) -> i64:
    return match.claim.words_between(conflict.first, conflict.last + 1)


def _is_firm(match: Match, conflict: Conflict, unexplained: i64, found: i64, phrased: i64) -> bool:
    code = conflict.code
    own = words_of(match, conflict) & ~match.covered
    nearly_whole = unexplained <= match.claim.word_count() // 6
    tight = match.alignment >= _TIGHT_ALIGNMENT or is_compact(match)
    if code in FIGURE_CODES:
        figures = own & (match.claim.figures | match.claim.common)
        return nearly_whole or (not figures & (phrased if tight else found) and _are_alike(match, conflict))
    if code == "name_mismatch":
        if unexplained == 0 and _is_plain_swap(match, conflict):
            return not may_abbreviate(match, conflict)
        return (
            not own & found and own & match.claim.names != 0 and tight and not may_abbreviate(match, conflict)
        )
    if code == "word_substituted":
        return (
            unexplained == 0
            and is_verbatim(match)
            and _is_plain_swap(match, conflict)
            and _changes_meaning(match, conflict)
        )
    if code == "negation_mismatch":
        is_close = tight or (unexplained == 0 and _is_one_clause_with_an_aside(match))
        return (
            ((is_close and _is_anchored(match, conflict.last)) or _shares_the_subject(match, conflict))
            and not keeps_the_exception(match)
            and (match.alignment >= _VERBATIM_ALIGNMENT or not _has_exception(match))
        )
    if code == "modal_mismatch":
        return nearly_whole and tight and is_in_step(match, conflict.first, conflict.last)
    if match.language.parties.has(match.claim.terms[conflict.first]) and conflict.first == conflict.last:
        has_both = match.terms[conflict.source_first] in match.claim.terms  # then who acts decides
        return (tight or nearly_whole) and is_in_step(match, conflict.first, conflict.last) and not has_both
    return tight or nearly_whole


def _is_one_clause_with_an_aside(match: Match) -> bool:
    """Whether the claim copies its passage, but leaves out what stands there in brackets."""
    paired = match.paired_words()
    return (
        breaks(match) == 1
        and paired == sorted(paired)
        and _ASIDE.search(match.spelling(paired[0], paired[-1])) is not None
    )


def _are_alike(match: Match, conflict: Conflict) -> bool:
    return is_time(match.claim.terms[conflict.first]) == is_time(match.terms[conflict.source_first])


def _is_plain_swap(match: Match, conflict: Conflict) -> bool:
    """Whether the word lies in a short run of unpaired tokens, in a sentence that is otherwise the source's."""
    pairs = match.pairs
    first = last = conflict.first
    while first > 0 and pairs[first - 1] == UNPAIRED:
        first -= 1
    while last + 1 < len(pairs) and pairs[last + 1] == UNPAIRED:
        last += 1
    return last - first < 4 and is_in_step(match, first, last) and breaks(match) <= 1 + len(pairs) // 20


def is_verbatim(match: Match) -> bool:
    """Whether the claim copies the passage in order, function words too, but for one or two words."""
    unpaired: i64 = 0
    for token in range(match.claim.length()):
        unpaired += match.pairs[token] == UNPAIRED and not match.claim.traits[token] & traits.FRAMING
    # A word of two characters is three overlapping fragments.
    return unpaired <= (4 if traits.count(match.claim.traits, traits.FRAGMENT) else 2) and breaks(match) == 0


def breaks(match: Match) -> i64:
    """How often the paired tokens jump, by more than a substitution would make them."""
    jumps: i64 = 0
    previous: i64 = NONE
    for token in range(len(match.pairs)):
        if match.pairs[token] != UNPAIRED:
            if previous != NONE:
                jumps += not -1 <= match.pairs[token] - match.pairs[previous] - (token - previous) <= 1
            previous = token
    return jumps


def _changes_meaning(match: Match, conflict: Conflict) -> bool:
    """Everyday words stand for one another too often, and so do "topstitch" and "top stitch"."""
    ours, theirs = i64(match.claim.traits[conflict.first]), i64(match.traits[conflict.source_first])
    if ours & theirs & traits.COMMON or theirs & (traits.NUMBER | traits.UNIT):
        return False
    if match.claim.is_borrowed(conflict.first):
        return False
    # Few synonyms of other languages are known, so there only a noun counts.
    if match.language.is_continental and not _follows_an_article(match, conflict.first):
        return False
    one, other = _spellings(match, conflict)
    return not (one.startswith(other) or other.startswith(one))


def _follows_an_article(match: Match, token: i64) -> bool:
    return token > 0 and match.claim.traits[token - 1] & traits.DETERMINER != 0


def may_abbreviate(match: Match, conflict: Conflict) -> bool:
    """ISU for Illinois State, or Yemen for Yemeni."""
    one, other = _spellings(match, conflict)
    in_capitals = (
        match.claim.traits[conflict.first] ^ match.traits[conflict.source_first]
    ) & traits.ALL_CAPS != 0
    return (in_capitals and one[0] == other[0] and min(len(one), len(other)) <= 4) or (
        min(len(one), len(other)) > 1 and (one.startswith(other) or other.startswith(one))
    )


def _spellings(match: Match, conflict: Conflict) -> tuple[str, str]:
    ours = match.claim.spelling(conflict.first, conflict.last)
    theirs = match.spelling(conflict.source_first, conflict.source_last)
    return ours.casefold().removesuffix("'s").removesuffix("’s"), theirs.casefold().removesuffix(
        "'s"
    ).removesuffix("’s")


def _is_anchored(match: Match, token: i64) -> bool:
    """Whether a neighbouring word of the claim stands near this one in the passage too."""
    claim = match.claim
    if claim.word_count() == 1:
        return True
    for other in claim.words:
        there = match.pairs[other]
        if (
            other != token
            and -4 <= other - token <= 4
            and there != UNPAIRED
            and -6 <= there - match.pairs[token] <= 6
        ):
            return True
    return False


def _shares_the_subject(match: Match, conflict: Conflict) -> bool:
    """The "may not smoke" of "guests may cook, but may not smoke" is about the guests too."""
    there, subject = conflict.source_first, match.pairs[match.claim.words[0]]
    if there == 0 or match.lacking() or not match.traits[there] & _OPENS_A_PREDICATE:
        return False
    start, _ = match.tokens_of(match.sentence_of(there))
    is_joined = match.traits[there - 1] & (traits.COORDINATOR | traits.CONJUNCTION) != 0
    return is_joined and subject >= start and traits.count_content(match.traits, start, subject) == 0


def _has_exception(match: Match) -> bool:
    claim = match.claim
    return bool(
        unpaired_exceptions(match.terms, match.traits, match.partners)
        or unpaired_exceptions(claim.terms, claim.traits, match.pairs)
    )
