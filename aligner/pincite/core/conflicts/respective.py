"""Finds a figure that is given to the wrong member of a list, where one side says "respectively"."""

from librt.vecs import vec
from mypy_extensions import i64

from pincite.core.base import bits
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.quantities import extent
from pincite.core.lookup.figure_clauses import clause_of
from pincite.core.lookup.mentions import parts_of
from pincite.core.lookup.respective import RESPECTIVELY, Item, ListReader
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.claim import Claim


def crossed_respectively(survey: Survey) -> Dispute | None:
    claim = survey.claim
    unknown = bits.count(claim.all & ~survey.found & ~claim.asked)
    if not claim.figures or claim.has_negation or unknown > claim.word_count() // 6:
        return None
    for match in survey.support:
        if RESPECTIVELY in claim.terms or RESPECTIVELY in match.terms:
            conflict = _crossing(match)
            if conflict is not None:
                return Dispute(match, [conflict], [])
    return None


def _crossing(match: Match) -> Conflict | None:
    claim = match.claim
    ours = ListReader(match.language, claim.terms, claim.traits, 0, claim.length()).read()
    for sentence in range(match.first_sentence, match.last_sentence + 1):
        start, end = match.tokens_of(sentence)
        theirs = ListReader(match.language, match.terms, match.traits, start, end).read()
        conflict = _against_a_list(match, ours, theirs) if theirs else _against_prose(match, ours, sentence)
        if conflict is not None:
            return conflict
    return None


def _against_a_list(match: Match, ours: list[Item], theirs: list[Item]) -> Conflict | None:
    claim = match.claim
    for item in theirs:
        token = match.partners[item.figure.token]
        meant = None if token < 0 else _meant(theirs, item, _said_of(claim, token, ours, theirs))
        if meant is not None:
            first, last = extent(claim.traits, token)
            return Conflict("number_mismatch", first, last, meant.figure.first, meant.figure.last)
    return None


def _against_prose(match: Match, ours: list[Item], sentence: i64) -> Conflict | None:
    start, end = match.tokens_of(sentence)
    for item in ours:
        there = match.pairs[item.figure.token]
        if start <= there < end:
            low, high = clause_of(match.index, sentence, match.origin + there)
            meant = _meant(ours, item, _listed(match.index.terms[low:high]))
            if meant is not None:
                first, last = extent(match.traits, there)
                return Conflict("number_mismatch", meant.figure.first, meant.figure.last, first, last)
    return None


def _said_of(claim: Claim, token: i64, ours: list[Item], theirs: list[Item]) -> list[int]:
    """The terms of the claim that say what this figure belongs to."""
    for item in ours:
        if item.figure.token == token:
            return item.name
    if sum(item.term in claim.terms for item in theirs) < 2:
        return _listed(claim.terms)
    part = parts_of(claim)[token]
    return [int(claim.terms[claim.words[word]]) for word in range(claim.word_count()) if bits.has(part, word)]


def _meant(items: list[Item], item: Item, words: list[int]) -> Item | None:
    """The one other item that these words name, if they have neither its figure nor this item's key."""
    named = [each for each in items if each.key in words]
    is_crossed = len(named) == 1 and named[0].term != item.term and named[0].term not in words
    return named[0] if is_crossed else None


def _listed(terms: vec[i64]) -> list[int]:
    return [int(term) for term in terms]
