"""Finds a claim that says of an excepted thing what its passage says of all the others."""

from mypy_extensions import i64

from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.polarity import claim_polarity, passage_polarity
from pincite.core.pairing.excepted import Excepted, find_excepted, said_of_the_rest
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.negation import NEGATED, PLAIN


def ignored_exception(survey: Survey) -> Dispute | None:
    match = survey.closest()
    has_an_opposite = match.implies_negation and not match.claim.has_negation
    excepted = None if match.lacking() or has_an_opposite else find_excepted(match)
    if excepted is None or not _repeats(match, excepted):
        return None
    conflict = Conflict("negation_mismatch", 0, match.claim.length() - 1, excepted.opener, excepted.last)
    return Dispute(match, [conflict], [])


def _repeats(match: Match, excepted: Excepted) -> bool:
    """Whether the claim has all that is said of the rest, as negated or as plain, and turns no word round."""
    claim, words = match.claim, said_of_the_rest(match, excepted)
    if not words or any(match.partners[there] == UNPAIRED for there in words):
        return False
    for token in range(claim.length()):
        if match.pairs[token] == UNPAIRED and _has_a_rival(match, token):
            return False
    of_claim, of_passage = claim_polarity(match), passage_polarity(match)
    ours = max([int(of_claim[match.partners[there]]) for there in words])
    is_denied = traits.count(match.traits[excepted.start : excepted.opener], traits.NEGATION) > 0
    theirs = NEGATED if is_denied else max([int(of_passage[there]) for there in words])
    return ours == theirs == PLAIN or min(ours, theirs) >= NEGATED


def _has_a_rival(match: Match, token: i64) -> bool:
    """As "against" has in "voted for": another preposition follows the same word."""
    there = match.pairs[token - 1] + 1 if token else i64(0)
    if not 0 < there < len(match.terms) or match.partners[there] != UNPAIRED:
        return False
    return _is_a_preposition(i64(match.claim.traits[token])) and _is_a_preposition(i64(match.traits[there]))


def _is_a_preposition(kind: i64) -> bool:
    other_classes = traits.DETERMINER | traits.PRONOUN | traits.AUXILIARY | traits.MODAL | traits.EXCEPTION
    return kind & (traits.FUNCTION | other_classes) == traits.FUNCTION
