"""Whether a claim and its passage disagree on what is negated."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i32, i64

from pincite.core.base.indexes import NONE
from pincite.core.pairing.excepted import find_excepted
from pincite.core.pairing.match import Conflict, Match
from pincite.core.pairing.survey import Survey
from pincite.core.search.alignment import UNPAIRED
from pincite.core.text import traits
from pincite.core.text.language import terms_of
from pincite.core.text.negation import (
    HEAD,
    NEGATED,
    PLAIN,
    ends_negated,
    is_exception,
    mark_polarity,
    phrase_end,
    phrase_start,
)

_EXCEPTING: Final = terms_of("except unless without")
_LIMITS: Final = terms_of(
    "outside beyond more less fewer later earlier than over above below under until before after"
)


def unpaired_exceptions(terms: vec[i64], kinds: vec[i32], pairs: vec[i64]) -> list[i64]:
    """The exceptions that one side makes and the other does not."""
    return [
        token for token in range(len(pairs)) if pairs[token] == UNPAIRED and is_exception(terms, kinds, token)
    ]


def keeps_the_exception(match: Match) -> bool:
    """ "May sublet with consent" speaks of the case that "may not sublet without consent" leaves out."""
    if _is_within_the_limit(match) or find_excepted(match) is not None:
        return True
    for there in range(1, len(match.terms)):
        is_dropped = match.partners[there] == UNPAIRED and match.terms[there] in _EXCEPTING
        if is_dropped and _is_paired_phrase(match, there + 1):
            is_negated = traits.count(match.traits[:there], traits.NEGATION) > 0
            return is_negated != match.claim.has_negation
    return False


def _is_within_the_limit(match: Match) -> bool:
    """And "may be stored in Canada" speaks of the one that "shall not be stored outside Canada" leaves out."""
    claim = match.claim
    return _negates_a_limit(match.terms, match.traits, match.partners) != _negates_a_limit(
        claim.terms, claim.traits, match.pairs
    )


def _negates_a_limit(terms: vec[i64], kinds: vec[i32], pairs: vec[i64]) -> bool:
    is_negated = False
    for token in range(len(terms)):
        is_negated = (is_negated and not kinds[token] & traits.CLAUSE_START) or kinds[
            token
        ] & traits.NEGATION != 0
        if is_negated and pairs[token] == UNPAIRED and terms[token] in _LIMITS:
            return True
    return False


def _is_paired_phrase(match: Match, start: i64) -> bool:
    """Whether the claim has the last word of the phrase that starts here."""
    last: i64 = NONE
    for there in range(start, phrase_end(match.traits, min(start + 1, len(match.terms)), len(match.terms))):
        if traits.is_content(i64(match.traits[there])):
            last = there
        elif last != NONE:
            break
    return last != NONE and match.partners[last] != UNPAIRED


def claim_polarity(match: Match) -> vec[i32]:
    claim = match.claim
    marks = vec[i32]([PLAIN] * claim.length())
    mark_polarity(
        match.language, claim.terms, claim.traits, 0, claim.length(), claim.under_negated_lead, marks
    )
    return marks


def passage_polarity(match: Match) -> vec[i32]:
    marks = vec[i32]([PLAIN] * len(match.terms))
    for sentence in range(match.first_sentence, match.last_sentence + 1):
        start, end = match.tokens_of(sentence)
        mark_polarity(
            match.language,
            match.terms,
            match.traits,
            start,
            end,
            is_under_negated_lead(match, sentence),
            marks,
        )
    return marks


def is_under_negated_lead(match: Match, sentence: i64) -> bool:
    index = match.index
    lead = index.lead_of(sentence)
    if lead == NONE or index.is_table_row(lead):
        return False
    return ends_negated(index.terms, index.traits, i64(index.firsts[lead]), i64(index.firsts[lead + 1]))


def negation_conflicts(match: Match, survey: Survey) -> list[Conflict]:
    """A word that one side negates and the other states, where most paired words tell the same story."""
    claim, ours, theirs = match.claim, match.claim_polarity, match.passage_polarity
    head: i64 = NONE
    balance: i64 = 0
    for token in range(claim.length()):
        there = match.pairs[token]
        if there == UNPAIRED or (claim.word_at[token] == NONE and not claim.traits[token] & traits.BOUND):
            continue
        one, other = ours[token], theirs[there]
        if min(one, other) != PLAIN:
            balance -= i64(max(one, other) >= NEGATED)
        elif max(one, other) >= NEGATED:
            balance += 1
            is_object = _follows_same_word(match, token) or _follows_a_negated_adverb(match, there)
            balance += is_object
            if (
                (max(one, other) == HEAD or is_object)
                and head == NONE
                and not implies_not(match, token, there, one == PLAIN)
            ):
                head = token
    if head == NONE or balance <= 0:
        return []
    there = match.pairs[head]
    first, source_first = phrase_start(claim.traits, head), phrase_start(match.traits, there)
    is_a_guess = _follows_a_negated_adverb(match, there)  # "not unreasonably" may leave "may"
    return [Conflict("negation_mismatch", first, head, source_first, there, is_a_guess)]


def _follows_same_word(match: Match, token: i64) -> bool:
    """In "provides lunch but does not provide transport" the verb pairs either way, so its object decides."""
    claim, there = match.claim, match.pairs[token]
    if claim.word_at[token] < 1:
        return False
    verb = claim.words[claim.word_at[token] - 1]
    for before in range(there - 1, max(-1, there - 4), -1):
        if traits.is_content(i64(match.traits[before])):
            return match.slots[before] == claim.slots[verb] and match.pairs[verb] != before
    return False


def _follows_a_negated_adverb(match: Match, there: i64) -> bool:
    """The "reduce" of "did not significantly reduce", for a claim without the adverb."""
    adverb = there - 1
    if adverb < 0 or match.passage_polarity[adverb] != HEAD or match.partners[adverb] != UNPAIRED:
        return False
    is_known = match.traits[adverb] & traits.BOUND != 0 or match.language.adverbs.has(match.terms[adverb])
    return not is_known and match.spelling(adverb, adverb).endswith("ly")


def implies_not(match: Match, token: i64, there: i64, in_claim: bool) -> bool:
    """Whether the side without a negation has a word such as "refused" or "prohibited" in its place."""
    kinds = match.claim.traits if in_claim else match.traits
    partners = match.pairs if in_claim else match.partners
    at = token if in_claim else there
    for other in range(max(0, at - 6), min(len(kinds), at + 7)):
        if kinds[other] & traits.IMPLIES_NOT and partners[other] == UNPAIRED:
            return True
    return False
