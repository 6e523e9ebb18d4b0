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
    "allege, allegedly, purportedly, supposedly, accuse, contend, suspected of, would have held, would hold"
)
_ACCORDING: Final[i64] = term_of("according")
_PARTISANS: Final = terms_of(
    "claimant plaintiff defendant appellant respondent complaint lawsuit indictment prosecutor prosecution"
    " dissent projection outlook"
)
_WAS: Final = terms_of("was were")
_HAS: Final = terms_of("has have had")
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
            conflict = _alleged(statement, there) or _planned(statement, there) or _foreseen(statement, there)
            if conflict is not None and not keeps_its_distance(match):
                return None if _names_the_speaker(statement, there) else conflict
    return None


def _alleged(statement: Statement, there: i64) -> Conflict | None:
    match = statement.match
    length = _attribution_length(match, there)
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


def _attribution_length(match: Match, there: i64) -> i64:
    """Of "allegedly", or of an "according to" that names a side in a dispute, or a forecast."""
    if match.terms[there] != _ACCORDING:
        return _ALLEGING.length_at(match.terms, there)
    for last in range(there + 2, min(there + _PLAN_REACH, len(match.terms))):
        if match.traits[last] & traits.CLAUSE_START:
            break
        term = match.terms[last]
        if term in _PARTISANS or match.language.forecasts.has(term) or match.language.hearsay.has(term):
            return last + 1 - there
    return 0


def _planned(statement: Statement, there: i64) -> Conflict | None:
    """The passage has "is expected to open", and the claim has "opened" or "will open"."""
    match = statement.match
    verb = _verb_planned(statement, there)
    if verb == NONE:
        return _planned_as_a_noun(statement, there)
    token = match.partners[verb]
    if token == UNPAIRED or match.claim.word_at[token] == NONE:
        return None
    is_foretold = match.language.forecasts.has(match.terms[there]) and _WILL in match.claim.terms[:token]
    return (
        Conflict("not_asserted", token, token, there, verb)
        if is_foretold or _is_past(match, token, verb)
        else None
    )


def _foreseen(statement: Statement, there: i64) -> Conflict | None:
    """The passage has "expects sales of 5 million", and the claim "sales were 5 million"."""
    match = statement.match
    if not match.language.forecasts.has(match.terms[there]) or there == statement.start:
        return None
    is_a_verb = not match.traits[there - 1] & traits.DETERMINER and match.terms[there + 1] != _TO
    if not is_a_verb or not statement.words_in(there + 1, min(there + _REACH, statement.end)):
        return None
    claim, foreseen = match.claim, statement.words_in(there + 1, statement.end)
    has_happened = any(
        claim.terms[at] in _WAS and match.pairs[at] == UNPAIRED for at in range(claim.length())
    )
    if not has_happened or not foreseen & claim.figures or statement.words & ~foreseen & ~claim.names:
        return None
    return Conflict("not_asserted", 0, claim.length() - 1, there, there)


def _planned_as_a_noun(statement: Statement, there: i64) -> Conflict | None:
    """The passage has "is considering a sale" or "the proposed merger", and the claim "has sold" or "merged"."""
    match, term = statement.match, statement.match.terms[there]
    if not traits.is_content(i64(match.traits[there])) or not (
        term in _WEIGHING or match.language.plans.has(term)
    ):
        return None
    noun = min(there + 1 + i64(match.traits[there + 1] & traits.DETERMINER != 0), statement.end - 1)
    claim, token = match.claim, match.partners[noun]
    if token < 1 or claim.terms[token] == match.terms[noun] or traits.count(claim.traits, traits.MODAL):
        return None
    is_done = claim.terms[token - 1] in _HAS or claim.spelling(token, token).endswith("ed")
    return Conflict("not_asserted", token, token, there, noun) if is_done else None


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
    length = _attribution_length(match, there)
    speaker = statement.words_in(max(0, there - 2), there + length)
    return is_asked or (match.lacking() != 0 and speaker != 0)


def keeps_its_distance(match: Match) -> bool:
    """Whether the claim, or the line that leads to it, attributes or hedges too, in whatever words."""
    claim, language = match.claim, match.language
    for token in range(claim.length()):
        if takes_no_stand(language, claim.terms[token]) and not _is_a_copied_noun(match, token):
            return True
    return any(takes_no_stand(language, term) for term in claim.lead)


def _is_a_copied_noun(match: Match, token: i64) -> bool:
    """ "The annual plan" and "the claim" hedge nothing."""
    claim = match.claim
    if token == 0 or match.pairs[token] == UNPAIRED or claim.word_at[token] == NONE:
        return False
    leads_on = token + 1 < claim.length() and claim.terms[token + 1] in (_TO, _THAT)
    return not leads_on and (
        claim.traits[token - 1] & traits.DETERMINER != 0 or match.language.plans.has(claim.terms[token])
    )


def takes_no_stand(language: Language, term: i64) -> bool:
    is_a_report = language.hearsay.has(term) or language.reservations.has(term)
    return is_a_report or language.plans.has(term) or language.forecasts.has(term)
