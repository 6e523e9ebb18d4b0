"""Finds a claim that leaves out the condition, exception or qualifier under which its passage holds."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import root_of
from pincite.core.conflicts.dispute import Dispute, in_every_passage
from pincite.core.conflicts.qualifiers import qualifier_end
from pincite.core.pairing.match import Conflict
from pincite.core.pairing.statement import Statement
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of
from pincite.core.text.wordings import Wordings

_CONDITIONS: Final = Wordings(
    "provided, subject to, so long as, as long as, on condition, on the condition, conditional on,"
    " conditional upon, contingent on, contingent upon, unless, except, save where, save for,"
    " only if, only when, only where, only after, only with, only upon, only once, only to the extent,"
    " in the event, if"
)
# These set a condition only for a right or a duty, and the prepositions only before a permission.
_CIRCUMSTANCES: Final = Wordings("when, where, with, without, upon, only in, only for, only during")
_CASES: Final = terms_of("when where")
_PERMISSIONS: Final = Wordings("consent, approval, permission, authorization, authorisation")
_ENTITLING: Final = Wordings(
    "may, shall, entitled, eligible, allowed, permitted, are covered, is covered,"
    " payable, reimbursed, refunded, waived, liable"
)
_UNIVERSAL: Final = Wordings("all, any, every, always, never, regardless")
_BOILERPLATE: Final = Wordings(
    "otherwise, foregoing, the terms, the provisions, except as, if any, if applicable, herein,"
    " if you want, if you like, if you prefer, if you wish, if desired"
)
_NO_CONDITION_AFTER: Final = terms_of("even as see ask check know wonder determine unclear sure")
# With one of these, a claim may well put the condition in its own words.
_QUALIFYING: Final = Wordings(
    "if, when, where, whenever, unless, except, provided, subject to, long as, only, with, without, upon, after,"
    " once, until, who, in case, in the event, depend, condition, conditional, certain, some, sometimes,"
    " generally, usually, typically, normally, ordinarily, default, principle, apart from, other than"
)
_CAN: Final[i64] = term_of("can")
_MAY: Final[i64] = term_of("may")
_IF: Final[i64] = term_of("if")
_AVAILABLE: Final[i64] = term_of("available")
_ONLY: Final[i64] = term_of("only")
_PROVIDED: Final[i64] = term_of("provided")
_THAT: Final[i64] = term_of("that")
_MAX_ASIDE: Final = 8  # tokens


def dropped_condition(survey: Survey) -> Dispute | None:
    return in_every_passage(survey, _dropped_from, (survey.claim.word_count() + 1) // 6)


def _dropped_from(statement: Statement) -> Conflict | None:
    match = statement.match
    claim = match.claim
    if statement.spread() > 2 * claim.length() + _MAX_ASIDE:
        return None
    for there in range(statement.start, statement.end - 1):
        if match.partners[there] == UNPAIRED:
            end = _condition_end(statement, there)
            if end == NONE:
                end = qualifier_end(statement, there)
            if end != NONE:
                return Conflict("condition_dropped", 0, claim.length() - 1, there, end - 1)
    return None


def _condition_end(statement: Statement, there: i64) -> i64:
    """Of a condition that starts here, and that neither the claim nor the rest of the answer has; else NONE."""
    match = statement.match
    length = _CONDITIONS.length_at(match.terms, there)
    if not length and not _CIRCUMSTANCES.length_at(match.terms, there):
        return NONE
    end = there + max(1, length) + 1
    while end < statement.end and not match.traits[end] & traits.CLAUSE_START:
        end += 1
    end = min(end, statement.end)
    if not (_sets_a_condition(statement, there) if length else _is_a_precondition(statement, there, end)):
        return NONE
    if _points_elsewhere(statement, there, end):
        return NONE
    taken = bits.count(statement.words_in(there, end))
    if taken > _adds(statement, _UNIVERSAL) or not _governs(statement, there, end):
        return NONE
    is_kept = (
        _adds(statement, _QUALIFYING)
        or _QUALIFYING.occur_in(match.claim.lead)
        or _is_said_elsewhere(statement, there + length, end)
    )
    return NONE if is_kept else end


def _points_elsewhere(statement: Statement, start: i64, end: i64) -> bool:
    """ "Subject to clause 9" and "unless otherwise agreed" stand before half of a contract, and say nothing."""
    match = statement.match
    return traits.count(match.traits[start:end], traits.REFERENCE) > 0 or _BOILERPLATE.occur_in(
        match.terms[start:end]
    )


def _sets_a_condition(statement: Statement, there: i64) -> bool:
    match = statement.match
    if match.terms[there] == _PROVIDED:
        opens_a_clause = match.terms[there + 1] == _THAT or match.traits[there] & traits.CLAUSE_START != 0
        return opens_a_clause and match.spelling(there, there).lower() == "provided"
    if match.terms[there] != _IF:
        return True
    is_a_question = there > 0 and match.terms[there - 1] in _NO_CONDITION_AFTER
    return not is_a_question and not _is_advice(statement)


def _is_advice(statement: Statement) -> bool:
    """In "if it is dry, add water" the reader chooses."""
    match = statement.match
    ours, theirs = match.claim.traits, match.traits[statement.start : statement.end]
    has_a_subject = (
        ours[0] & traits.DETERMINER != 0 or traits.count(ours, traits.MODAL | traits.AUXILIARY) > 0
    )
    return not has_a_subject or (
        traits.count(theirs, traits.PRONOUN) > 0 and not traits.count(theirs, traits.MODAL)
    )


def _is_a_precondition(statement: Statement, there: i64, end: i64) -> bool:
    match = statement.match
    if match.terms[there] == _ONLY:
        is_offered = _AVAILABLE in match.claim.terms or _ENTITLING.occur_in(match.claim.terms)
        return is_offered and there > 0 and statement.words_in(there - 1, there) != 0
    # "Can" mostly says what is possible. It gives a right where the passage has "may".
    rewords_may = _CAN in match.claim.terms and _MAY in match.terms[statement.start : statement.end]
    if not rewords_may and not _ENTITLING.occur_in(match.claim.terms):
        return False
    return match.terms[there] in _CASES or _PERMISSIONS.occur_in(match.terms[there:end])


def _governs(statement: Statement, start: i64, end: i64) -> bool:
    """Whether the condition stands near what the claim takes, with no other verb phrase between them."""
    match = statement.match
    there = start - 1
    if not statement.words_in(
        max(statement.start, start - 2 * _MAX_ASIDE), min(end + _MAX_ASIDE, statement.end)
    ):
        return False
    while there >= statement.start and not statement.words_in(there, there + 1):
        if match.traits[there] & (traits.MODAL | traits.AUXILIARY | traits.CONJUNCTION):
            return match.traits[there] & traits.CONJUNCTION != 0 and there == start - 1
        there -= 1
    return there >= statement.start or end < statement.end


def _adds(statement: Statement, wordings: Wordings) -> bool:
    """Whether the claim has one of these, and the passage does not."""
    match = statement.match
    claim = match.claim
    for token in range(claim.length()):
        if match.pairs[token] == UNPAIRED and wordings.length_at(claim.terms, token):
            return True
    return False


def _is_said_elsewhere(statement: Statement, start: i64, end: i64) -> bool:
    """Whether the answer or the question has half of the words that are the condition's own."""
    match = statement.match
    own: i64 = 0
    said: i64 = 0
    for there in range(start, end):
        kind = i64(match.traits[there])
        if (
            traits.is_content(kind)
            and not kind & traits.CAPITAL
            and match.slots[there] not in match.claim.slots
        ):
            own += 1
            said += match.slots[there] != NONE or match.claim.question.has(root_of(match.terms[there]))
    return own > 0 and 2 * said >= own
