"""Finds the few words that weaken a statement, such as "up to" and "in part", where a claim leaves them out."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.pairing.statement import Statement
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.comparators import comparator_of
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.wordings import Wordings

_EVERY: Final = terms_of("all every any")
_EFFORTS: Final = Wordings("efforts to, endeavours to, endeavors to")
_TRYING: Final = Wordings(
    "effort, endeavour, endeavor, try, attempt, aim, seek, strive, target, goal, should"
)
_LIMITING: Final = Wordings(
    "up to, cap, limit, maximum, max, most, much as, many as, long as, high as, within, may, can, could"
)
_IN_PART: Final = Wordings("in part")
_PARTLY: Final = terms_of("part partly partial partially some")
_UP: Final[i64] = term_of("up")
_OR: Final[i64] = term_of("or")
_WHICHEVER: Final[i64] = term_of("whichever")


def qualifier_end(statement: Statement, there: i64) -> i64:
    """Of a qualifier that starts at this token of the passage, and that the claim leaves out; else NONE."""
    match = statement.match
    if _IN_PART.length_at(match.terms, there):
        is_dropped = _closes_the_claim(statement, there) and not _PARTLY.occur_in(match.claim.terms)
        return there + 2 if is_dropped else NONE
    if match.terms[there] == _OR and _WHICHEVER in match.terms[there : statement.end]:
        return statement.end if _keeps_one_limit_of_two(statement, there) else NONE
    if match.terms[there] == _UP:
        return _ceiling_end(statement, there)
    return (
        there + 2
        if _promises_the_result(statement, there) or _narrows_a_universal(statement, there)
        else NONE
    )


def _promises_the_result(statement: Statement, there: i64) -> bool:
    """The passage has "shall use reasonable efforts to" before the claim's verb."""
    match = statement.match
    if not _EFFORTS.length_at(match.terms, there) or there + 2 >= statement.end:
        return False
    is_a_duty = traits.count(match.traits[max(0, there - 6) : there], traits.MODAL) > 0
    is_promised = 2 * bits.count(statement.words_in(there + 2, statement.end)) >= bits.count(statement.words)
    return is_a_duty and is_promised and not _TRYING.occur_in(match.claim.terms)


def _ceiling_end(statement: Statement, there: i64) -> i64:
    """Of an "up to" with its figure, which the claim gives as exact; else NONE."""
    match = statement.match
    claim = match.claim
    if _LIMITING.occur_in(claim.terms) or _LIMITING.occur_in(claim.lead):
        return NONE
    for number in range(there + 2, min(there + 4, statement.end)):
        token = match.partners[number]
        if token != UNPAIRED and match.traits[number] & traits.NUMBER:
            is_bound = comparator_of(match.language, match.terms, match.traits, number) == there
            is_exact = comparator_of(match.language, claim.terms, claim.traits, token) == NONE
            return number + 1 if is_bound and is_exact else NONE
    return NONE


def _narrows_a_universal(statement: Statement, there: i64) -> bool:
    """The passage has "salaried staff", and the claim "all staff"."""
    match = statement.match
    noun = match.partners[there + 1]
    if noun < 1 or match.claim.terms[noun - 1] not in _EVERY or match.claim.has_negation:
        return False
    is_modifier = traits.is_content(i64(match.traits[there])) and not match.traits[there] & traits.FIGURE
    if (
        not is_modifier
        or match.traits[there + 1] & traits.CLAUSE_START
        or match.lacking() & ~match.claim.common
    ):
        return False
    return not any(
        match.terms[other] in _EVERY and match.partners[other] in (UNPAIRED, noun - 1)
        for other in range(statement.start, statement.end)
    )


def _closes_the_claim(statement: Statement, there: i64) -> bool:
    """Whether two tokens follow a word of the claim and end a clause: not "due in part to" or "or in part"."""
    match, after = statement.match, there + 2
    is_last = after >= statement.end or match.traits[after] & (traits.CLAUSE_START | traits.COORDINATOR) != 0
    return is_last and _follows_a_word_of_the_claim(statement, there)


def _keeps_one_limit_of_two(statement: Statement, there: i64) -> bool:
    """The claim ends before the "or" of "two years or 500 hours, whichever comes first"."""
    ends_here = _follows_a_word_of_the_claim(statement, there)
    is_hedged = _LIMITING.occur_in(statement.match.claim.terms)
    return ends_here and not is_hedged and not statement.words_in(there, statement.end)


def _follows_a_word_of_the_claim(statement: Statement, there: i64) -> bool:
    return there > statement.start and statement.words_in(there - 1, there) != 0
