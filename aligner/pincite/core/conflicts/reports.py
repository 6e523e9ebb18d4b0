"""Finds a claim that gives as fact what, in its passage, a party only alleges, argues or expects."""

from typing import Final

from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.terms import root_of
from pincite.core.conflicts.dispute import Dispute, in_every_passage
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.statement import Statement
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import Language, term_of, terms_of
from pincite.core.text.wordings import Wordings

# These need no "that" after them.
_ALLEGING: Final = Wordings(
    "allege, allegedly, purportedly, supposedly, accuse, contend, suspected of, according to the claimant,"
    " according to the plaintiff, according to the defendant, according to the complaint,"
    " according to the lawsuit, according to the indictment, according to prosecutors"
)
_WILL: Final[i64] = term_of("will")
_THAT: Final[i64] = term_of("that")
_TO: Final[i64] = term_of("to")
_BE: Final[i64] = term_of("be")
_WEIGHING: Final = terms_of("consider explore")
_MIN_WORDS: Final = 2
_REACH: Final = 4
_PLAN_REACH: Final = 7  # "expects the group's operating margin to"


def reported_as_fact(survey: Survey) -> Dispute | None:
    return in_every_passage(survey, _reported_in, survey.claim.word_count() // 3)


def _reported_in(statement: Statement) -> Conflict | None:
    match = statement.match
    for there in range(statement.start, statement.end - 1):
        if match.partners[there] == UNPAIRED:
            conflict = _alleged(statement, there) or _planned(statement, there)
            if conflict is not None and not keeps_its_distance(match):
                return None if _names_the_speaker(statement, there) else conflict
    return None


def _alleged(statement: Statement, there: i64) -> Conflict | None:
    match = statement.match
    length = _ALLEGING.length_at(match.terms, there)
    if length:
        is_an_epithet = there > 0 and match.traits[there - 1] & traits.DETERMINER != 0  # "the accused"
        length = 0 if is_an_epithet else length
    elif match.terms[there + 1] == _THAT and match.language.hearsay.has(match.terms[there]):
        is_a_noun = there + 2 == statement.end or match.traits[there + 2] & (traits.AUXILIARY | traits.MODAL)
        length = 0 if is_a_noun else 2  # "claims that are late"
    if not length:
        return None
    reported = bits.count(statement.words_in(there + length, statement.end))
    is_near = statement.words_in(there + length, min(there + length + _REACH, statement.end)) != 0
    if reported < _MIN_WORDS or 2 * reported < bits.count(statement.words) or not is_near:
        return None
    return Conflict("not_asserted", 0, match.claim.length() - 1, there, there + length - 1)


def _planned(statement: Statement, there: i64) -> Conflict | None:
    """The passage has "is expected to open", and the claim has "opened" or "will open"."""
    match = statement.match
    verb = _verb_planned(statement, there)
    token = UNPAIRED if verb == NONE else match.partners[verb]
    if token == UNPAIRED or match.claim.word_at[token] == NONE:
        return None
    is_foretold = match.language.forecasts.has(match.terms[there]) and _WILL in match.claim.terms[:token]
    return (
        Conflict("not_asserted", token, token, there, verb)
        if is_foretold or _is_past(match, token, verb)
        else None
    )


def _verb_planned(statement: Statement, there: i64) -> i64:
    match = statement.match
    term = match.terms[there]
    is_forecast = match.language.forecasts.has(term)
    if not is_forecast and not match.language.plans.has(term):
        is_weighed = match.traits[there] & traits.FUNCTION == 0 and term in _WEIGHING
        return there + 1 if is_weighed and match.spelling(there + 1, there + 1).endswith("ing") else NONE
    for link in range(there + 1, min(there + 1 + (_PLAN_REACH if is_forecast else 1), statement.end - 1)):
        if match.terms[link] == _TO or (is_forecast and match.terms[link] == _WILL):
            if match.terms[link] == _TO and match.partners[link] != UNPAIRED:
                return NONE
            return link + 2 if match.terms[link + 1] == _BE and link + 2 < statement.end else link + 1
        if match.traits[link] & (traits.CLAUSE_START | traits.AUXILIARY):
            break
    return NONE


def _is_past(match: Match, token: i64, there: i64) -> bool:
    claim = match.claim
    if traits.count(claim.traits[:token], traits.MODAL) or (token > 0 and claim.terms[token - 1] == _BE):
        return False
    ours = claim.spelling(token, token).lower()
    if ours == match.spelling(there, there).lower():
        return token > 0 and claim.spelling(token - 1, token - 1).lower() in ("was", "were", "been")
    return not ours.endswith(("s", "ing")) and claim.terms[token] == match.terms[there]


def _names_the_speaker(statement: Statement, there: i64) -> bool:
    """In "the union's view is that" an unknown word stands for the verb of saying."""
    match = statement.match
    is_asked = match.claim.question.has(root_of(match.terms[there]))
    length = _ALLEGING.length_at(match.terms, there)
    speaker = statement.words_in(max(0, there - 2), there + length)
    return is_asked or (match.lacking() != 0 and speaker != 0)


def keeps_its_distance(match: Match) -> bool:
    """Whether the claim, or the line that leads to it, attributes or hedges too, in whatever words."""
    for terms in (match.claim.terms, match.claim.lead):
        for term in terms:
            if takes_no_stand(match.language, term):
                return True
    return False


def takes_no_stand(language: Language, term: i64) -> bool:
    is_a_report = language.hearsay.has(term) or language.reservations.has(term)
    return is_a_report or language.plans.has(term) or language.forecasts.has(term)
