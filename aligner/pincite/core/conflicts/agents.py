"""Finds a claim that gives one party the duty, right or deed that its passage gives to another."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base import bits
from pincite.core.base.indexes import NONE
from pincite.core.base.int_table import ABSENT
from pincite.core.conflicts.dispute import Dispute
from pincite.core.pairing.aliases import EVERY_PARTY, definition_at
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.statement import Statement, main_statement
from pincite.core.pairing.survey import Survey
from pincite.core.reading.definitions import head_of
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import term_of, terms_of

_EVERYONE: Final = -2
_BY: Final[i64] = term_of("by")
_IT: Final[i64] = term_of("it")
_THE: Final[i64] = term_of("the")
_BE: Final = terms_of("be is are was were been being")
# These only say that the verb after them is a duty or a right.
_LIGHT: Final = terms_of(
    "responsible responsibility required obliged obligated obligation duty need entitled allowed permitted"
    " job task right able free agree undertake solely hereby promptly"
)
_MIN_WORDS: Final = 2


@final
class Agent:
    """Who acts: the tokens `first:end`, the term that stands for that party, and the token of the verb."""

    def __init__(self, first: i64, end: i64, party: i64, verb: i64) -> None:
        self.first = first
        self.end = end
        self.party = party
        self.verb = verb


def wrong_party(survey: Survey) -> Dispute | None:
    claim = survey.claim
    ours = _agent(survey.ranked[0], claim.terms, claim.traits, 0, claim.length())
    if ours is None:
        return None
    deed = claim.all & ~claim.words_between(ours.first, ours.end) & ~_light_words(survey)
    found: Dispute | None = None
    other_party: i64 = NONE
    for match in survey.ranked:
        statement = main_statement(match, deed)
        if bits.count(deed) < _MIN_WORDS or bits.count(deed & ~statement.words) > bits.count(deed) // 5:
            continue
        theirs = _agent(match, match.terms, match.traits, statement.start, statement.end)
        if theirs is None or not _are_rivals(survey, statement, ours, theirs):
            return None
        if ours.party == _EVERYONE and other_party not in (NONE, theirs.party):
            return None  # each has a clause of its own
        if found is None:
            code = (
                "swapped_parties"
                if ours.party in match.terms[statement.start : statement.end]
                else "name_mismatch"
            )
            found = Dispute(
                match, [Conflict(code, ours.first, ours.end - 1, theirs.first, theirs.end - 1)], []
            )
            other_party = theirs.party
    return found


def _light_words(survey: Survey) -> i64:
    claim = survey.claim
    words: i64 = 0
    for word in range(claim.word_count()):
        if claim.terms[claim.words[word]] in _LIGHT:
            words |= bits.bit(word)
    return words


def _are_rivals(survey: Survey, statement: Statement, ours: Agent, theirs: Agent) -> bool:
    """Both do the same, and the sources themselves treat them as two."""
    match = statement.match
    if theirs.party in (ours.party, _EVERYONE) or match.traits[theirs.verb] & traits.SYMMETRIC:
        return False
    parties = match.language.parties
    if parties.get(ours.party) == parties.get(theirs.party) != ABSENT:
        return False
    if match.partners[theirs.verb] == UNPAIRED and not _is_a_further_deed(statement, ours, theirs):
        return False
    if match.claim.has_negation != (
        traits.count(match.traits[statement.start : statement.end], traits.NEGATION) > 0
    ):
        return False
    if not (_is_known(match, ours) and _is_known(match, theirs)):
        return _acts_next_door(statement, ours)
    if ours.party == _EVERYONE or match.language.are_opposite(ours.party, theirs.party):
        return True
    return survey.exact & match.claim.words_between(ours.first, ours.end) != 0


def _is_a_further_deed(statement: Statement, ours: Agent, theirs: Agent) -> bool:
    """In "shall keep the records and shall bear the cost" the second verb has the subject of the first."""
    match = statement.match
    verb = match.pairs[ours.verb]
    if not theirs.end <= theirs.verb < verb < statement.end:
        return False
    for there in range(theirs.verb, verb):
        if match.traits[there] & traits.CONJUNCTION or match.terms[there] == ours.party:
            return False
    link = verb - 1 - i64(match.traits[verb - 1] & traits.MODAL != 0)
    return match.traits[link] & traits.COORDINATOR != 0


def _is_known(match: Match, agent: Agent) -> bool:
    if agent.party == _EVERYONE or match.language.parties.has(agent.party):
        return True
    return any(definition.head == agent.party for definition in match.index.definitions())


def _acts_next_door(statement: Statement, ours: Agent) -> bool:
    """ "The nurse" and "the pharmacist" are two if each has a deed of its own, side by side."""
    match = statement.match
    there = match.pairs[ours.first]
    if there < 1 or statement.start <= there < statement.end or match.terms[there - 1] != _THE:
        return False
    opens = match.traits[there - 1] & traits.AFTER_BREAK or (
        there > 1 and match.traits[there - 2] & traits.COORDINATOR
    )
    return bool(opens) and match.lacking() == 0


def _agent(match: Match, terms: vec[i64], kinds: vec[i32], start: i64, end: i64) -> Agent | None:
    return _after_by(match, terms, kinds, start, end) or _subject(match, terms, kinds, start, end)


def _after_by(match: Match, terms: vec[i64], kinds: vec[i32], start: i64, end: i64) -> Agent | None:
    verb: i64 = NONE
    for token in range(start + 1, end - 1):
        if kinds[token] & traits.CONJUNCTION or (verb != NONE and kinds[token] & traits.CLAUSE_START):
            break
        if terms[token] == _BY and verb != NONE:
            agent = _party_at(match, terms, kinds, token + 1, end, verb)
            if agent is not None:
                return agent
        elif terms[token - 1] in _BE and traits.is_content(i64(kinds[token])) and terms[token] not in _LIGHT:
            verb = token
    return None


def _subject(match: Match, terms: vec[i64], kinds: vec[i32], start: i64, end: i64) -> Agent | None:
    """At the start, or after an opening phrase."""
    for first in range(start, end - 2):
        is_cleft = (
            first == start + 2 and terms[start] == _IT and terms[start + 1] in _BE
        )  # "it is the Tenant's duty"
        is_opening = (
            first == start
            or is_cleft
            or (kinds[first] & traits.AFTER_PAUSE) | (kinds[first - 1] & traits.NUMBER) != 0
        )
        agent = _party_at(match, terms, kinds, first, end, NONE) if is_opening else None
        if agent is not None:
            agent.verb = _active_verb(terms, kinds, agent.end, end)
            return None if agent.verb == NONE else agent
        if kinds[first] & traits.MODAL:
            break
    return None


def _active_verb(terms: vec[i64], kinds: vec[i32], start: i64, end: i64) -> i64:
    is_passive = False
    for token in range(start, end):
        if terms[token] in _LIGHT:
            is_passive = False
        elif traits.is_content(i64(kinds[token])):
            return NONE if is_passive or kinds[token - 1] & traits.DETERMINER else token
        elif kinds[token] & (traits.CLAUSE_START | traits.CONJUNCTION):
            break
        else:
            is_passive = is_passive or terms[token] in _BE
    return NONE


def _party_at(
    match: Match, terms: vec[i64], kinds: vec[i32], first: i64, end: i64, verb: i64
) -> Agent | None:
    """A role such as "the Tenant", or a name that the sources define as one."""
    if EVERY_PARTY.length_at(terms, first):
        return Agent(first, first + 2, _EVERYONE, verb)
    first += terms[first] == _THE
    if first >= end or not traits.is_content(i64(kinds[first])):
        return None
    stop = first + 1
    while stop < end and kinds[stop] & traits.CAPITAL and not kinds[stop] & traits.CLAUSE_START:
        stop += 1
    if stop < end and kinds[stop] & traits.COORDINATOR:
        return None
    party = terms[head_of(terms, first, stop)]
    definition = definition_at(match, terms, first) if kinds[first] & traits.CAPITAL else None
    if definition is not None:
        return Agent(first, stop, definition.head, verb)
    is_definite = (
        first > 0 and terms[first - 1] == _THE and not kinds[first] & (traits.FIGURE | traits.COMMON)
    )
    return Agent(first, stop, party, verb) if is_definite or match.language.parties.has(party) else None
