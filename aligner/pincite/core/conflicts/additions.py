"""Small words that a claim adds to its evidence and that change what it says: a "not" or an "only"."""

from typing import Final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.conflicts.dispute import Dispute
from pincite.core.conflicts.polarity import claim_polarity, keeps_the_exception, passage_polarity
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.search.claim import Claim
from pincite.core.text import traits
from pincite.core.text.language import terms_of
from pincite.core.text.negation import NEGATED, PLAIN, is_condition, is_exception, phrase_start

_STATED_WORDS: Final = 2
_RESTRICTIONS: Final = terms_of("only solely exclusively")
_LIMITS: Final = _RESTRICTIONS.joined(terms_of("just limited alone sole"))


def added_negation(survey: Survey) -> Dispute | None:
    """A negation over words that the passages plainly state, where none of them denies anything of the kind."""
    claim, support = survey.claim, survey.support
    if not claim.has_negation or _imply_a_negation(support):
        return None
    polarity = claim_polarity(support[0])
    for token in range(claim.length()):
        if claim.traits[token] & traits.NEGATION and _is_asserted(claim, token):
            scope = _scope(claim, token, polarity)
            found = _stated_plainly(support, survey.passages(), scope, token) if len(scope) else None
            if found is not None:
                return found
    return None


def _stated_plainly(
    support: list[Match], passages: list[Match], scope: vec[i64], negation: i64
) -> Dispute | None:
    for match in passages:
        theirs = passage_polarity(match)
        for token in _paired(match, scope):
            if theirs[match.pairs[token]] != PLAIN:
                return None
    for match in support:
        stated = _paired(match, scope)
        if _is_enough(match, stated, scope):
            there = match.pairs[stated[0]]
            first = min(negation, phrase_start(match.claim.traits, stated[0]))
            conflict = Conflict(
                "negation_mismatch", first, stated[0], phrase_start(match.traits, there), there
            )
            return Dispute(match, [conflict], [])
    return None


def _scope(claim: Claim, negation: i64, polarity: vec[i32]) -> vec[i64]:
    """The content words under a negation."""
    words = vec[i64]()
    for token in range(negation + 1, claim.length()):
        if polarity[token] < NEGATED:
            break
        if claim.word_at[token] != NONE:
            words = append(words, token)
    return words


def _paired(match: Match, tokens: vec[i64]) -> vec[i64]:
    return vec[i64]([token for token in tokens if match.pairs[token] != UNPAIRED])


def _is_enough(match: Match, stated: vec[i64], scope: vec[i64]) -> bool:
    if len(stated) == 0:
        return False
    if stated[0] != scope[0]:  # the negated word itself may be the opposite of the passage's
        return len(stated) >= _STATED_WORDS and 2 * len(stated) >= len(scope)
    return len(stated) >= _STATED_WORDS or not match.has_negation()


def _is_asserted(claim: Claim, negation: i64) -> bool:
    """Not so in "if there is no window", and "not for any other purpose" may stand for "only for this one"."""
    if claim.traits[negation] & traits.LOCAL:
        return True
    for token in range(negation + 1, claim.length()):
        if is_exception(claim.terms, claim.traits, token):
            return False
    for token in range(negation, -1, -1):
        if claim.traits[token] & (traits.CLAUSE_START | traits.CONJUNCTION):
            return not is_condition(claim.terms[token])
    return True


def _imply_a_negation(support: list[Match]) -> bool:
    for match in support:
        if match.implies_negation or keeps_the_exception(match):
            return True
        for there in range(len(match.traits)):
            if match.traits[there] & traits.IMPLIES_NOT and match.partners[there] == UNPAIRED:
                return True
    return False


def added_restriction(passages: list[Match]) -> i64:
    """The "only" of a claim whose other words are all in the best passage, if no passage restricts; else NONE."""
    best = passages[0]
    claim = best.claim
    for token in range(claim.length()):
        if claim.terms[token] in _RESTRICTIONS:
            others = best.lacking() & ~claim.words_between(token, token + 1)
            if others or claim.has_negation or _counts_a_figure(claim, token) or _restrict(passages):
                return NONE
            return token
    return NONE


def _counts_a_figure(claim: Claim, token: i64) -> bool:
    """ "Only $5" is emphasis."""
    return token + 1 < claim.length() and claim.traits[token + 1] & traits.FIGURE != 0


def _restrict(passages: list[Match]) -> bool:
    for match in passages:
        for there in range(len(match.terms)):
            if match.traits[there] & (traits.EXCEPTION | traits.NEGATION) or match.terms[there] in _LIMITS:
                return True
    return False
